#include "gen/handoff/send/known_hosts.h"
#include "tests/support/support.h"

/* What `ssh-keygen -H` makes of the name as400.example.org. */
#define HASHED "|1|LMm7DnATcJebnIuwn/TIUAm+S+s=|3orRmjQOJGfGnsTqwurCJ4g/OOI="

static const struct {
    const char *why, *file, *host, *expected;
} cases[] = {
    { "one name of several", "a,b ssh-rsa K1 a comment\r\n", "b", "b ssh-rsa K1\n" },
    { "names match in any case", "Host ssh-rsa K1", "hOST", "hOST ssh-rsa K1\n" },
    { "the best type alone", "a ssh-rsa K1\na ssh-ed25519 K2\na ssh-ed25519 K3\nb ssh-ed25519 K4\n", "a",
      "a ssh-ed25519 K2\na ssh-ed25519 K3\n" },
    { "a port is part of the name", "a ssh-rsa K1\n[a]:2222 ssh-rsa K2\n", "[a]:2222", "[a]:2222 ssh-rsa K2\n" },
    { "brackets are no pattern", "[ab]:2 ssh-rsa K1\n", "a:2", "" },
    { "patterns", "*.org,!b.org ssh-rsa K1\n", "a.org", "a.org ssh-rsa K1\n" },
    { "an exception", "*.org,!b.org ssh-rsa K1\n", "b.org", "" },
    { "a revoked key", "a ssh-rsa K1\n@revoked * ssh-rsa K1\n", "a", "" },
    { "an authority is no host key", "@cert-authority * ssh-rsa K1\n#a ssh-rsa K2\na\n|1|x ssh-rsa K3\n", "a", "" },
    { "a hashed name", HASHED " ssh-rsa K1\n", "AS400.example.org", "AS400.example.org ssh-rsa K1\n" },
    { "another's hashed name", HASHED " ssh-ed25519 K1\na ssh-rsa K2\n", "a", "a ssh-rsa K2\n" },
};

START_TEST(a_hosts_keys_are_picked_out)
{
    const char *found = known_hosts_select(test_arena(), cases[_i].file, cases[_i].host);
    ck_assert_msg(strcmp(found, cases[_i].expected) == 0, "%s: %s", cases[_i].why, found);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_hosts_keys_are_picked_out, 0, COUNT_OF(cases));
}
