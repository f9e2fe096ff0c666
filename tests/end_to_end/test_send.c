/* `send` to file://. The same against real servers is in servers/test_send.c. */
#include "base/files.h"
#include "tests/support/deliveries.h"

#define SEND "loadsmith send job.yaml \"file://$PWD/far\""
#define FAR "far/G000001"
enum { FEW_ROWS = 50, MANY_ROWS = 30000 };

static void write_generation(unsigned rows, const char *settings)
{
    isolate_home();
    write_delivery_job(rows, settings);
    run_job("");
}

START_TEST(delivers_all_but_rejects_and_report)
{
    write_generation(FEW_ROWS, "layout: postgres");
    assert_contains(shell_expect(0, SEND).out, "G000001 is delivered");
    assert_delivered(FAR);
    ck_assert_str_eq(shell("diff -r out/G000001 " FAR " | grep -v report.html").out, "Only in out/G000001: rejects\n");
    ck_assert(!path_exists(FAR "/report.html"));
    assert_contains(shell_expect(2, RUN).err, "already went to the target");
    assert_contains(shell_expect(0, SEND).out, "No generation is due");
}
END_TEST

START_TEST(the_output_folder_is_no_destination)
{
    write_generation(FEW_ROWS, "");
    assert_contains(shell_expect(2, "ln -s out far && " SEND).err, "where the generation was written");
    assert_contains(shell_expect(0, "rm far && " SEND).out, "G000001 is delivered");
}
END_TEST

static const struct {
    const char *compression, *expander;
} packings[] = { { "zstd", "zstd -dc" }, { "gzip", "gzip -dc" }, { "zip", "unzip -p" }, { "none", "cat" } };

START_TEST(expands_on_the_way)
{
    write_generation(2000, arena_printf(test_arena(), "compression: %s", packings[_i].compression));
    shell_expect(0, SEND " --expand");
    assert_delivered(FAR);
    shell_expect(0, "%s out/G000001/CLAIM.002.* | cmp - " FAR "/CLAIM.002.gis", packings[_i].expander);
}
END_TEST

START_TEST(members_of_one_name_cannot_be_expanded)
{
    write_generation(FEW_ROWS, "layout: hdl\nconstants: {owner: LEGACY}");
    assert_contains(shell_expect(2, SEND " --expand").err, "several files the name");
    assert_undelivered(FAR);
}
END_TEST

static const char *const forms[] = { "", "--expand", "--encrypt-to target.asc", "--expand --encrypt-to target.asc" };

START_TEST(a_killed_transfer_resumes)
{
    bool encrypted = strstr(forms[_i], "encrypt");
    write_generation(MANY_ROWS, "");
    if (encrypted)
        make_gpg_key();
    const char *send = arena_printf(test_arena(), SEND " --json %s", forms[_i]);
    ck_assert_int_eq(during_send(send, FAR, "kill -9 $!").status, 137);
    assert_undelivered(FAR);
    const char *result = shell_expect(0, "%s", send).out;
    ck_assert_uint_gt(sent_figure(result, "bytes_resumed"), 200000);
    ck_assert_uint_eq(sent_figure(result, "bytes_resumed") + sent_figure(result, "bytes_sent"),
                      sent_figure(result, "bytes"));
    if (encrypted) {
        ck_assert_str_eq(shell("ls " FAR " | grep -v gpg$; grep -rl G000001 " FAR "; ls -A out").out,
                         "SHA256SUMS\nG000001\n");
        decrypt_folder(FAR);
    }
    assert_delivered(encrypted ? "decrypted" : FAR);
}
END_TEST

static const char *const spoilers[] = {
    "printf garbage | dd of=$part bs=1 seek=1000 conv=notrunc",
    "truncate -s 9M $part",
};

START_TEST(a_spoilt_beginning_is_sent_afresh)
{
    write_generation(MANY_ROWS, "");
    during_send(SEND, FAR, "kill -9 $!");
    shell_expect(0, "part=$(ls -S " FAR "/*.part | head -1); %s; " SEND " --retries 0", spoilers[_i]);
    assert_delivered(FAR);
}
END_TEST

START_TEST(other_options_replace_what_was_begun)
{
    write_generation(MANY_ROWS, "");
    during_send(SEND " --expand", FAR, "kill -9 $!");
    shell_expect(0, SEND);
    assert_delivered(FAR);
    assert_contains(shell_expect(2, SEND " --generation 1 --expand").err, "in another form");
    assert_delivered(FAR);
}
END_TEST

START_TEST(sending_again_changes_only_what_is_wrong)
{
    write_generation(FEW_ROWS, "");
    shell_expect(0, SEND);
    const char *before = shell("ls -i --full-time " FAR).out;
    assert_contains(shell_expect(0, SEND " --generation G000001").out, "already at");
    ck_assert_str_eq(shell("ls -i --full-time " FAR).out, before);
    shell_expect(0, "cd " FAR " && rm layout.yaml && printf x | dd of=CLAIM.001.gis.zst bs=1 seek=99 conv=notrunc");
    const char *result = shell_expect(0, SEND " --generation 1 --json").out;
    ck_assert_uint_eq(sent_figure(result, "files_in_place"), sent_figure(result, "files") - 3); /* and the manifest */
    assert_delivered(FAR);
}
END_TEST

static const char *const occupants[] = {
    SEND " --state other --output elsewhere",
    "mkdir -p " FAR " && touch " FAR "/manifest.json.0123456789ab-e3b0c4.part",
    "mkdir -p " FAR " && echo theirs >" FAR "/CLAIM.001.gis.zst",
};

START_TEST(a_folder_of_another_state_is_left_alone)
{
    write_generation(FEW_ROWS, "");
    shell_expect(0, RUN " --state other --output elsewhere && %s", occupants[_i]);
    const char *before = folder_checksum("far");
    assert_contains(shell_expect(2, SEND).err, "from another state");
    ck_assert_str_eq(folder_checksum("far"), before);
}
END_TEST

START_TEST(a_damaged_file_never_gets_its_name)
{
    write_generation(FEW_ROWS, "");
    make_gpg_key();
    shell_expect(0, "printf xx | dd of=out/G000001/CLAIM.002.gis.zst bs=1 seek=300 conv=notrunc");
    assert_contains(shell_expect(1, SEND " %s", forms[_i]).err, "CLAIM.002.gis.zst: the file is damaged");
    assert_contains(shell_expect(1, "rm out/G000001/CLAIM.002.gis.zst; " SEND " %s", forms[_i]).err,
                    "CLAIM.002.gis.zst: the file is missing");
    assert_undelivered(FAR);
}
END_TEST

static const struct {
    const char *action, *cause;
} interruptions[] = {
    { "loadsmith discard job.yaml", "it was discarded" },
    { RUN, "a later full run superseded it" },
    { "loadsmith reset job.yaml", "the state was reset" },
};

START_TEST(what_stops_standing_on_the_way_is_withdrawn)
{
    write_generation(MANY_ROWS, "");
    struct outcome sender = during_send(
        SEND, FAR, arena_printf(test_arena(), "kill -STOP $!; %s; kill -CONT $!", interruptions[_i].action));
    ck_assert_int_eq(sender.status, 2);
    assert_contains(sender.err, interruptions[_i].cause);
    ck_assert_str_eq(shell("ls -A " FAR).out, "");
}
END_TEST

START_TEST(a_file_taken_too_early_fails_the_delivery)
{
    write_generation(MANY_ROWS, "");
    assert_contains(during_send(SEND, FAR, "rm " FAR "/manifest*").err, "the folder does not list it");
    assert_undelivered(FAR);
}
END_TEST

START_TEST(one_sender_at_a_time)
{
    write_generation(MANY_ROWS, "");
    assert_contains(during_send(SEND, FAR, "kill -STOP $!; " SEND "; kill -9 $!").err, "is sending");
}
END_TEST

START_TEST(a_partly_superseded_generation_is_refused)
{
    isolate_home();
    write_delivery_job(FEW_ROWS, "");
    shell_expect(0, "echo '  - {name: NOTE, source: claims.csv, key: [{from: id}]}' >>job.yaml");
    run_job("");
    run_job("--entity NOTE");
    assert_contains(shell_expect(2, SEND).err, "superseded its NOTE");
}
END_TEST

START_TEST(generations_go_oldest_first)
{
    write_generation(FEW_ROWS, "");
    for (int i = 0; i < 3; i++)
        run_job("--incremental");
    assert_contains(shell_expect(0, SEND).out, "Still to send: 3, from G000002");
    shell_expect(0, "loadsmith ack job.yaml 2 && " SEND " --all --check size");
    ck_assert_str_eq(shell("ls far").out, "G000001\nG000003\nG000004\n");
    assert_delivered("far/G000004");
}
END_TEST

/* A folder where a file should go makes the renames fail half way. */
START_TEST(a_delivery_cut_off_among_its_renames_stays_due)
{
    write_generation(MANY_ROWS, "");
    ck_assert_int_eq(during_send(SEND, FAR, "mkdir " FAR "/layout.yaml").status, 3);
    ck_assert(path_exists(FAR "/CLAIM.001.gis.zst") && !path_exists(FAR "/manifest.json"));
    assert_contains(shell_expect(2, RUN).err, "already went to the target");
    assert_contains(shell("loadsmith status job.yaml").out, "partly sent");
    shell_expect(0, "rmdir " FAR "/layout.yaml && " SEND);
    assert_delivered(FAR);
}
END_TEST

/* Each is refused before any connection is made. */
static const struct {
    const char *words, *cause;
} refusals[] = {
    { "/mnt/share", "write file:///PATH" },
    { "sftp://me:hunter2@127.0.0.1:1/in", "holds a password" },
    { "sftp://me:hunter2/x@127.0.0.1:1/in", "holds a password" },
    { "ftps://me@corp:hunter2@127.0.0.1:1/in", "holds a password" },
    { "ftp://me@127.0.0.1:1/in", "--insecure" },
    { "https://127.0.0.1:1/in", "cannot be sent to" },
    { "far", "file:///PATH" },
    { "me@127.0.0.1:/in", "sftp://USER@HOST/PATH" },
    { "\"file://$PWD/a#b\"", "%23" },
    { "\"file://$PWD/a%0Ab\"", "control character" },
    { "sftp://me@127.0.0.1:1/in --identity missing", "missing: cannot read" },
    { "\"file://$PWD/far\" --encrypt-to nobody-has-this-key", "cannot encrypt" },
    { "\"file://$PWD/far\" --generation 7", "no generation 7" },
    { "\"file://$PWD/far\" --generation 1 --all", "exclude each other" },
    { "\"file://$PWD/far\" --check sise", "did you mean" },
};

START_TEST(mistakes_are_explained)
{
    write_generation(FEW_ROWS, "");
    struct outcome done = shell_expect(2, "loadsmith send job.yaml --retries 0 %s", refusals[_i].words);
    assert_contains(done.err, refusals[_i].cause);
    ck_assert(!strstr(done.err, "hunter2") && !path_exists("far"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, delivers_all_but_rejects_and_report);
    tcase_add_loop_test(tests, expands_on_the_way, 0, COUNT_OF(packings));
    tcase_add_test(tests, members_of_one_name_cannot_be_expanded);
    tcase_add_loop_test(tests, a_killed_transfer_resumes, 0, COUNT_OF(forms));
    tcase_add_loop_test(tests, a_spoilt_beginning_is_sent_afresh, 0, COUNT_OF(spoilers));
    tcase_add_test(tests, other_options_replace_what_was_begun);
    tcase_add_test(tests, sending_again_changes_only_what_is_wrong);
    tcase_add_loop_test(tests, a_folder_of_another_state_is_left_alone, 0, COUNT_OF(occupants));
    tcase_add_loop_test(tests, a_damaged_file_never_gets_its_name, 0, COUNT_OF(forms));
    tcase_add_loop_test(tests, what_stops_standing_on_the_way_is_withdrawn, 0, COUNT_OF(interruptions));
    tcase_add_test(tests, a_file_taken_too_early_fails_the_delivery);
    tcase_add_test(tests, the_output_folder_is_no_destination);
    tcase_add_test(tests, one_sender_at_a_time);
    tcase_add_test(tests, a_partly_superseded_generation_is_refused);
    tcase_add_test(tests, generations_go_oldest_first);
    tcase_add_test(tests, a_delivery_cut_off_among_its_renames_stays_due);
    tcase_add_loop_test(tests, mistakes_are_explained, 0, COUNT_OF(refusals));
}
