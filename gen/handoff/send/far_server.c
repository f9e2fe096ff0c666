/* SFTP and FTP through libcurl. The driver keeps the connection from one request to the next. */
#include "base/files.h"
#include "gen/handoff/send/far.h"
#include "gen/handoff/send/server_errors.h"

enum { CONNECT_SECONDS = 30, SILENT_SECONDS = 120, BUFFER_BYTES = 512 << 10 };
enum { LONGEST_POLL_MILLISECONDS = 5 };

struct server {
    struct far far;
    struct arena mem; /* of one request */
    const struct libcurl *curl;
    CURLM *driver;
    CURL *handle;
    struct server_answer answer;
};

struct upload {
    struct far_source source;
    struct error *err;
    bool begun, failed;
};

#define SET(s, option, value) (s)->curl->easy_setopt((s)->handle, CURLOPT_##option, value)

static bool is_sftp(const struct server *s)
{
    return s->far.destination->scheme == SCHEME_SFTP;
}

static int judge_host_key(CURL *handle, const struct curl_khkey *known, const struct curl_khkey *found,
                          enum curl_khmatch match, void *self)
{
    (void)handle, (void)known, (void)found;
    struct server *s = self;
    s->answer.host_key_refused = match != CURLKHMATCH_OK;
    return match == CURLKHMATCH_OK ? CURLKHSTAT_FINE : CURLKHSTAT_REJECT;
}

/* An FTP server's replies arrive as headers. */
static size_t note_reply(const char *line, size_t size, size_t count, void *self)
{
    char *refusal = ((struct server *)self)->answer.refusal;
    size_t len = size * count;
    uint64_t code;
    if (len > 4 && line[3] == ' ' && span_to_number((struct span){ line, 3 }, &code)) {
        snprintf(refusal, CURL_ERROR_SIZE, "%.*s", code >= 400 ? (int)len : 0, line);
        refusal[strcspn(refusal, "\r\n")] = '\0';
    }
    return len;
}

static size_t pass_on(const char *bytes, size_t size, size_t count, void *self)
{
    const struct far_sink *sink = self;
    if (sink)
        sink->take(sink->self, (struct span){ bytes, size * count });
    return size * count;
}

static void set_access(struct server *s)
{
    const struct destination *d = s->far.destination;
    if (d->access->password)
        SET(s, PASSWORD, d->access->password);
    else
        SET(s, NETRC, (long)CURL_NETRC_OPTIONAL);
    if (d->scheme == SCHEME_FTPS || d->scheme == SCHEME_FTPES) {
        SET(s, USE_SSL, (long)CURLUSESSL_ALL);
        /* Under TLS 1.3, libcurl's data connections now and then fail to resume the session, which servers demand. */
        SET(s, SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2 | CURL_SSLVERSION_MAX_TLSv1_2);
    }
    if (d->access->ca_file)
        SET(s, CAINFO, d->access->ca_file);
    if (d->scheme != SCHEME_SFTP)
        return;
    SET(s, SSH_KNOWNHOSTS, d->known_hosts);
    SET(s, SSH_KEYFUNCTION, judge_host_key);
    SET(s, SSH_KEYDATA, s);
    SET(s, SSH_PRIVATE_KEYFILE, d->identity);
    SET(s, KEYPASSWD, d->access->passphrase);
}

/* Starts a request about a file or, for "", the folder. */
static struct server *begin(struct far *f, const char *name)
{
    struct server *s = (struct server *)f;
    arena_reset(&s->mem);
    s->answer = (struct server_answer){ 0 };
    s->curl->easy_reset(s->handle);
    char *escaped = memory_checked(s->curl->easy_escape(s->handle, name, 0));
    SET(s, URL, arena_printf(&s->mem, "%s%s", f->destination->url, escaped));
    s->curl->free(escaped);
    SET(s, NOSIGNAL, 1L);
    SET(s, ERRORBUFFER, s->answer.detail);
    SET(s, HEADERFUNCTION, note_reply);
    SET(s, HEADERDATA, s);
    SET(s, WRITEFUNCTION, pass_on);
    SET(s, WRITEDATA, NULL);
    SET(s, CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    SET(s, FTP_RESPONSE_TIMEOUT, (long)SILENT_SECONDS);
    SET(s, LOW_SPEED_LIMIT, 1L);
    SET(s, LOW_SPEED_TIME, (long)SILENT_SECONDS);
    SET(s, TCP_KEEPALIVE, 1L);   /* FTP's control connection is idle during a long file */
    SET(s, HTTPPROXYTUNNEL, 1L); /* or a proxy in the environment would turn FTP into HTTP */
    SET(s, BUFFERSIZE, (long)BUFFER_BYTES);
    SET(s, UPLOAD_BUFFERSIZE, (long)BUFFER_BYTES);
    set_access(s);
    return s;
}

/* Not curl_easy_perform: in libcurl 7.88 that sleeps for a second before it opens an FTP data connection. */
static bool perform(struct server *s)
{
    int running = 0, queued;
    CURLMcode status = s->curl->multi_add_handle(s->driver, s->handle);
    while (status == CURLM_OK && s->curl->multi_perform(s->driver, &running) == CURLM_OK && running)
        status = s->curl->multi_poll(s->driver, NULL, 0, LONGEST_POLL_MILLISECONDS, NULL);
    const CURLMsg *done = s->curl->multi_info_read(s->driver, &queued);
    s->answer.code = done ? done->data.result : CURLE_FAILED_INIT;
    s->curl->multi_remove_handle(s->driver, s->handle);
    s->answer.login_cut_off = is_sftp(s) && s->far.admitted;
    return s->answer.code == CURLE_OK;
}

static bool fail(struct server *s, const char *verb, const char *name, struct error *err)
{
    s->far.may_pass = server_may_recover(&s->answer);
    return server_explain(s->far.destination, &s->answer, arena_printf(&s->mem, "%s %s", verb, name), err);
}

/* FTP has one reply for what is missing and what is forbidden. The latter shows when something is written. */
static bool found_nothing(const struct server *s)
{
    return s->answer.code == CURLE_REMOTE_FILE_NOT_FOUND ||
           (!is_sftp(s) && s->answer.code != CURLE_LOGIN_DENIED && strncmp(s->answer.refusal, "550", 3) == 0);
}

static const char **server_list(struct far *f, struct arena *mem, struct error *err)
{
    struct server *s = begin(f, "");
    struct buffer listing = { 0 };
    struct far_sink sink = { far_collect, &listing };
    SET(s, DIRLISTONLY, 1L);
    SET(s, WRITEDATA, &sink);
    bool ok = perform(s) || found_nothing(s) || fail(s, "list", "the folder", err);
    LIST(const char *) names = { 0 };
    char *rest = arena_text(mem, buffer_span(&listing));
    buffer_free(&listing);
    for (const char *line; (line = strsep(&rest, "\r\n"));) {
        const char *name = strrchr(line, '/') ? strrchr(line, '/') + 1 : line;
        if (*name && strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            LIST_ADD(names, name);
    }
    LIST_ADD(names, NULL);
    const char **kept = ARENA_KEEP(mem, names);
    return ok ? kept : NULL;
}

static bool server_size(struct far *f, const char *name, uint64_t *size, struct error *err)
{
    struct server *s = begin(f, name);
    curl_off_t length = -1;
    *size = 0;
    SET(s, NOBODY, 1L);
    if (!perform(s))
        return found_nothing(s) || fail(s, "find the size of", name, err);
    s->curl->easy_getinfo(s->handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    /* Over SFTP, libcurl calls the size of an empty file unknown. */
    *size = length >= 0 ? (uint64_t)length : is_sftp(s) ? 0 : SIZE_UNKNOWN;
    return true;
}

static bool server_read(struct far *f, const char *name, struct far_sink sink, struct error *err)
{
    struct server *s = begin(f, name);
    SET(s, WRITEDATA, &sink);
    return perform(s) || fail(s, "read back", name, err);
}

static size_t supply(char *into, size_t size, size_t count, void *self)
{
    struct upload *u = self;
    size_t got = 0;
    u->begun = true;
    u->failed = !u->source.read(u->source.self, into, size * count, &got, u->err);
    return u->failed ? CURL_READFUNC_ABORT : got;
}

static int confirm_offset(void *self, curl_off_t offset, int origin)
{
    const struct upload *u = self;
    bool is_there = !u->begun && origin == SEEK_SET && (uint64_t)offset == u->source.offset;
    return is_there ? CURL_SEEKFUNC_OK : CURL_SEEKFUNC_FAIL;
}

static bool server_write(struct far *f, const char *name, struct far_source source, struct error *err)
{
    struct server *s = begin(f, name);
    struct upload upload = { .source = source, .err = err };
    SET(s, UPLOAD, 1L);
    SET(s, READFUNCTION, supply);
    SET(s, READDATA, &upload);
    SET(s, SEEKFUNCTION, confirm_offset);
    SET(s, SEEKDATA, &upload);
    SET(s, INFILESIZE_LARGE, (curl_off_t)source.size);
    SET(s, RESUME_FROM_LARGE, (curl_off_t)source.offset);
    SET(s, FTP_CREATE_MISSING_DIRS, (long)CURLFTP_CREATE_DIR_RETRY);
    SET(s, NEW_FILE_PERMS, (long)FILE_SHARED);
    SET(s, NEW_DIRECTORY_PERMS, (long)FOLDER_SHARED);
    if (perform(s))
        return true;
    f->broke_off = upload.begun && !upload.failed;
    return !upload.failed && fail(s, "write", name, err);
}

/* FTP's commands go after the request has entered the folder. */
static bool command(struct server *s, const char *const *lines)
{
    struct curl_slist *list = NULL;
    for (; *lines; lines++)
        list = memory_checked(s->curl->slist_append(list, *lines));
    SET(s, NOBODY, 1L);
    s->curl->easy_setopt(s->handle, is_sftp(s) ? CURLOPT_QUOTE : CURLOPT_POSTQUOTE, list);
    bool ok = perform(s);
    s->curl->slist_free_all(list);
    return ok;
}

/* libcurl leaves /~/ as it is within quotes, but a relative path starts at the user's home too. */
static const char *sftp_operand(struct server *s, const char *name)
{
    const char *path = path_join(&s->mem, s->far.destination->path, name);
    char *quoted = arena_zeroed(&s->mem, 2 * strlen(path) + sizeof "\"\"", 1), *end = quoted;
    *end++ = '"';
    for (path += strncmp(path, "/~/", 3) == 0 ? 3 : 0; *path; *end++ = *path++)
        if (*path == '"' || *path == '\\')
            *end++ = '\\';
    *end = '"';
    return quoted;
}

static bool server_rename(struct far *f, const char *from, const char *to, struct error *err)
{
    struct server *s = begin(f, "");
    const char *const *lines =
        is_sftp(s) ? NAMES(arena_printf(&s->mem, "rename %s %s", sftp_operand(s, from), sftp_operand(s, to)))
                   : NAMES(arena_printf(&s->mem, "RNFR %s", from), arena_printf(&s->mem, "RNTO %s", to));
    return command(s, lines) || fail(s, "rename", from, err);
}

static bool server_remove(struct far *f, const char *name, struct error *err)
{
    struct server *s = begin(f, "");
    const char *line =
        is_sftp(s) ? arena_printf(&s->mem, "rm %s", sftp_operand(s, name)) : arena_printf(&s->mem, "DELE %s", name);
    return command(s, NAMES(line)) || fail(s, "remove", name, err);
}

static void server_close(struct far *f)
{
    struct server *s = (struct server *)f;
    s->curl->multi_cleanup(s->driver);
    s->curl->easy_cleanup(s->handle);
    arena_free(&s->mem);
    free(s);
}

struct far *far_server(const struct destination *d)
{
    static const struct far_ops ops = { server_list,   server_size,   server_read, server_write,
                                        server_rename, server_remove, server_close };
    struct server *s = memory_zeroed(1, sizeof *s);
    s->far = (struct far){ .ops = &ops, .destination = d };
    s->curl = &d->curl;
    s->driver = memory_checked(d->curl.multi_init());
    s->handle = memory_checked(d->curl.easy_init());
    return &s->far;
}
