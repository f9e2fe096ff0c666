#include "gen/handoff/send/known_hosts.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/names.h"

#include <ctype.h>
#include <fnmatch.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#define HASHED "|1|"
#define BLANKS " \t\r"
enum { DIGEST_IN_BASE64 = 28 };

/* The best first. RSA is last because an older libssh2 signs with SHA-1, which servers now refuse. */
static const char *const key_types[] = {
    "ssh-ed25519", "ecdsa-sha2-nistp256", "ecdsa-sha2-nistp384", "ecdsa-sha2-nistp521", "ssh-rsa", NULL
};

struct host_key {
    const char *type, *key;
    bool revoked;
};

/* `entry` is SALT|HMAC, each in base 64. */
static bool hash_matches(const char *entry, const char *host)
{
    unsigned char salt[DIGEST_IN_BASE64], digest[SHA_DIGEST_LENGTH], spelt[DIGEST_IN_BASE64 + 1];
    if (strlen(entry) != 2 * DIGEST_IN_BASE64 + 1 ||
        EVP_DecodeBlock(salt, (const unsigned char *)entry, DIGEST_IN_BASE64) < SHA_DIGEST_LENGTH ||
        !HMAC(EVP_sha1(), salt, SHA_DIGEST_LENGTH, (const unsigned char *)host, strlen(host), digest, NULL))
        return false;
    EVP_EncodeBlock(spelt, digest, SHA_DIGEST_LENGTH);
    return strcmp((const char *)spelt, entry + DIGEST_IN_BASE64 + 1) == 0;
}

/* Only * and ? are special: brackets stand around a name that has a port. */
static bool pattern_matches(const char *pattern, const char *host)
{
    struct buffer escaped = { 0 };
    for (; *pattern; pattern++) {
        if (*pattern == '[' || *pattern == '\\')
            buffer_add_byte(&escaped, '\\');
        buffer_add_byte(&escaped, *pattern);
    }
    bool matches = fnmatch(buffer_text(&escaped), host, FNM_CASEFOLD) == 0;
    buffer_free(&escaped);
    return matches;
}

static bool names_host(char *patterns, const char *host)
{
    if (strncmp(patterns, HASHED, strlen(HASHED)) == 0)
        return hash_matches(patterns + strlen(HASHED), host);
    bool named = false;
    for (const char *pattern; (pattern = strsep(&patterns, ","));) {
        if (*pattern == '!' && pattern_matches(pattern + 1, host))
            return false;
        named = named || pattern_matches(pattern, host);
    }
    return named;
}

static bool read_line(char *line, const char *host, struct host_key *out)
{
    char *rest = NULL, *patterns = strtok_r(line, BLANKS, &rest);
    out->revoked = patterns && strcmp(patterns, "@revoked") == 0;
    if (out->revoked)
        patterns = strtok_r(NULL, BLANKS, &rest);
    if (!patterns || *patterns == '#' || *patterns == '@')
        return false;
    out->type = strtok_r(NULL, BLANKS, &rest);
    out->key = strtok_r(NULL, BLANKS, &rest);
    return out->type && out->key && names_host(patterns, host);
}

static bool is_revoked(const struct host_key *keys, size_t count, const char *key)
{
    for (size_t i = 0; i < count; i++)
        if (keys[i].revoked && strcmp(keys[i].key, key) == 0)
            return true;
    return false;
}

const char *known_hosts_select(struct arena *mem, const char *text, const char *host)
{
    char *lower = arena_text(mem, span_of(host)), *rest = arena_text(mem, span_of(text));
    for (char *c = lower; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    LIST(struct host_key) keys = { 0 };
    struct host_key key;
    for (char *line; (line = strsep(&rest, "\n"));)
        if (read_line(line, lower, &key))
            LIST_ADD(keys, key);
    const char *lines = "";
    for (const char *const *type = key_types; *type && !*lines; type++)
        for (size_t i = 0; i < keys.count; i++)
            if (strcmp(keys.items[i].type, *type) == 0 && !is_revoked(keys.items, keys.count, keys.items[i].key))
                lines = arena_printf(mem, "%s%s %s %s\n", lines, host, *type, keys.items[i].key);
    free(keys.items);
    return lines;
}
