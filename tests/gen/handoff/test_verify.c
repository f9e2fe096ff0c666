#include "base/files.h"
#include "gen/state/digest.h"
#include "tests/support/project.h"

#define G1 "out/G000001"
#define VERIFY "loadsmith verify " G1

static void write_job(const char *settings)
{
    write_text("job.yaml", arena_printf(test_arena(),
                                        "%s\nentities:\n- name: CLAIM\n  source: claims.csv\n  key: [{from: id}]\n"
                                        "  total: PAID\n  columns: [{name: NO, key_level: 1}, NAME, {name: PAID, type: "
                                        "decimal, scale: 2}, {name: BORN, type: date}]\n",
                                        settings));
    write_text("claims.csv", "id,name,paid,born\na,Ana,12.50,1980-02-29\nb,\"Zé, Jr\",-3,\nc,,0,2001-12-31\n");
}

static void make_generation(const char *settings)
{
    write_job(settings);
    run_job("");
}

/* Makes every digest and stored size match again, so that only reading the files can find the damage. */
static void reseal(void)
{
    struct error err;
    struct manifest *m = manifest_read(test_arena(), G1, &err);
    assert_ok(m, &err);
    for (struct manifest_file *f = m->entities->files; f < m->entities->files + m->entities->file_count; f++) {
        struct span bytes = read_bytes(path_join(test_arena(), G1, f->path));
        f->sha256 = digest_of(test_arena(), bytes);
        f->stored_bytes = bytes.len;
    }
    m->layout_sha256 = digest_of(test_arena(), read_bytes(G1 "/" LAYOUT_FILE));
    struct span text = manifest_text(test_arena(), m);
    write_bytes(G1 "/" MANIFEST_FILE, text);
    write_bytes(G1 "/" SUMS_FILE, manifest_sums(test_arena(), m, text));
}

struct damage {
    const char *settings, *command, *complaint;
};

static void assert_found(const struct damage *d, bool resealed)
{
    make_generation(d->settings);
    shell_expect(0, VERIFY " && cd " G1 " && export LC_ALL=C && %s", d->command);
    if (resealed)
        reseal();
    assert_contains(shell_expect(1, VERIFY).err, d->complaint);
}

#define PLAIN "layout: gis-style\ncompression: none"
#define ZSTD "layout: gis-style"
#define CSV "layout: csv\ncompression: none"
#define FLIP(file, offset) "printf '\\125' | dd of=" file " bs=1 conv=notrunc status=none seek=$((" offset "))"
#define FLIP_FROM_END(file, back) FLIP(file, "$(stat -c %s " file ") - " back)
#define EDIT(script) "sed -i '" script "' CLAIM.001.*"
#define EDIT_MANIFEST(script) "sed -i '" script "' manifest.json"

static const struct damage outer_damage[] = {
    { ZSTD, "rm CLAIM.001.gis.zst", "CLAIM.001.gis.zst: it is missing" },
    { ZSTD, "truncate -s -1 CLAIM.001.gis.zst", "stored bytes, but the manifest says" },
    { PLAIN, EDIT("s/Ana/Ann/"), "CLAIM.001.gis: it was changed" },
    { ZSTD, "cp CLAIM.001.gis.zst CLAIM.002.gis.zst", "CLAIM.002.gis.zst: it looks like a loader file" },
    { ZSTD, "touch CLAIM.002.gis", "CLAIM.002.gis: it looks like a loader file" },
    { ZSTD, "zstd -dq *.zst && truncate -s -301 CLAIM.001.gis",
      "CLAIM.001.gis:20: the file ends before its last line" },
    { ZSTD, "mv CLAIM.001.gis.zst .. && ln -s ../CLAIM.001.gis.zst .", "it is a link, folder or device" },
    { ZSTD, "rm CLAIM.001.gis.zst && mkfifo CLAIM.001.gis.zst", "it is a link, folder or device" },
    { ZSTD, "rm manifest.json", "manifest.json: it is missing" },
    { ZSTD, "truncate -s 200 manifest.json", "damaged" },
    { ZSTD, EDIT_MANIFEST("s/\"threads\": /&1/"), "SHA256SUMS:3: this is not the digest of manifest.json" },
    { ZSTD, EDIT_MANIFEST("s,\"path\": \",&../,"), "`path` is missing or impossible" },
    { ZSTD, EDIT_MANIFEST("s,\"member\": \",&/,"), "`member` is missing or impossible" },
    { ZSTD, "rm SHA256SUMS", "SHA256SUMS: it is missing" },
    { ZSTD, "sed -i 1d SHA256SUMS", "SHA256SUMS:1: it does not agree with manifest.json on CLAIM.001.gis.zst" },
    { ZSTD, "echo >> SHA256SUMS", "SHA256SUMS:4: it lists more" },
    { ZSTD, "echo >> layout.yaml", "layout.yaml: it was changed" },
    { "layout: postgres", "for f in *.sql; do echo >> $f; done", ".sql: it was changed" },
    { "layout: postgres", "rm *.sql", ".sql: it is missing" },
};

START_TEST(damage_to_files_and_digests_is_found)
{
    assert_found(&outer_damage[_i], false);
}
END_TEST

#define GZIP "layout: csv\ncompression: gzip"
#define ZIP "layout: csv\ncompression: zip"
#define MAINFRAME "layout: mainframe\ncompression: none"

/* In gis-style, line 1 is the header, each record takes 6, and line 20 is the trailer. */
static const struct damage inner_damage[] = {
    { ZSTD, FLIP_FROM_END("CLAIM.001.gis.zst", "1"), "doesn't match checksum" },
    { ZSTD, "zstd -dcq *.zst | zstd -q --no-check > x && mv x CLAIM.001.gis.zst",
      "at byte 0 is bad: it has no checksum" },
    { ZSTD, "truncate -s -6 CLAIM.001.gis.zst", "it is cut short" },
    { ZSTD, "truncate -s 0 CLAIM.001.gis.zst", "it is cut short" },
    { ZSTD, "echo trailing bytes >> CLAIM.001.gis.zst", "it is no frame" },
    { ZSTD, "head -c 100000000 /dev/zero | zstd -q >> CLAIM.001.gis.zst", ":21: more follows the trailer" },
    { GZIP, FLIP_FROM_END("CLAIM.001.csv.gz", "6"), "its checksum is wrong" },
    { GZIP, "truncate -s -3 CLAIM.001.csv.gz", "it ends early" },
    { ZIP, "f=CLAIM.001.csv.zip; " FLIP("$f", "$(grep -abo $(printf 'PK\\1\\2') $f | cut -d: -f1) + 16"), "CRC" },
    { ZIP, "truncate -s -30 CLAIM.001.csv.zip", "the zip data is cut short or corrupt" },
    { ZIP, EDIT_MANIFEST("s/\"member\": \"/&X/"), "the archive does not start with XCLAIM.001.csv" },

    { PLAIN, EDIT("1s/0001000001/0002000001/"), ":1: `partition` is \"0002\", but should be 1" },
    { PLAIN, EDIT("1s/20270102/20270103/"), ":1: found \"20270103\" where the layout writes \"20270102\"" },
    { PLAIN, EDIT("4s/ $//"), ":4: the line is too short: it ends within NAME" },
    { PLAIN, EDIT("4s/$/ /"), ":4: the line should end here" },
    { PLAIN, EDIT("2s/ $/x/"), ":2: the line has \"x\" within its padding" },
    { PLAIN, EDIT("s/$/\\r/"), ":1: the line should end here" },
    { PLAIN, EDIT("4d"), ":4: found \"PAID\" where the layout writes \"NAME\"" },
    { PLAIN, EDIT("7d"), ":7: found \"RH\" where the layout writes \"RT\"" },
    { PLAIN, EDIT("11s/000000000002/000000000003/"), ":11: key1 is \"000000000003\", which does not agree" },
    { PLAIN, EDIT("9s/N2/N3/"), ":9: NO is \"3\", which does not agree" },
    { PLAIN, EDIT("2,7s/000000000001/000000000000/"), ":2: key1 is \"000000000000\", which is no key" },
    { PLAIN, EDIT("7s/00004/00005/"), ":7: found \"00005\" where the layout writes \"00004\"" },
    { PLAIN, EDIT("5s/12.50/12.5 /"), ":5: PAID is \"12.5\", which is no decimal" },
    { PLAIN, EDIT("5s/12.50 /012.50/"), ":5: PAID is \"012.50\", which is no decimal" },
    { PLAIN, EDIT("17s/0.00 /-0.00/"), ":17: PAID is \"-0.00\", which is no decimal" },
    { PLAIN, EDIT("6s/19800229/19810229/"), ":6: BORN is \"19810229\", which is no date" },
    { PLAIN, EDIT("10s/\\xa9/?/"), ":10: NAME is \"Z\\xC3?, Jr\", which is no text" },
    { PLAIN, EDIT("4s/Ana/A\\ta/"), "which is no text" },
    { PLAIN, EDIT("5s/12.50/12.51/"), ":20: `total` is \"+00000000000000000950\", but the file's records give 9.51" },
    { PLAIN, EDIT("8,13d"), ":14: `records` is \"000000000003\", but the file's records give 2" },
    { PLAIN, EDIT("20s/000000000020/000000000021/"), ":20: `lines` is" },
    { PLAIN, EDIT("20s/0006/0007/"), ":20: `key_sum` is" },
    { PLAIN, EDIT("20s/0001\\(0*3+\\)/0002\\1/"), ":20: `key_min` is" },
    { PLAIN, EDIT("20s/3+/4+/"), ":20: `key_max` is" },
    { PLAIN, EDIT("20d"), ":20: the file ends before its last line" },
    { PLAIN, EDIT("20p"), ":21: more follows the trailer" },
    { PLAIN, "truncate -s 1000 CLAIM.001.gis", ":4: the file ends within this line" },
    { CSV, EDIT("2s/Ana/\"Ana\"/"), ":2: NAME is" },
    { CSV, EDIT("3s/Jr\"/Jr/"), ":3: the file ends within this line, or a field in it never ends" },
    { CSV, EDIT("2s/$/,x/"), ":2: BORN is \"1980-02-29,x\"" },
    { CSV, EDIT("2s/,1980-02-29//"), ":2: the line ends where the layout writes \",\"" },
    { CSV, EDIT("4d"), "it has 2 records, but the manifest says 3" },
    { CSV, EDIT("4p"), "it has 4 records, but the manifest says 3" },
    { CSV, EDIT("2s/Ana/An/"), "bytes, but the manifest says" },
    { CSV, EDIT("2s/12.50/12.60/"), "its PAID adds up to 9.60, but the manifest says 9.50" },
    { MAINFRAME, EDIT("s/\\x01\\x25\\x0c/\\x01\\x25\\x05/"),
      ":2: PAID is the bytes 00 00 00 00 00 00 01 25 05, which is no" },
    { MAINFRAME, EDIT("s/\\xd5\\xc1\\x95\\x81/\\xe8\\xc1\\x95\\x81/"), ":2: NAME is \"Ana\", which does not agree" },

    { CSV, EDIT_MANIFEST("s/\"lines\": 4/\"lines\": 5/"), "it has 4 lines, but the manifest says 5" },
    { CSV, EDIT_MANIFEST("s/\"read\": 3/\"read\": 4/"), "the 4 rows read of CLAIM are not those inserted" },
    { CSV, EDIT_MANIFEST("s/\"inserted\": 3/\"inserted\": 2/"), "CLAIM has 2 rows inserted, but its files hold 3" },
    { CSV, EDIT_MANIFEST("s/\"updated\": 0/\"updated\": 1/"), "CLAIM has 1 rows updated, but its files hold 0" },
    { CSV, EDIT_MANIFEST("s/\"deleted\": 0/\"deleted\": 1/"), "CLAIM has 1 rows deleted, but its files hold 0" },
    { CSV, EDIT_MANIFEST("0,/\"9[.]50\"/s//\"9.51\"/"), "CLAIM has the total 9.51, but its files add up to 9.50" },
    { CSV, EDIT_MANIFEST("s/\"partitions\": 1/\"partitions\": 2/"),
      "the files of CLAIM are not those of 2 partitions" },
    { CSV, EDIT_MANIFEST("s/\"upsert\"/\"delete\"/"), "`kind` is impossible" },
    { CSV, EDIT_MANIFEST("s/2027-01-02/2027-99-02/"), "`date` is impossible" },
    { CSV, EDIT_MANIFEST("s/\"decimal\"/\"text\"/"), "`columns` is impossible" },
    { CSV, "echo 'record: [' > layout.yaml", "layout.yaml:" },
    { CSV, "echo 'record: [{fields: [{text: x}]}]' > layout.yaml", "never writes CLAIM.NO" },
};

START_TEST(damage_behind_good_digests_is_found)
{
    assert_found(&inner_damage[_i], true);
}
END_TEST

#define OWN_LAYOUT "layout: own.yaml\ncompression: none"

static const struct damage line_damage[] = {
    { OWN_LAYOUT, EDIT("4d"), ":4: `piece` is \"3\", but should be 2" },
    { OWN_LAYOUT, EDIT("/^V1BORN/d"), "`values` is \"4\", but should be 3" },
    { OWN_LAYOUT, EDIT("s/^V1PAID2./V1PAID2,/"), ":6: the pieces of PAID do not join into a decimal" },
    { OWN_LAYOUT, EDIT("s/^T3/T2/"), "`inserts` is \"2\", but the file's records give 3" },
    { OWN_LAYOUT, EDIT("s/2001-12-31$/2001-12-30/"), "the max of BORN is \"2001-12-30\", but the file's records give" },
};

START_TEST(damage_to_lines_that_come_and_go_is_found)
{
    write_text("own.yaml",
               "record:\n- fields: [{text: H}, {from: key1, width: 1}]\n"
               "- {column: NO, fields: [{text: N}, {from: value}]}\n"
               "- {column: NAME, wrap: true, skip_nulls: true, fields: [{text: W}, {from: piece, width: 1},"
               " {from: value, width: 1, fill: '*'}]}\n"
               "- {column: [PAID, BORN], wrap: true, skip_nulls: true, fields: [{text: V}, {from: key1, width: 1},"
               " {from: name, width: 4}, {from: piece, width: 1}, {from: value, width: 2}]}\n"
               "- fields: [{text: E}, {from: values}]\n"
               "file_trailer: [{fields: [{text: T}, {from: inserts, width: 1}, {column: BORN, from: max}]}]\n");
    write_job(OWN_LAYOUT);
    shell_expect(0, "sed -i s/é/e/ claims.csv && " RUN " && " VERIFY " && cd " G1 " && %s", line_damage[_i].command);
    reseal();
    assert_contains(shell_expect(1, VERIFY).err, line_damage[_i].complaint);
}
END_TEST

static void make_family(const char *settings, unsigned policies)
{
    write_text("own.yaml",
               "record: [{separator: ',', fields: [{from: entity}, {from: operation}, {from: position}, {from: "
               "parent_position},"
               " {each: level, from: key}, {each: column, from: value}]}]\n"
               "file_trailer: [{separator: ',', fields: [{text: END}, {from: records}, {from: key_sum}]}]\n");
    write_text("job.yaml",
               arena_printf(
                   test_arena(),
                   "%s\nentities:\n- {name: P, source: p.csv, key: p, columns: [p], nest: true}\n"
                   "- {name: T, source: t.csv, parent: P, key: [p, t], total: t, columns: [{name: t, type: integer}]}\n"
                   "- {name: E, source: t.csv, parent: T, key: [p, t, t], columns: [p]}\n",
                   settings));
    shell_expect(0, "(echo p; seq %u) > p.csv && (echo p,t; seq %u | sed 's/.*/&,1\\n&,2/') > t.csv && " RUN, policies,
                 policies);
}

/* Each family takes five lines: P, T, E, T, E. */
static const struct damage family_damage[] = {
    { OWN_LAYOUT, "sed -i '7s/T,I,2,1,2/T,I,2,1,1/' P.001.txt", ":7: this T record does not follow its parent" },
    { OWN_LAYOUT, "sed -i '5s/E,I,5,4,1,2/E,I,5,4,1,1/' P.001.txt", ":5: this E record does not follow its parent" },
    { OWN_LAYOUT, "sed -i '7d; 8s/E,I,3,2/E,I,2,4/' P.001.txt", ":7: this E record does not follow its parent" },
    { OWN_LAYOUT, "sed -i '4s/T,I,4/T,I,5/' P.001.txt", ":4: `position` is \"5\", but should be 4" },
    { OWN_LAYOUT, "sed -i '5s/E,I,5,4/E,I,5,2/' P.001.txt", ":5: `parent_position` is \"2\", but should be 4" },
    { OWN_LAYOUT, "sed -i '4s/2$/3/' P.001.txt", "T has the total 6, but its files add up to 7" },
    { OWN_LAYOUT, EDIT_MANIFEST("s/\"nested_in\": \"P\"/\"nested_in\": \"E\"/"), "`nested_in` is impossible" },
};

START_TEST(damage_to_a_family_is_found)
{
    make_family(family_damage[_i].settings, 2);
    shell_expect(0, VERIFY " && cd " G1 " && %s", family_damage[_i].command);
    reseal();
    assert_contains(shell_expect(1, VERIFY).err, family_damage[_i].complaint);
}
END_TEST

START_TEST(a_large_family_reads_back_by_entity)
{
    make_family(_i ? "layout: own.yaml" : OWN_LAYOUT, 100000);
    shell_expect(0, VERIFY " --threads 3 && loadsmith show " G1
                           " --entity T > back.csv && loadsmith reconcile job.yaml --entity T back.csv");
    ck_assert_str_eq(shell_expect(0, "loadsmith show " G1 " --entity E --limit 50001 | tail -n +50002").out,
                     "25001,1,1,25001\n");
    shell_expect(0, "sed -i /^7,2/d t.csv && " RUN " --incremental && loadsmith verify out/G000002");
    ck_assert_str_eq(shell_expect(0, "loadsmith show out/G000002 --entity T").out,
                     "operation,key1,key2,t\nU,7,1,1\nD,7,2,\n");
}
END_TEST

START_TEST(every_frame_is_read_and_none_may_be_lost)
{
    make_generation("layout: csv");
    shell_expect(0, "cd " G1 " && zstd -dcq *.zst > ../rows && head -2 ../rows | zstd -q > ../first && "
                    "tail -n +3 ../rows | zstd -q | cat ../first - > CLAIM.001.csv.zst");
    reseal();
    assert_contains(shell_expect(0, "loadsmith show " G1).out, "3,,0.00,2001-12-31");
    shell_expect(0, VERIFY " && cp out/first " G1 "/CLAIM.001.csv.zst && zstd -tq " G1 "/*.zst");
    assert_contains(shell_expect(1, VERIFY).err, "stored bytes, but the manifest says");
    reseal();
    assert_contains(shell_expect(1, VERIFY).err, "it has 1 records, but the manifest says 3");
}
END_TEST

static const char *const large_settings[] = { ZSTD, PLAIN, "layout: csv", GZIP, ZIP, MAINFRAME };

/* Values hold line ends where the layout allows, so a line's start is not always a record's. */
START_TEST(a_large_file_reads_alike_on_any_threads)
{
    bool is_csv = strstr(large_settings[_i], "csv");
    write_job(large_settings[_i]);
    shell_expect(0,
                 "awk 'BEGIN { print \"id,name,paid,born\"; for (i = 1; i <= %d; i++) "
                 "printf \"%%d,\\\"n%s%%d\\\",%%d.25,\\n\", i, i, i }' > claims.csv && " RUN,
                 _i < 2 ? 10000 : 70000, is_csv ? "\\n1,x,1.00,\\n2,y,2.00,\\n" : "");
    shell_expect(0, VERIFY " --threads 5 && loadsmith show " G1 " --threads 1 > one && "
                           "loadsmith show " G1 " --threads 4 | cmp - one && loadsmith reconcile job.yaml one");
}
END_TEST

START_TEST(a_fault_deep_in_a_file_names_its_line)
{
    write_job(CSV);
    shell_expect(0, "awk 'BEGIN { print \"id,name,paid,born\"; for (i = 1; i <= 100000; i++) "
                    "printf \"%%d,\\\"a\\nb\\\",%%d.25,\\n\", i, i }' > claims.csv && " RUN
                    " && sed -i 's/,90000.25/,90000,25/' " G1 "/*.csv");
    assert_contains(shell_expect(1, VERIFY " --threads 3").err, "CLAIM.001.csv:180001: PAID is \"90000\"");
}
END_TEST

/* Small entities are read side by side and before the large one, which must not show. */
START_TEST(many_entities_are_judged_alike_on_any_threads)
{
    shell_expect(
        0, "(echo id,v; seq 12000 | sed 's/$/,x/') > small.csv && (echo id,v; seq 150000 | sed 's/$/,x/') > "
           "large.csv && (printf 'layout: csv\\ncompression: none\\nentities:\\n- {name: L, source: large.csv}\\n'; "
           "seq -f '- {name: S%%g, source: small.csv}' 16) > job.yaml && " RUN " && " VERIFY " --threads 3");
    shell_expect(0, "cd " G1 " && sed -i '9000s/$/,y/' L.* S2.* S15.*");
    const char *faults = shell_expect(1, VERIFY " --threads 3").err;
    ck_assert_str_eq(faults, shell_expect(1, VERIFY " --threads 1").err);
    ck_assert_str_eq(shell_expect(0, VERIFY " --threads 3 2>&1 | grep -o '[A-Z0-9]*.001.csv:[0-9]*'").out,
                     "L.001.csv:9000\nS2.001.csv:9000\nS15.001.csv:9000\n");
}
END_TEST

START_TEST(an_expanded_delivery_verifies)
{
    make_generation(ZSTD "\npartitions: 2");
    shell_expect(0,
                 "mkdir far && loadsmith send job.yaml \"file://$PWD/far\" --expand && loadsmith verify far/G000001");
    shell_expect(0, "cd " G1 " && zstd -dq --rm *.zst && rm -rf report.html rejects");
    assert_contains(shell_expect(0, VERIFY).out, "G000001 is whole, with files expanded");
    shell_expect(0, "cd " G1 " && sha256sum *.gis layout.yaml manifest.json > SHA256SUMS && loadsmith verify . && "
                    "loadsmith show . | grep Ana && sed -i s/Ana/Ann/ *.gis");
    assert_contains(shell_expect(1, VERIFY).err, "CLAIM.001.gis: it was changed");
}
END_TEST

START_TEST(all_damaged_files_are_named)
{
    make_generation(ZSTD "\npartitions: 3");
    shell_expect(0, "cd " G1 " && rm CLAIM.001.gis.zst CLAIM.003.gis.zst && touch CLAIM.log");
    struct outcome o = shell_expect(1, VERIFY " --json");
    assert_contains(o.err, "CLAIM.001.gis.zst: it is missing");
    assert_contains(o.err, "CLAIM.003.gis.zst: it is missing");
    json_t *root = json_loads(o.out, 0, NULL);
    ck_assert(json_is_false(json_object_get(root, "whole")));
    ck_assert_uint_eq(json_array_size(json_object_get(root, "faults")), 2);
    ck_assert_str_eq(json_string_value(json_array_get(json_object_get(root, "other_files"), 0)), "CLAIM.log");
    json_decref(root);
}
END_TEST

START_TEST(what_is_no_generation_is_the_usages_fault)
{
    make_generation(ZSTD);
    shell_expect(0, RUN " --limit 2 && " RUN " --dry-run");
    assert_contains(shell_expect(0, "loadsmith verify out/trial").out, "The trial set is whole");
    assert_contains(shell_expect(2, "loadsmith verify out/dry-run").err, "a dry run, which keeps no loader files");
    assert_contains(shell_expect(2, "loadsmith verify out/G000009").err, "there is no such folder");
    assert_contains(shell_expect(2, "loadsmith verify job.yaml").err, "it is not a folder");
    assert_contains(shell_expect(2, "loadsmith verify out").err, "such as out/G000001");
    assert_contains(shell_expect(2, "mkdir empty && loadsmith verify empty").err, "it is no generation");
    shell_expect(0, "mv " G1 "/manifest.json " G1 "/manifest.json.gpg");
    assert_contains(shell_expect(2, VERIFY).err, "this delivery is encrypted");
}
END_TEST

START_TEST(built_in_layouts_verify_through_a_rerun)
{
    const char *name = layout_builtin_names()[_i];
    make_generation(
        arena_printf(test_arena(), "layout: %s\npartitions: 2\ncompression: %s", name, compression_names[_i % 4]));
    shell_expect(0, VERIFY " && loadsmith show " G1 " > back.csv && loadsmith reconcile job.yaml back.csv");
    shell_expect(0,
                 "sed -i 's/Ana/Eva/; s/^c,/d,/' claims.csv && " RUN " --incremental && loadsmith verify out/G000002");
    assert_contains(shell_expect(0, "loadsmith show out/G000002").out, "\nD,3,");
}
END_TEST

void add_tests(TCase *tests)
{
    int built_in = 0;
    while (layout_builtin_names()[built_in])
        built_in++;
    tcase_add_loop_test(tests, damage_to_files_and_digests_is_found, 0, COUNT_OF(outer_damage));
    tcase_add_loop_test(tests, damage_behind_good_digests_is_found, 0, COUNT_OF(inner_damage));
    tcase_add_loop_test(tests, damage_to_lines_that_come_and_go_is_found, 0, COUNT_OF(line_damage));
    tcase_add_loop_test(tests, damage_to_a_family_is_found, 0, COUNT_OF(family_damage));
    tcase_add_loop_test(tests, a_large_family_reads_back_by_entity, 0, 2);
    tcase_add_test(tests, every_frame_is_read_and_none_may_be_lost);
    tcase_add_loop_test(tests, a_large_file_reads_alike_on_any_threads, 0, COUNT_OF(large_settings));
    tcase_add_test(tests, a_fault_deep_in_a_file_names_its_line);
    tcase_add_test(tests, many_entities_are_judged_alike_on_any_threads);
    tcase_add_test(tests, an_expanded_delivery_verifies);
    tcase_add_test(tests, all_damaged_files_are_named);
    tcase_add_test(tests, what_is_no_generation_is_the_usages_fault);
    tcase_add_loop_test(tests, built_in_layouts_verify_through_a_rerun, 0, built_in);
}
