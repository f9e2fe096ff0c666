/* `send` against OpenSSH and vsftpd, which each test starts for itself on a loopback port. */
#include "base/files.h"
#include "tests/support/deliveries.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FEW_ROWS = 50, MANY_ROWS = 30000, TRIES_TO_CONNECT = 6000 };
enum { SFTP, FTP, FTPES, FTPS, KIND_COUNT };
static const char *const kinds[] = { "sftp", "ftp", "ftpes", "ftps" };

struct server {
    const char *folder; /* outside the test's own, which the server's user may not enter */
    int kind;
    unsigned port;
    pid_t process;
    const char *send; /* the command that sends to it */
    const char *far;  /* the generation's folder there */
};

static char server_folder[] = "/tmp/loadsmith-server-XXXXXX";

static struct sockaddr_in loopback(unsigned port)
{
    return (struct sockaddr_in){ .sin_family = AF_INET,
                                 .sin_port = htons((uint16_t)port),
                                 .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
}

static unsigned free_port(void)
{
    struct sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    ck_assert(bind(fd, (void *)&address, size) == 0 && getsockname(fd, (void *)&address, &size) == 0);
    close(fd);
    return ntohs(address.sin_port);
}

static bool answers(unsigned port)
{
    struct sockaddr_in address = loopback(port);
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    bool connected = connect(fd, (void *)&address, sizeof address) == 0;
    close(fd);
    return connected;
}

static void launch(struct server *s, const char *kilobytes)
{
    const char *port = arena_printf(test_arena(), "%u", s->port);
    s->process = fork();
    if (s->process == 0) {
        int log = open("server.log", O_WRONLY | O_CREAT | O_APPEND, FILE_PRIVATE);
        dup2(log, STDOUT_FILENO);
        dup2(log, STDERR_FILENO);
        execl(SOURCE_ROOT "/scripts/file-server", "file-server", BUILD_ROOT "/file-servers", kinds[s->kind], s->folder,
              port, kilobytes, NULL);
        _exit(EXIT_FAILURE);
    }
    for (int tries = 0; !answers(s->port); tries++) {
        ck_assert_msg(tries < TRIES_TO_CONNECT && !waitpid(s->process, NULL, WNOHANG), "%s", read_text("server.log"));
        usleep(10000);
    }
}

static void stop(const struct server *s)
{
    kill(s->process, SIGKILL);
    waitpid(s->process, NULL, 0);
}

static void remove_server_folder(void)
{
    struct error err;
    path_remove(server_folder, &err);
}

/* The path is one that needs quoting, below a folder that is missing. SFTP is let in by key, and FTP by password. */
static struct server start(int kind, unsigned rows, const char *kilobytes)
{
    struct arena *mem = test_arena();
    struct server s = { .folder = mkdtemp(server_folder), .kind = kind, .port = free_port() };
    atexit(remove_server_folder);
    launch(&s, kilobytes);
    isolate_home();
    write_delivery_job(rows, "");
    run_job("");
    if (kind == SFTP)
        shell_expect(0, "mkdir .ssh && cp %s/known_hosts .ssh && cp %s/client_key .ssh/id_ed25519", s.folder, s.folder);
    else
        shell_expect(0, "echo \"machine 127.0.0.1 login ftp password $(cat %s/password)\" >.netrc", s.folder);
    const char *trust = kind == SFTP  ? ""
                        : kind == FTP ? "--insecure"
                                      : arena_printf(mem, "--ca-file %s/certificate.pem", s.folder);
    s.send = arena_printf(mem, "loadsmith send job.yaml '%s://ftp@127.0.0.1:%u/%sin/a \"b\"%%25' %s", kinds[kind],
                          s.port, kind == SFTP ? "~/" : "", trust);
    s.far = arena_printf(mem, "%s/home/in/a \"b\"%%/G000001", s.folder);
    return s;
}

START_TEST(a_killed_transfer_resumes_and_verifies)
{
    static const char *const forms[] = { "", "--expand --check size", "--encrypt-to target.asc" };
    struct server s = start(_i % KIND_COUNT, MANY_ROWS, "");
    bool encrypted = _i / KIND_COUNT == 2;
    if (encrypted)
        make_gpg_key();
    const char *send = arena_printf(test_arena(), "%s --json --retries 0 %s", s.send, forms[_i / KIND_COUNT]);
    struct outcome killed = during_send(send, s.far, "kill -9 $!");
    ck_assert_msg(killed.status == 137, "%s", killed.err);
    assert_undelivered(s.far);
    const char *result = shell_expect(0, "%s", send).out;
    ck_assert_uint_gt(sent_figure(result, "bytes_resumed"), 200000);
    ck_assert_uint_lt(sent_figure(result, "bytes_sent"), sent_figure(result, "bytes") - 200000);
    if (encrypted)
        decrypt_folder(s.far);
    assert_delivered(encrypted ? "decrypted" : s.far);
}
END_TEST

START_TEST(a_broken_connection_is_tried_again)
{
    struct server s = start(_i, MANY_ROWS, "");
    const char *cut = arena_printf(test_arena(),
                                   "end() { local child; for child in $(cat /proc/$1/task/*/children); do end $child;"
                                   " kill -9 $child 2>/dev/null; done; }; end %d",
                                   s.process);
    struct outcome done = during_send(s.send, s.far, cut);
    ck_assert_msg(done.status == 0, "%s", done.err);
    assert_contains(done.err, "trying again in 1s");
    ck_assert_ptr_null(strstr(done.err, "full"));
    assert_delivered(s.far);
}
END_TEST

START_TEST(sending_again_mends_and_another_state_is_refused)
{
    struct server s = start(_i, FEW_ROWS, "");
    shell_expect(0, "%s", s.send);
    assert_contains(shell_expect(0, "%s --generation 1", s.send).out, "already at");
    shell_expect(0, ": >'%s/layout.yaml' && %s --generation 1", s.far, s.send);
    shell_expect(0, RUN " --state other --output elsewhere");
    assert_contains(shell_expect(2, "%s --state other --output elsewhere", s.send).err, "from another state");
    assert_delivered(s.far);
    shell_expect(0, "cmp out/G000001/manifest.json '%s/manifest.json'", s.far);
}
END_TEST

START_TEST(empty_files_arrive)
{
    struct server s = start(_i, FEW_ROWS, "");
    write_delivery_job(1, "layout: postgres");
    shell_expect(0, "rm -r out state && " RUN " && %s --expand && %s --expand --generation 1 --check size", s.send,
                 s.send);
    assert_delivered(s.far);
    ck_assert_str_eq(shell("find '%s' -empty | wc -l", s.far).out, "2\n");
}
END_TEST

START_TEST(a_full_disk_is_named_and_no_file_gets_its_name)
{
    struct server s = start(_i, MANY_ROWS, "600");
    struct outcome done = shell_expect(3, "%s --retries 0", s.send);
    assert_contains(done.err, "its disk is full");
    const char *seen_by_server = arena_printf(test_arena(), "/proc/%d/root%s", s.process, s.far);
    ck_assert(path_exists(seen_by_server));
    assert_undelivered(seen_by_server);
    stop(&s);
    launch(&s, "");
    shell_expect(0, "%s", s.send);
    assert_delivered(s.far);
}
END_TEST

START_TEST(a_wrong_password_is_tried_once)
{
    struct server s = start(_i, FEW_ROWS, "");
    struct outcome done = shell_expect(3, "rm -f .ssh/id_*; LOADSMITH_SEND_PASSWORD=hunter2 %s", s.send);
    assert_contains(done.err, "the server refused the login");
    ck_assert(!strstr(done.err, "trying again") && !strstr(done.err, "hunter2") && !path_exists(s.far));
    shell_expect(0, "rm -f .netrc; LOADSMITH_SEND_PASSWORD=$(cat %s/password) %s", s.folder, s.send);
    assert_delivered(s.far);
}
END_TEST

START_TEST(a_changed_or_unknown_host_key_is_refused)
{
    struct server s = start(SFTP, FEW_ROWS, "");
    stop(&s);
    shell_expect(0, "rm %s/host_*", s.folder);
    launch(&s, "");
    struct outcome done = shell_expect(3, "%s", s.send);
    assert_contains(done.err, "has changed");
    ck_assert_ptr_null(strstr(done.err, "trying again"));
    assert_contains(shell_expect(3, ": >none; %s --known-hosts none", s.send).err, "not among the known hosts");
    ck_assert(!path_exists(s.far));
}
END_TEST

/* Another host's hashed line comes first, and is of a type that this host is not known by. */
START_TEST(hashed_hosts_and_a_locked_key_work)
{
    struct server s = start(SFTP, FEW_ROWS, "");
    shell_expect(0,
                 "{ echo other $(cat %s/client_key.pub); grep ecdsa %s/known_hosts; } >.ssh/known_hosts &&"
                 " ssh-keygen -H -f .ssh/known_hosts && mv .ssh/id_ed25519 key && ssh-keygen -p -N sesame -f key",
                 s.folder, s.folder);
    assert_contains(shell_expect(3, "%s --identity key", s.send).err, "refused the login");
    shell_expect(0, "LOADSMITH_SEND_PASSPHRASE=sesame %s --identity key", s.send);
    assert_delivered(s.far);
}
END_TEST

START_TEST(a_path_may_start_at_the_root)
{
    struct server s = start(_i, FEW_ROWS, "");
    shell_expect(0, "loadsmith send job.yaml %s://ftp@127.0.0.1:%u%s%s/home/new/ --insecure", kinds[_i], s.port,
                 _i == FTP ? "/" : "", s.folder);
    assert_delivered(arena_printf(test_arena(), "%s/home/new/G000001", s.folder));
}
END_TEST

static const struct {
    int kind;
    const char *url, *said;
} mismatches[] = {
    { FTPES, "ftpes://ftp@127.0.0.1:%u/", "--ca-file" },
    { FTPS, "ftps://ftp@127.0.0.1:%u/ --insecure", "--ca-file" },
    { FTPES, "ftps://ftp@127.0.0.1:%u/", "use ftpes://" },
    { FTP, "ftpes://ftp@127.0.0.1:%u/", "offers no TLS" },
    { SFTP, "sftp://ftp@127.0.0.1:%u/~/../users/in", "check the URL's path" },
};

START_TEST(a_server_that_does_not_fit_is_explained)
{
    struct server s = start(mismatches[_i].kind, FEW_ROWS, "");
    const char *url = mismatches[_i].url, *port = strstr(url, "%u");
    struct outcome done = shell_expect(3, "loadsmith send job.yaml %.*s%u%s", (int)(port - url), url, s.port, port + 2);
    assert_contains(done.err, mismatches[_i].said);
    ck_assert_str_eq(shell("ls -A %s/home", s.folder).out, "");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_killed_transfer_resumes_and_verifies, 0, 3 * KIND_COUNT);
    tcase_add_loop_test(tests, a_broken_connection_is_tried_again, 0, KIND_COUNT);
    tcase_add_loop_test(tests, sending_again_mends_and_another_state_is_refused, 0, KIND_COUNT);
    tcase_add_loop_test(tests, empty_files_arrive, 0, KIND_COUNT);
    tcase_add_loop_test(tests, a_full_disk_is_named_and_no_file_gets_its_name, 0, KIND_COUNT);
    tcase_add_loop_test(tests, a_wrong_password_is_tried_once, 0, KIND_COUNT);
    tcase_add_test(tests, a_changed_or_unknown_host_key_is_refused);
    tcase_add_loop_test(tests, a_path_may_start_at_the_root, SFTP, FTP + 1);
    tcase_add_test(tests, hashed_hosts_and_a_locked_key_work);
    tcase_add_loop_test(tests, a_server_that_does_not_fit_is_explained, 0, COUNT_OF(mismatches));
}
