#include "formats/source/jsonl/scalars.h"
#include "tests/support/project.h"
#include "tests/support/sources.h"

#define BROKEN "!the line is not a JSON object"
#define CHANGES                                                                                                        \
    "{'op':'c','before':null,'after':{'id':1,'v':'a'}}\n"                                                              \
    "{'op':'u','before':{'id':1,'v':'a'},'after':{'id':1}}\n"                                                          \
    "{'op':'d','before':{'id':1,'v':'b'},'after':null}\nnull\n"

/* In `text`, ' stands for a double quote. */
static const struct {
    const char *why, *options, *wanted, *text, *expected;
} cases[] = {
    { "members in any order and case", "", "id,v", "{'id':1,'v':'a'}\n { 'V' : 'b' ,\t'x':[{},[]], 'ID':2 } \r\n",
      "id|v/1:1|a/2:2|b" },
    { "null, missing and empty", "", "id,v", "{'id':1,'v':null}\n{'id':2}\n{'id':3,'v':''}\n{}",
      "id|v/1:1|~/2:2|~/3:3|/4:~|~" },
    { "numbers keep every digit", "", "n", "{'n':9007199254740993}\n{'n':-12345678901234567890123456789.10}\n",
      "n/1:9007199254740993/2:-12345678901234567890123456789.10" },
    { "exponents move the point", "", "n", "{'n':1e-05}\n{'n':-1.250E+2}\n{'n':0.012e2}\n{'n':0E3}\n{'n':'1e3'}\n",
      "n/1:0.00001/2:-125.0/3:1.2/4:0/5:1e3" },
    { "a vast exponent", "", "n", "{'n':1e99999999999999999999}", "n/1:!has an exponent beyond 400" },
    { "escapes", "", "é", "{'\\u00c9':'\\'\\\\\\/\\t\\u20ac\\ud83d\\ude00 '}", "é/1:\"\\/\t€😀 " },
    { "half a pair", "", "v", "{'v':'\\ud83d.'}\n{'v':'\\ude00'}\n{'x':'\\ud83d'}",
      "v/1:!holds half...2:!holds...3:~" },
    { "other values as written", "", "a,b,c", "{'a':true,'b':[1, 'x'],'c':{'d':false}}",
      "a|b|c/1:true|[1, \"x\"]|{\"d\":false}" },
    { "dotted names", "", "a.b.c,a.d", "{'a':{'b':{'c':1},'d':2}}\n{'a.b':{'c':3},'a.d':4}\n{'a':null}",
      "a.b.c|a.d/1:1|2/2:3|4/3:~|~" },
    { "a row comes from one wrapper", ", unwrap: [after, before]", "op,id,v,before.v", CHANGES,
      "op|id|v|before.v/1:c|1|a|~/2:u|1|~|a/3:d|1|b|b" },
    { "all columns, unwrapped", ", unwrap: [after, before]", NULL, CHANGES, "op|id|v/1:c|1|a/2:u|1|~/3:d|1|b" },
    { "all columns", "", NULL, "{'a':null,'n':null}\n{'junk':1,\n{'a':{'b':1},'c':2}\n",
      "n|a.b|c/1:~|~|~/2:" BROKEN "/3:~|1|2" },
    { "a mark, empty rows and a last CR", "", "v", "\xef\xbb\xbf{'v':1}\r\n\r\n  \n{'v':2}\r", "v/1:1/4:2" },
    { "another encoding", ", encoding: windows-1252", "v", "{'v':'\x80'}", "v/1:€" },
    { "a broken line spoils no other", "", "v", "{'v':'a\n{'v':2}\nExport of 2 January\n{'v':3}{'v':4}\n{'v':5",
      "v/1:" BROKEN "/2:2/3:" BROKEN "/4:" BROKEN "/5:" BROKEN },
    { "a member twice", "", "v", "{'v':1,'V':2}", "v/1:!the line has a member twice" },
    { "JSON within a string", "", "op,after.v", "{'op':1,'after':'{}'}",
      "op|after.v/1:!a member that should...object" },
    { "a slip in a name", "", "id,premum", "{'id':1,'premium':2}",
      "2 job.yaml:1: t.jsonl has no member `premum`...`premium`" },
    { "a forgotten wrapper", "", "id", CHANGES, "2 ...has no member `id`...`after.id`" },
    { "a rare member like another", ", optional: line*", "line2", "{'line1':1}", "line2/1:~" },
    { "a file of deletes", "", "before.id,after.id", "{'before':{'id':1},'after':null}", "before.id|after.id/1:1|~" },
    { "an array", "", "v", "[{'v':1}]", "1 t.jsonl: this is a JSON array...jq" },
    { "indented", "", "v", "\n{\r\n  'v': 1\r\n}\r\n", "1 t.jsonl: this is a JSON array or indented" },
    { "an empty file", "", "v", "", "1 t.jsonl: the file has no rows" },
    { "an empty file, allowed", ", allow_empty: true", "v", "", "v" },
    { "an option of CSV", ", delimiter: x", "v", "{}", "2 job.yaml:1: ...delimiter" },
};

static void write_json(const char *path, const char *text)
{
    char *json = arena_text(test_arena(), span_of(text));
    for (char *c = json; (c = strchr(c, '\''));)
        *c = '"';
    write_text(path, json);
}

START_TEST(lines_read_alike_in_any_batches)
{
    write_json("t.jsonl", cases[_i].text);
    struct reading reading = { .spec = arena_printf(test_arena(), "{path: t.jsonl%s}", cases[_i].options),
                               .wanted = cases[_i].wanted,
                               .lines = true };
    for (reading.batch_bytes = 1; reading.batch_bytes < 1000; reading.batch_bytes *= 3)
        assert_reads(reading, cases[_i].expected, cases[_i].why);
}
END_TEST

START_TEST(sets_archives_and_other_names)
{
    write_json("1.ndjson", "{'v':1}");
    write_json("2.ndjson", "{'v':2}\n");
    shell_expect(0, "zip -q both.zip *.ndjson && cp 1.ndjson feed.txt && gzip *.ndjson");
    assert_reads((struct reading){ .spec = "'*.ndjson.gz'" }, "v/1/2", "a set");
    assert_reads((struct reading){ .spec = "{path: both.zip, member: '*.NDJSON'}" }, "v/1/2", "an archive");
    assert_reads((struct reading){ .spec = "{path: feed.txt, format: jsonl}" }, "v/1", "by option");
}
END_TEST

START_TEST(what_the_first_lines_lack)
{
    shell_expect(0, "{ seq 200000 | sed 's/.*/{\"id\":&,\"born\":1}/'; echo '{\"late\":1}'; } >t.jsonl");
    assert_reads((struct reading){ .spec = "t.jsonl", .wanted = "late" }, "late/~/.../~/1", "a late member");
    assert_reads((struct reading){ .spec = "t.jsonl" }, "id|born/.../!the line has a member that...takes", "no column");
    assert_reads((struct reading){ .spec = "t.jsonl", .wanted = "id,birthday" }, "2 ...no member `birthday`", "never");
}
END_TEST

START_TEST(limits_are_kept)
{
    shell_expect(0, "{ printf '{\"v\":'; head -c 100000 /dev/zero | tr '\\0' '['; } >deep.jsonl;"
                    " head -c 20000000 /dev/zero | tr '\\0' x >long.jsonl");
    assert_reads((struct reading){ .spec = "deep.jsonl", .wanted = "v" }, "v/!the line is nested...deep", "depth");
    assert_reads((struct reading){ .spec = "long.jsonl", .wanted = "v" }, "1 long.jsonl:1: the line is longer", "size");
}
END_TEST

/* What Jansson makes of a line, or NULL where the two are meant to differ. */
static const char *oracle(const char *line)
{
    json_error_t error;
    json_t *object = json_loads(line, JSON_REJECT_DUPLICATES, &error), *v = json_object_get(object, "value");
    const char *expected = json_is_string(v) ? arena_text(test_arena(), span_of(json_string_value(v))) : NULL;
    if (!object && (json_error_code(&error) == json_error_invalid_syntax ||
                    json_error_code(&error) == json_error_premature_end_of_input ||
                    json_error_code(&error) == json_error_end_of_input_expected))
        expected = strstr(error.text, "invalid Unicode") ? NULL : BROKEN;
    else if (object && !v)
        expected = "~";
    json_decref(object);
    return expected;
}

START_TEST(damaged_lines_are_judged_as_jansson_does)
{
    static const char whole[] = "{\"n\":-10.5e+3,\"value\":\"a\\n\\u0041 long enough\",\"o\":{\"a\":[true,null,0,{}]}}";
    static const char bytes[] = "{}[]\",:\\ \t\x01-+.e01uatn/!#";
    struct rng rng = { 8 };
    struct buffer text = { 0 }, expected = { 0 };
    buffer_printf(&text, "%s\n", whole);
    buffer_add_text(&expected, "value/a\nA long enough");
    for (int i = 0; i < 20000; i++) {
        char line[sizeof whole];
        memcpy(line, whole, sizeof whole);
        for (unsigned edits = 1 + rng_below(&rng, 2); edits; edits--) {
            char *at = line + 1 + rng_below(&rng, strlen(line) - 1);
            if (rng_below(&rng, 3))
                *at = bytes[rng_below(&rng, sizeof bytes - 1)];
            else
                memmove(at, at + 1, strlen(at));
        }
        const char *verdict = oracle(line);
        if (verdict) {
            buffer_printf(&text, "%s\n", line);
            buffer_printf(&expected, "/%s", verdict);
        }
    }
    write_bytes("t.jsonl", buffer_span(&text));
    const char *got = read_source((struct reading){ .spec = "t.jsonl", .wanted = "value", .batch_bytes = 999 }).text;
    ck_assert(text.len > 1000000 && strcmp(got, buffer_text(&expected)) == 0);
    buffer_free(&text);
    buffer_free(&expected);
}
END_TEST

START_TEST(an_expanded_exponent_has_the_same_value)
{
    struct rng rng = { 3 };
    for (int i = 0; i < 5000; i++) {
        char number[40], plain[sizeof number + JSON_MOST_EXPONENT];
        snprintf(number, sizeof number, "%d.%03ue%d", (int)rng_below(&rng, 200) - 100, rng_below(&rng, 1000),
                 (int)rng_below(&rng, 60) - 30);
        plain[json_expand_exponent(span_of(number), plain)] = '\0';
        ck_assert_msg(!strchr(plain, 'e') && strtold(plain, NULL) == strtold(number, NULL), "%s: %s", number, plain);
    }
}
END_TEST

START_TEST(a_change_capture_feed_runs)
{
    write_text("job.yaml", "layout: csv\nentities:\n  - name: P\n    key: [{from: id}]\n"
                           "    source: {path: t.jsonl, unwrap: [after, before], changes: true, operation: op}\n"
                           "    columns: [{name: ID, key_level: 1}, {name: v, type: decimal, scale: 2}]\n");
    write_json("t.jsonl", "{'op':'r','after':{'id':7,'v':12345678901234567.89}}\n{'op':'r','after':{'id':8,'v':1e2}}");
    assert_contains(entity_text(run_job("--incremental"), "P", FILE_UPSERT), "I,1,12345678901234567.89\nI,2,100.00\n");
    write_json("t.jsonl", "{'op':'d','before':{'id':8},'after':null}");
    assert_contains(entity_text(run_job("--incremental"), "P", FILE_DELETE), "D,2");
}
END_TEST

START_TEST(only_a_few_changes_may_lack_a_member)
{
    write_text("job.yaml", "layout: csv\nentities:\n  - name: P\n    key: id\n    columns: [id, cost]\n"
                           "    source: {path: t.jsonl, changes: '${CHANGES}'}\n");
    write_json("t.jsonl", "{'id':7,'premium':2}");
    assert_contains(shell_expect(2, RUN " --set CHANGES=false").err, "has no member `cost`");
    assert_contains(entity_text(run_job("--incremental --set CHANGES=true"), "P", FILE_UPSERT), "I,7,\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, lines_read_alike_in_any_batches, 0, COUNT_OF(cases));
    tcase_add_test(tests, sets_archives_and_other_names);
    tcase_add_test(tests, what_the_first_lines_lack);
    tcase_add_test(tests, limits_are_kept);
    tcase_add_test(tests, damaged_lines_are_judged_as_jansson_does);
    tcase_add_test(tests, an_expanded_exponent_has_the_same_value);
    tcase_add_test(tests, only_a_few_changes_may_lack_a_member);
    tcase_add_test(tests, a_change_capture_feed_runs);
}
