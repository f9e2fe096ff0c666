#include "gen/handoff/send/server_errors.h"

bool server_may_recover(const struct server_answer *answer)
{
    if (answer->host_key_refused)
        return false;
    switch (answer->code) {
    case CURLE_LOGIN_DENIED:
        return answer->login_cut_off || strncmp(answer->refusal, "421", 3) == 0; /* too many connections */
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_CONNECT:
    case CURLE_FAILED_INIT: /* an SSH handshake that broke off */
    case CURLE_WEIRD_SERVER_REPLY:
    case CURLE_FTP_WEIRD_PASV_REPLY:
    case CURLE_FTP_CANT_GET_HOST:
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_PARTIAL_FILE:
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_SSH:
        return true;
    default:
        return answer->refusal[0] == '4'; /* which is how FTP says "later" */
    }
}

static bool explain_host_key(const struct destination *d, struct place at, struct error *err)
{
    if (d->host_is_known) {
        error_system(err, at, NULL, "the host key of %s has changed, so this may be another server", d->host);
        return error_hint(err,
                          "ask its owner; only if the change is theirs, remove the old key with `ssh-keygen -R '%s'` "
                          "and add the new one",
                          d->host);
    }
    return error_system(err, at,
                        "add it with `ssh-keyscan -p PORT HOST >> ~/.ssh/known_hosts`, and compare its fingerprint "
                        "with the server's owner",
                        "the host key of %s is not among the known hosts", d->host);
}

static bool explain_login(const struct destination *d, struct place at, const char *detail, struct error *err)
{
    error_system(err, at, NULL, "the server refused the login: %s", detail);
    return error_hint(err, "check the user in the URL, and the password in " PASSWORD_VARIABLE " or ~/.netrc%s",
                      d->scheme == SCHEME_SFTP ? ", or the key (--identity; ed25519 is the most widely accepted)" : "");
}

static const char *remedy_for(const struct destination *d, CURLcode code)
{
    switch (code) {
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
        return "use the host name that its certificate has, and name a private authority's certificate with --ca-file";
    case CURLE_SSL_CONNECT_ERROR:
        return d->scheme == SCHEME_FTPS
                   ? "ftps:// starts with TLS, as on port 990; for AUTH TLS, as on 21, use ftpes://"
                   : "check that the server accepts TLS 1.2";
    case CURLE_USE_SSL_FAILED:
        return "the server offers no TLS: use sftp://, or ftp:// with --insecure";
    case CURLE_REMOTE_DISK_FULL:
        return "the far disk or quota is full: make room there and send again, which resumes";
    case CURLE_UNSUPPORTED_PROTOCOL:
        return "install a libcurl that is built with this protocol";
    case CURLE_REMOTE_ACCESS_DENIED:
    case CURLE_REMOTE_FILE_NOT_FOUND:
    case CURLE_UPLOAD_FAILED:
    case CURLE_QUOTE_ERROR:
        return "check the URL's path, the free space there, and that the user may list, read, write and rename in it";
    default:
        return "check the host, its port, the network and --parallel, then send again, which resumes";
    }
}

bool server_explain(const struct destination *d, const struct server_answer *answer, const char *action,
                    struct error *err)
{
    struct place at = { d->shown, 0 };
    const char *detail = answer->refusal[0]  ? answer->refusal
                         : answer->detail[0] ? answer->detail
                                             : d->curl.easy_strerror(answer->code);
    if (answer->host_key_refused)
        return explain_host_key(d, at, err);
    if (answer->code == CURLE_LOGIN_DENIED && !server_may_recover(answer))
        return explain_login(d, at, detail, err);
    return error_system(err, at, remedy_for(d, answer->code), "cannot %s: %s", action, detail);
}
