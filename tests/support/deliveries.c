#include "tests/support/deliveries.h"

#include <inttypes.h>
#include <unistd.h>

void isolate_home(void)
{
    char *here = get_current_dir_name();
    setenv("HOME", here, 1);
    free(here);
    setenv("no_proxy", "*", 1);
    for (const char *const *name = NAMES("SSH_AUTH_SOCK", "GNUPGHOME", "NETRC", "LOADSMITH_SEND_PASSWORD"); *name;
         name++)
        unsetenv(*name);
}

void write_delivery_job(unsigned rows, const char *settings)
{
    struct rng rng = { 1 };
    struct buffer csv = { 0 };
    buffer_add_text(&csv, "id,note\n,no key\n");
    for (unsigned row = 0; row < rows; row++) {
        buffer_printf(&csv, "%u,", row);
        for (int i = 0; i < 12; i++)
            buffer_printf(&csv, "%016" PRIx64, rng_next(&rng));
        buffer_add_byte(&csv, '\n');
    }
    write_bytes("claims.csv", buffer_span(&csv));
    buffer_free(&csv);
    write_text("job.yaml", arena_printf(test_arena(),
                                        "%s%s\npartitions: 3\nmax_rejects: 1\nentities:\n"
                                        "  - {name: CLAIM, source: claims.csv, key: [{from: id}]}\n",
                                        strstr(settings, "layout:") ? "" : "layout: gis-style\n", settings));
}

void make_gpg_key(void)
{
    shell_expect(0, "mkdir -m 700 keyring && export GNUPGHOME=$PWD/keyring && trap 'gpgconf --kill gpg-agent' EXIT &&"
                    " gpg --batch --passphrase '' --quick-generate-key target@example.org future-default &&"
                    " gpg --armor --export >target.asc");
}

void decrypt_folder(const char *folder)
{
    shell_expect(0,
                 "cp -r '%s' decrypted && export GNUPGHOME=$PWD/keyring && trap 'gpgconf --kill gpg-agent' EXIT &&"
                 " gpg --batch --decrypt-files decrypted/*.gpg && rm decrypted/*.gpg",
                 folder);
}

void assert_delivered(const char *folder)
{
    shell_expect(0, "cd '%s' && sha256sum -c SHA256SUMS && loadsmith verify .", folder);
    ck_assert_str_eq(shell_expect(0, "LC_ALL=C ls -A '%s'", folder).out,
                     shell_expect(0, "{ cut -c67- '%s/SHA256SUMS'; echo SHA256SUMS; } | LC_ALL=C sort", folder).out);
}

void assert_undelivered(const char *folder)
{
    ck_assert_str_eq(shell("ls -A '%s' | grep -v '[.]part$'", folder).out, "");
    ck_assert_ptr_null(strstr(shell("loadsmith status job.yaml").out, "sent"));
}

uint64_t sent_figure(const char *json, const char *key)
{
    json_t *root = json_loads(json, 0, NULL);
    json_t *figure = json_object_get(json_array_get(json_object_get(root, "sent"), 0), key);
    ck_assert_msg(json_is_integer(figure), "no %s in %s", key, json);
    uint64_t number = (uint64_t)json_integer_value(figure);
    json_decref(root);
    return number;
}

struct outcome during_send(const char *command, const char *folder, const char *action)
{
    return shell("%s --max-rate 2000 & for try in $(seq 3000); do"
                 " [ -n \"$(find '%s' -name '*.part' -size +200k 2>/dev/null)\" ] && break; sleep 0.01; done;"
                 " %s; wait $!",
                 command, folder, action);
}
