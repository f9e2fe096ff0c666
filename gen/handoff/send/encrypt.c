#include "gen/handoff/send/encrypt.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STEP = 64 << 10, FINGERPRINT_DIGITS = 40, LONGEST_COMPLAINT = 600 };

struct gpg {
    pid_t process;
    int input, messages;
};

static bool is_key_file(const char *recipient)
{
    struct stat facts;
    return stat(recipient, &facts) == 0 && S_ISREG(facts.st_mode);
}

static bool is_fingerprint(const char *recipient)
{
    size_t digits = strspn(recipient, "0123456789abcdefABCDEF");
    return digits >= FINGERPRINT_DIGITS && !recipient[digits];
}

static char **command_line(struct arena *mem, const char *const *recipients, bool compress)
{
    LIST(const char *) words = { 0 };
    /* A key is never fetched from the network on the strength of its name. */
    for (const char *const *word = NAMES("gpg", "--batch", "--no-tty", "--no-auto-key-locate", "--no-armor",
                                         "--no-textmode", "--encrypt", "-z", compress ? "1" : "0");
         *word; word++)
        LIST_ADD(words, *word);
    bool exact = true;
    for (; *recipients; recipients++) {
        LIST_ADD(words, is_key_file(*recipients) ? "--recipient-file" : "--recipient");
        LIST_ADD(words, *recipients);
        exact = exact && (is_key_file(*recipients) || is_fingerprint(*recipients));
    }
    /* Trust says whether a key belongs to a name, and these are not chosen by name. */
    if (exact)
        LIST_ADD(words, "--trust-model=always");
    LIST_ADD(words, NULL);
    return ARENA_KEEP(mem, words);
}

static bool start(struct gpg *gpg, char **words, int output, struct error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_errno(err, "make a pipe to", "gpg");
    gpg->input = ends[1];
    gpg->messages = memfd_create("gpg", MFD_CLOEXEC);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, ends[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, gpg->messages, STDERR_FILENO);
    int failure = gpg->messages < 0 ? errno : posix_spawnp(&gpg->process, words[0], &files, NULL, words, environ);
    posix_spawn_file_actions_destroy(&files);
    close(ends[0]);
    if (!failure)
        return true;
    close(gpg->input);
    if (gpg->messages >= 0)
        close(gpg->messages);
    return error_system(err, NOWHERE, "install GnuPG (on Debian, the package gnupg)", "cannot start gpg: %s",
                        strerror(failure));
}

/* Leaves `err` alone if gpg itself did not fail. */
static bool finish(const struct gpg *gpg, struct error *err)
{
    int status = -1;
    char said[LONGEST_COMPLAINT] = "";
    close(gpg->input);
    while (waitpid(gpg->process, &status, 0) < 0 && errno == EINTR)
        continue;
    ssize_t len = pread(gpg->messages, said, sizeof said - 1, 0);
    close(gpg->messages);
    for (ssize_t i = 0; i < len; i++)
        if (said[i] == '\n')
            said[i] = i + 1 < len ? ' ' : '\0';
    return status == 0 || error_system(err, NOWHERE, "check the free space under the job's output, and gpg's keys",
                                       "cannot encrypt: %s", *said ? said : "gpg was stopped");
}

bool encrypt_check(const char *const *recipients, struct error *err)
{
    struct arena mem = { 0 };
    struct gpg gpg = { 0 };
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nowhere < 0)
        return error_errno(err, "open", "/dev/null");
    bool ok = start(&gpg, command_line(&mem, recipients, false), nowhere, err);
    if (ok && !finish(&gpg, err)) {
        err->blame = BLAME_USAGE;
        ok = error_hint(err, "give --encrypt-to a public key's file, or the whole fingerprint of an imported key");
    }
    close(nowhere);
    arena_free(&mem);
    return ok;
}

static const char *feed(const struct cargo *c, int fd, struct arena *mem, struct error *err)
{
    char block[STEP];
    struct cargo_reader *r = cargo_open(c, err);
    bool ok = r != NULL;
    for (size_t got = STEP; ok && got == STEP;)
        ok = cargo_read(r, block, STEP, &got, err) && fd_write(fd, (struct span){ block, got }, "gpg", err);
    const char *digest = ok ? cargo_finish(r, mem, err) : NULL;
    cargo_close(r);
    return digest;
}

const char *encrypt_cargo(const struct cargo *c, const char *const *recipients, bool compress, const char *path,
                          struct arena *mem, struct error *err)
{
    /* The gpg of a send that was killed may still be writing to a file of this name. */
    const char *draft = arena_printf(mem, "%s.new", path), *digest = NULL;
    if (!path_remove(draft, err))
        return NULL;
    int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, FILE_PRIVATE);
    struct gpg gpg = { 0 };
    if (fd < 0) {
        error_errno(err, "create", draft);
        return NULL;
    }
    if (start(&gpg, command_line(mem, recipients, compress), fd, err)) {
        digest = feed(c, gpg.input, mem, err);
        digest = finish(&gpg, err) ? digest : NULL;
    }
    close(fd);
    if (digest && file_flush(draft, err) && file_rename(draft, path, err))
        return digest;
    unlink(draft);
    return NULL;
}
