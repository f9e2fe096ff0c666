/* Input that is endless, oversized or hostile, given to the real program under caps on its memory and processor time.
 */
#include "base/names.h"
#include "tests/support/support.h"

#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZED
#endif
#endif

/* A sanitizer reserves terabytes, so it has to watch the memory itself. Threads that wait must not use up the time. */
#if defined(SANITIZED) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define CAPS "ulimit -t 100; export ASAN_OPTIONS=$ASAN_OPTIONS:quarantine_size_mb=16:hard_rss_limit_mb=$((3 * $mb));"
#else
#define CAPS "ulimit -t 10; ulimit -d $((1024 * $mb));"
#endif

#define HELPERS                                                                                                        \
    "mb=200; files=$(ulimit -n);"                                                                                      \
    "capped() (" CAPS " ulimit -n $files; OMP_WAIT_POLICY=passive exec loadsmith \"$@\");"                             \
    "run() { capped run job.yaml --threads 2 \"$@\"; };"                                                               \
    "endless() { yes \"$1\" | tr -d '\\n'; };"                                                                         \
    "repeat() { lines \"$@\" | tr -d '\\n'; };"                                                                        \
    "lines() { seq -f \"$2\" \"$1\"; };"                                                                               \
    "job() { printf 'layout: %s\\nentities:\\n- {name: A, source: %s}\\n' \"${2:-csv}\" \"$1\" > job.yaml; };"         \
    "printf 'id,v\\n1,x\\n' > a.csv;"

static struct outcome expect(int status, const char *script)
{
    return shell_expect(status, "%s %s", HELPERS, script);
}

#define STRAY_QUOTE "{ printf 'a,b\\n1,\"'; yes; }"
#define STDIN "job '\"-\"'; "
#define COPYBOOK "job '{path: a.csv, copybook: b.cpy}'; "
#define LAYOUT "job a.csv l.yaml; "
#define FIELDS "record: {separator: tab, fields: {each: column, from: value}}"

static const struct {
    const char *script;
    int status;
    const char *message;
} refusals[] = {
    /* Sources that never end */
    { STDIN "endless x | run", 1, "standard input:1: the line is longer than 16 MiB" },
    { STDIN "{ echo a,b; endless ,; } | run", 1, ":2: the line is longer than 16 MiB" },
    { STDIN STRAY_QUOTE " | run", 1, ":2: this row opens a quote that is not closed within 16 MiB" },
    { STDIN "{ printf '\"'; yes a,b; } | run", 1, ":1: this row opens a quote that is not closed" },
    { STDIN STRAY_QUOTE " | gzip -1 | run", 1, "not closed within 16 MiB" },
    { STDIN STRAY_QUOTE " | zstd -1 | run", 1, "not closed within 16 MiB" },
    { STDIN STRAY_QUOTE " | zip -q1 - - | run", 1, "not closed within 16 MiB" },
    { "job a.zst; " STRAY_QUOTE " | head -c 20M | zstd -1 > 1; yes | head -c 20M | zstd -1 > 2;"
      "cat 1 $(yes 2 | head -n 500) > a.zst; run",
      1, "a.zst:2: this row opens a quote" },
    { "job '{path: \"-\", encoding: UTF-16}'; endless xy | run", 1, "longer than 16 MiB" },
    { "job '{path: \"-\", format: jsonl}'; endless '{\"a\":' | run", 1, "longer than 16 MiB" },
    { "job '{path: \"-\", fields: [{name: a, width: 3}]}'; endless x | run", 1, "limit of 1,048,576 bytes" },
    { "job '{path: \"-\", encoding: IBM037, record_format: blocked, fields: [{name: a, width: 3}]}';"
      "{ printf '\\377\\377\\377\\377'; cat /dev/zero; } | run",
      1, "descriptor" },
    { STDIN "mb=100; yes \"$(printf %2000s)\" | head -c 150M | run", 1, "has no rows" },
    { "job a.gz; gzip < a.csv | gzip | gzip | gzip > a.gz; run", 1, "compressed 4 times over" },

    /* Rows */
    { "job a.csv; { repeat 4097 c%g,; echo; } > a.csv; run", 1, "more than 4096 columns" },
    { "job a.json; { echo \"{$(repeat 4096 '\"c%g\":1,')\\\"z\\\":1}\"; } > a.json; run", 1, "more than 4096 members" },
    { "job a.json; { printf '{\"a\":'; endless '[' | head -c 1M; echo; } > a.json; run", 1, "200" },
    { "job 'a.csv, key: id'; { echo id; endless k | head -c 4097; echo; } > a.csv; run", 1, "too long for a key" },

    /* Jobs */
    { "ln -s /dev/zero job.yaml; run", 2, "larger than the limit" },
    { "endless '[' | head -c 15M > job.yaml; run", 2, "nested more than 32 deep" },
    { "{ echo 'a: &a [x, x]'; echo 'b: [*a, *a]'; } > job.yaml; run", 2, "aliases are not supported" },
    { "job a.csv; lines 5000 '- {name: E%g, source: a.csv}' >> job.yaml; run", 2, "at most 5000 entities" },
    { "job \"a.csv, columns: [$(repeat 4097 c%g,)]\"; run", 2, "at most 4096 columns" },
    { "job 'a.csv, partitions: 10000'; run", 2, "from 1 to 9999" },
    { "job a.csv; run --partitions 10000", 2, "9999" },

    /* Copybooks */
    { COPYBOOK "ln -s /dev/zero b.cpy; run", 2, "larger than the limit" },
    { COPYBOOK "echo ' COPY B.' > b.cpy; run", 2, "nested more than 8 deep" },
    { COPYBOOK
      "lines 2000 ' COPY C. *> %g' | tee c.cpy > b.cpy; echo ' 05 A PIC X.' > d.cpy; sed -i s/C\\\\./D./ c.cpy; run",
      2, "over the limit of 4 MB" },
    { COPYBOOK "lines 50 ' %g G.' > b.cpy; run", 2, "`50` stands where a level number should be" },
    { COPYBOOK "echo ' 05 A PIC X OCCURS 99999999999.' > b.cpy; run", 2, "over the limit of 1,048,576" },
    { COPYBOOK "echo ' 05 A PIC X(999999999).' > b.cpy; run", 2, "1,048,576" },
    { COPYBOOK "{ lines 48 ' %g G OCCURS 1000.'; echo ' 49 A PIC X.'; } > b.cpy; run", 2, "limit of 1,048,576 bytes" },
    { COPYBOOK "echo ' 05 G OCCURS 1000. 10 A PIC X OCCURS 1000.' > b.cpy; run", 2, "limit of 200,000 fields" },
    { COPYBOOK "{ echo ' 05 N PIC 9.'; lines 1001 ' 05 T%g PIC X OCCURS 2 DEPENDING ON N.'; } > b.cpy; run", 2,
      "limit of 1000 tables" },
    { COPYBOOK "{ echo ' 05 R PIC X.'; lines 50000 ' 05 F%g REDEFINES R PIC X.'; lines 50000 ' 05 G%g REDEFINES F50000 "
               "PIC X.'; }"
               " > b.cpy; run",
      2, "not among the first 1000" },

    /* Layouts */
    { LAYOUT "echo 'record: {fields: {each: column, from: value, width: 1048577}}' > l.yaml; run", 2, "1048576" },
    { LAYOUT "echo 'record: {fields: {fields: {fields: {fields: {fields: {text: x}}}}}}' > l.yaml; run", 2, "3 deep" },
    { LAYOUT "printf '" FIELDS "\\nsnippets: {a: \"{use a}{use a}\"}\\nfile_name: \"{use a}\"' > l.yaml; run", 2,
      "deep" },

    /* Text that a manifest could not hold */
    { "job 'a.csv, key: id, constants: {owner: \"${X}\"}' hdl; run --set X=\xe9", 2, "\"\\xE9\" is not UTF-8" },
    { "job 'a.csv, columns: [{name: \"${X}\", from: v}]'; run --set X=\xe9", 2, "is not UTF-8" },
    { "job a.csv; sed -i 's/name: A/name: \"${X}\"/' job.yaml; run --set X=\xe9", 2, "is not UTF-8" },

    /* Names that would leave their folder */
    { "job a.csv; sed -i 's|name: A|name: ../A|' job.yaml; run", 2, "../A" },
    { LAYOUT "printf '" FIELDS "\\nfile_name: ../{entity}' > l.yaml; run", 2, "../A" },
    { LAYOUT "printf '" FIELDS "\\nextension: x/../../../A' > l.yaml; run", 2, "x/../../../A" },
    { LAYOUT "printf '" FIELDS "\\ncompression: zip\\nmember_name: ../A' > l.yaml; run", 2, "../A" },
    { LAYOUT "printf '" FIELDS "\\nconstants: {c: x}\\ncompanions: {name: \"{c}\", text: x}' > l.yaml;"
             "echo 'constants: {c: ../../A}' >> job.yaml; run",
      2, "../../A" },
    { COPYBOOK "echo ' COPY ../B.' > b.cpy; run", 2, "a copybook's name" },
};

START_TEST(a_refusal_is_quick_and_clear)
{
    struct outcome done = expect(refusals[_i].status, refusals[_i].script);
    assert_contains(done.err, refusals[_i].message);
    assert_contains(done.err, "\nhint: ");
    shell_expect(0, "test ! -e out/G000001 && test ! -e A && test ! -e out/A");
}
END_TEST

#define WHOLE " && capped verify out/G000001 --threads 2"
#define WIDE "{ repeat 4095 'столбец_%04g,'; echo id; repeat 4095 %g,; echo 1; } > a.csv;"

static const char *const just_within[] = {
    "job a.csv; { echo a,b; printf 1,; endless x | head -c $((16 * 1024 * 1024 - 2)); echo; } > a.csv; mb=400; "
    "run" WHOLE,
    WIDE "job \"a.csv, key: id, columns: [$(repeat 4095 'СТОЛБЕЦ_%04g,') id]\" gis-style; run" WHOLE,
    WIDE "for n in $(seq 100); do cp a.csv part$n.csv; done; job '\"part*.csv\"'; run" WHOLE,
    "job a.json; echo \"{$(repeat 4095 '\"é%g\":1,')\\\"z\\\":1}\" > a.json; run" WHOLE,
    "job 'a.json, columns: [z]'; { printf {; repeat 900000 '\"%g\":1,'; echo '\"z\":1}'; } > a.json; mb=700; run" WHOLE,
    "lines 150000 ' 05 F%g PIC X.' > b.cpy; head -c 150000 /dev/zero > a.dat;"
    "job \"{path: a.dat, copybook: b.cpy}, columns: [$(seq -f F%g, 146000 150000 | tr -d '\\n')]\"; run" WHOLE,
    "{ echo ' 05 N PIC 9.'; lines 150000 ' 05 F%g PIC X.'; lines 1000 ' 05 T%g PIC X OCCURS 1 DEPENDING ON N.'; } > "
    "b.cpy;"
    "job '{path: a.dat, copybook: b.cpy}, columns: [F1]'; head -c 151001 /dev/zero > a.dat; capped check job.yaml",
    "{ echo ' 05 R PIC X.'; lines 50000 ' 05 F%g REDEFINES R PIC X.'; lines 50000 ' 05 G%g REDEFINES F10 PIC X.'; } "
    "> b.cpy;"
    "job '{path: a.dat, copybook: b.cpy}, columns: [F1]'; head -c 1 /dev/zero > a.dat; capped check job.yaml",
    "job 'a.csv, key: id'; lines 4999 '- {name: É%g, source: a.csv, key: id}' >> job.yaml; mb=500; capped check "
    "job.yaml",
    "job 'a.csv, columns: [{name: v, clean: {lookup: t}}]'; echo 'lookups:\n t:\n  codes:\n   x: y' >> job.yaml;"
    "lines 200000 '   c%g: 1' >> job.yaml; run" WHOLE,
};

START_TEST(what_is_just_within_a_limit_runs)
{
    expect(0, just_within[_i]);
}
END_TEST

START_TEST(partitions_outnumber_the_open_files)
{
    static const char *const compressions[] = { "zstd", "gzip", "zip", "none" };
    const char *script = arena_printf(test_arena(),
                                      "files=32; { echo id; seq 1000; } > a.csv; job 'a.csv, key: id, partitions: 100';"
                                      "echo 'compression: %s' >> job.yaml; mkdir far; set -e; run" WHOLE ";"
                                      "capped show out/G000001 | sort -n | cmp - a.csv;"
                                      "capped send job.yaml file://$PWD/far; capped verify far/G000001;"
                                      "capped load job.yaml --slots 2 -- sh -c 'tail -n +2 >> loaded';"
                                      "{ echo id; sort -n loaded; } | cmp - a.csv",
                                      compressions[_i]);
    expect(0, script);
}
END_TEST

/* Its sizes are then in Zip64 fields, which a reader finds only through the directory. */
START_TEST(a_zip_past_four_gibibytes_reads_back)
{
    shell_expect(0, "{ echo id; seq 144000; } > a.csv && echo 'record: [{fields: [{each: column, from: value, width: "
                    "30000}]}]' > l.yaml && "
                    "echo '{layout: l.yaml, compression: zip, entities: [{name: A, source: a.csv}]}' > job.yaml && "
                    "loadsmith run job.yaml");
    assert_contains(shell_expect(0, "loadsmith verify out/G000001").out, "4.32 GB");
}
END_TEST

/* Makes the manifest and SHA256SUMS agree with a changed file, as a forger would. */
#define RESEAL(file)                                                                                                   \
    "sed -i \"s/$(grep " file " SHA256SUMS | cut -c-64)/$(sha256sum < " file " | cut -c-64)/\" manifest.json;"         \
    "sha256sum $(cut -c67- SHA256SUMS) > sums; mv sums SHA256SUMS;"
#define SET(key, value) "sed -i \"s|\\\"" key "\\\": [^,]*|\\\"" key "\\\": " value "|\" manifest.json;"
#define STORED "A.001.csv.zst"
#define BOMB(start)                                                                                                    \
    "printf '" start "' | zstd > " STORED "; endless x | head -c 32M | zstd -1 > ../frame;"                            \
    "cat $(yes ../frame | head -n 300) >> " STORED ";" SET("stored_bytes", "$(stat -c %s " STORED ")")

static const struct {
    const char *damage, *message;
} forgeries[] = {
    { BOMB("id,v\\n1,\"") RESEAL(STORED), "expands to more than" },
    { "mb=700;" BOMB("id,v\\n1,\"") SET("bytes", "99999999999") RESEAL(STORED), "does not end within 256 MB" },
    { "mb=700; truncate -s 20G manifest.json", "larger than the limit" },
    { "ln -sf /dev/zero " STORED, "a link, folder or device" },
    { SET("path", "\\\"../../a.csv\\\""), "`path` is missing or impossible" },
    { SET("member", "\\\"/a.csv\\\""), "`member` is missing or impossible" },
};

START_TEST(a_forged_generation_is_refused_within_bounds)
{
    expect(0, "job a.csv; run");
    struct outcome done = expect(1, arena_printf(test_arena(),
                                                 "cd out/G000001; %s\n capped verify . --threads 2;"
                                                 " test $? = 1 && capped show . --threads 2",
                                                 forgeries[_i].damage));
    assert_contains(done.err, forgeries[_i].message);
    assert_contains(strstr(done.err, forgeries[_i].message) + 1, forgeries[_i].message);
}
END_TEST

START_TEST(an_archive_s_names_make_no_files)
{
    expect(0, "mkdir job; cd job; ln -s ../a.csv link; tar -cPf a.tar link ../a.csv; rm ../a.csv link;"
              "job a.tar; run && test ! -e ../a.csv && test ! -e link");
    ck_assert_str_eq(expect(0, "capped show job/out/G000001").out, "id,v\n1,x\n");
}
END_TEST

/* ESC, the one-character CSI, BEL, CR and DEL. */
#define HOSTILE "\033[2J\xc2\x9b\a\r\x7f"

static void assert_harmless(const char *command, const char *text)
{
    ck_assert_msg(!strpbrk(text, "\033\a\r\x7f") && !strstr(text, "\xc2\x9b"), "`%s` prints a control character",
                  command);
}

START_TEST(control_characters_do_not_reach_the_terminal)
{
    static const char *const commands[] = {
        "run job.yaml",
        "run job.yaml --dry-run --json",
        "run lacks.yaml",
        "init b.csv",
        "init b.csv c.csv",
        "status job.yaml",
        "keys stats job.yaml",
        "keys get job.yaml t --key 1",
        "keys get job.yaml t --key 1 --json",
        "verify out/G000001 --json",
        "keys import job.yaml t import.csv",
        "verify out/G000001",
        "reconcile job.yaml --entity A b.csv",
        "plan --timings timings.csv --slots 1",
        "ack job.yaml 1 --failed failed.csv",
    };
    write_text("b.csv", "id,n,code,\"h" HOSTILE "\"\n\"k" HOSTILE "\",1,\"" HOSTILE "\",\n2,\"" HOSTILE "\",x,\n");
    write_text("c.csv", "id,\"" HOSTILE "\"\n1,2\n1,2,\"" HOSTILE "\"\n");
    write_text("import.csv", "id,key1\n\"k" HOSTILE "\",7\n");
    write_text("failed.csv", "entity,key1\n\"" HOSTILE "\",1\n");
    write_text("timings.csv", "entity,records,elapsed\n\"" HOSTILE "\",1,1\n");
    write_text("lacks.yaml", "layout: csv\nentities: [{name: A, source: b.csv, columns: [nowhere_to_be_found]}]\n");
    write_text("job.yaml", "layout: csv\nmax_rejects: 1\nentities:\n- name: A\n  source: b.csv\n"
                           "  key: {from: id, key_table: t}\n  business_totals: [{by: code}]\n"
                           "  columns: [{name: K, key_level: 1}, {name: n, type: integer}, code,\n"
                           "            {name: c, from: code, clean: {codes: {x: y}, otherwise: z}}]\n");
    unsigned spelt = 0;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct outcome done = shell("touch 'out/G000001/" HOSTILE "' 2> /dev/null; loadsmith %s 2>&1", commands[i]);
        ck_assert_msg(done.status <= 2 && !strstr(done.out, "--help"), "%s: %s", commands[i], done.out);
        assert_harmless(commands[i], done.out);
        spelt += strstr(done.out, "\\x1B") != NULL;
    }
    ck_assert_uint_ge(spelt, 6);
}
END_TEST

/* CSV is exact in a pipe, so only a terminal shows the difference. */
START_TEST(nor_does_printed_csv_hold_any)
{
    write_text("b.csv", "id\n\"" HOSTILE "\"\n");
    expect(0, "job 'b.csv, key: {from: id, key_table: t}'; run");
    for (const char *const *command = NAMES("show out/G000001", "keys export job.yaml t"); *command; command++) {
        assert_contains(shell_expect(0, "loadsmith %s", *command).out, HOSTILE);
        const char *seen = shell_expect(0, "script -qec 'stty -opost; loadsmith %s' /dev/null", *command).out;
        assert_contains(seen, "\\x1B[2J");
        assert_harmless(*command, seen);
    }
}
END_TEST

START_TEST(no_umask_opens_a_file_to_everyone)
{
    write_text("job.yaml", "layout: postgres\nmax_rejects: 1\nentities:\n"
                           "- {name: A, source: b.csv, key: id, columns: [{name: K, key_level: 1}, "
                           "{name: v, clean: {codes: {x: y}}}]}\n"
                           "- {name: B, source: b.csv, key: id, columns: [{name: K, key_level: 1}]}\n");
    write_text("b.csv", "id,v\n1,x\n2,unknown\n");
    shell_expect(
        0, "mkdir -m 700 far scratch; umask 0; export TMPDIR=$PWD/scratch; set -e;"
           "loadsmith run job.yaml --dry-run; loadsmith run job.yaml --limit 1; loadsmith run job.yaml;"
           "loadsmith send job.yaml file://$PWD/far --expand;"
           "loadsmith load job.yaml --slots 1 -- sh -c 'find out state scratch -perm /007 ! -type l >> open' {file};"
           "echo 3,other >> b.csv; ! loadsmith run job.yaml --incremental");
    assert_contains(shell_expect(0, "find out far state").out, "out/rejects/A.csv");
    ck_assert_str_eq(shell_expect(0, "cat open; find out far -perm /027; find state -perm /077").out, "");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_refusal_is_quick_and_clear, 0, COUNT_OF(refusals));
    tcase_add_loop_test(tests, what_is_just_within_a_limit_runs, 0, COUNT_OF(just_within));
    tcase_add_loop_test(tests, partitions_outnumber_the_open_files, 0, 4);
    tcase_add_test(tests, a_zip_past_four_gibibytes_reads_back);
    tcase_add_loop_test(tests, a_forged_generation_is_refused_within_bounds, 0, COUNT_OF(forgeries));
    tcase_add_test(tests, an_archive_s_names_make_no_files);
    tcase_add_test(tests, control_characters_do_not_reach_the_terminal);
    tcase_add_test(tests, nor_does_printed_csv_hold_any);
    tcase_add_test(tests, no_umask_opens_a_file_to_everyone);
}
