/* Invented rows as CSV on standard output, fast enough to feed a pipe.
 *
 *   generate SHAPE ROWS [seed=N] [accents] [shuffled] [changed] [quoted]
 *
 * Every shape starts with a two-level key, `account` and `image`:
 *
 *   claims  24 columns of an insurance claim, about 215 bytes a row
 *   keys    the key alone
 *   narrow  3 columns
 *   sparse  80 short columns, mostly empty
 *   wide    300 columns
 *
 * A row depends only on the seed and its number, so `shuffled` gives the same rows in another order. `changed` alters
 * one row in a hundred: mostly its third column, and in a tenth of those its key. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PICK(w, choices) ((choices)[below(w, COUNT_OF(choices))])

enum { WORDS = 8192, DAYS = 8192, FLUSH_BYTES = 1 << 16, MOST_ROW_BYTES = 1 << 14 };

struct word {
    char text[31];
    uint8_t len;
};

struct writer {
    uint64_t seed, rows;
    bool accents, shuffled, changed, quoted;
    uint64_t random;
    char *at;
    struct word words[WORDS], days[DAYS];
    char bytes[FLUSH_BYTES + MOST_ROW_BYTES];
};

struct row {
    uint64_t account;
    unsigned image;
    bool updated;
};

static uint64_t scramble(uint64_t x)
{
    x = (x ^ x >> 31) * 0x9e3779b97f4a7c15U;
    x = (x ^ x >> 29) * 0xd6e8feb86659fd93U;
    return x ^ x >> 32;
}

static unsigned below(struct writer *w, uint64_t bound)
{
    return (unsigned)((scramble(++w->random) >> 32) * bound >> 32);
}

/* Small numbers come more often, as common names and small claims do. */
static unsigned skewed(struct writer *w, uint64_t bound)
{
    uint64_t u = below(w, 1 << 16);
    return (unsigned)((u * u * u >> 16) * bound >> 32);
}

static void text(struct writer *w, const char *s)
{
    while (*s)
        *w->at++ = *s++;
}

static void word(struct writer *w, const struct word *from)
{
    memcpy(w->at, from, sizeof *from);
    w->at += from->len;
}

static void digits(struct writer *w, uint64_t n, unsigned width)
{
    for (unsigned i = width; i--; n /= 10)
        w->at[i] = (char)('0' + n % 10);
    w->at += width;
}

static void number(struct writer *w, unsigned n)
{
    unsigned width = 1;
    for (unsigned rest = n / 10; rest; rest /= 10)
        width++;
    digits(w, n, width);
}

static void amount(struct writer *w, unsigned cents)
{
    number(w, cents / 100);
    text(w, ".");
    digits(w, cents % 100, 2);
}

static void name(struct writer *w, unsigned first, unsigned count)
{
    char *initial = w->at;
    word(w, &w->words[first + skewed(w, count)]);
    *initial -= 'a' - 'A';
}

/* Ends a field, and starts the next with `prefix`. */
static void field(struct writer *w, const char *prefix)
{
    text(w, w->quoted ? "\",\"" : ",");
    text(w, prefix);
}

static void holder(struct writer *w)
{
    static const char *const products[] = { "MOTOR", "MOTOR", "HOME", "LIFE", "PET" };
    field(w, "P"), digits(w, below(w, 1000000000), 9);
    field(w, ""), digits(w, 1 + below(w, 140), 3);
    field(w, PICK(w, products));
    field(w, ""), name(w, 0, 900);
    field(w, ""), name(w, 1000, 6000);
    field(w, w->quoted ? "" : "\""), name(w, 0, WORDS);
    text(w, " Road, "), number(w, 1 + below(w, 250)), text(w, w->quoted ? "" : "\"");
    field(w, ""), digits(w, 1000 + below(w, 9000), 4), text(w, "-"), digits(w, below(w, 1000), 3);
    field(w, ""), name(w, 7000, 350);
    field(w, "9"), digits(w, below(w, 70000000), 8);
    field(w, "");
    for (unsigned i = 0; i < 8; i++)
        *w->at++ = (char)(i % 3 == 2 ? '-' : i / 3 == 1 ? 'A' + below(w, 26) : '0' + below(w, 10));
}

static void claims(struct writer *w, struct row row)
{
    static const char *const states[] = { "OPEN", "SETTLED", "SETTLED", "REFUSED" };
    static const char *const channels[] = { "A", "B", "T", "W" };
    field(w, row.updated ? "WITHDRAWN" : states[below(w, COUNT_OF(states))]);
    w->random += row.updated;

    uint64_t own = w->random;
    w->random = scramble(w->seed ^ row.account);
    holder(w);
    w->random = own;

    unsigned day = below(w, DAYS - 500), paid = skewed(w, 4000000);
    field(w, ""), word(w, &w->days[day]);
    field(w, ""), word(w, &w->days[day + below(w, 12)]);
    field(w, "");
    if (below(w, 10) < 7)
        word(w, &w->days[day + below(w, 500)]);
    field(w, ""), amount(w, skewed(w, 6000000));
    field(w, paid && below(w, 25) == 0 ? "-" : ""), amount(w, paid);
    field(w, ""), amount(w, below(w, 5) * 12500);
    field(w, ""), number(w, below(w, 5) * 25);
    field(w, "AG"), digits(w, below(w, 3000), 5);
    field(w, PICK(w, channels));
    field(w, "C"), digits(w, skewed(w, 70), 2);
    field(w, "");
    for (unsigned left = below(w, 10) < 6 ? 2 + below(w, 7) : 0; left; left--)
        word(w, &w->words[4000 + skewed(w, 1800)]), text(w, left > 1 ? " " : "");
}

/* `count` columns of codes, numbers and words, each filled `percent` of the time. */
static void numbered(struct writer *w, struct row row, unsigned count, unsigned percent)
{
    for (unsigned i = 0; i < count; i++) {
        field(w, i == 0 && row.updated ? "new" : "");
        if (below(w, 100) >= percent)
            continue;
        if (i % 3 == 0)
            number(w, skewed(w, percent < 50 ? 1000 : 1000000));
        else if (i % 3 == 1 && percent >= 50)
            name(w, 0, WORDS);
        else
            *w->at++ = (char)('A' + below(w, 6));
    }
}

static const struct shape {
    const char *name, *header;
    unsigned numbered, percent;
} shapes[] = {
    { "claims",
      ",status,policy,branch,product,first_name,last_name,street,zip,city,phone,plate,opened,reported,closed,reserve,"
      "paid,excess,fault_pct,agent,channel,cause,notes",
      0, 0 },
    { "keys", "", 0, 0 },
    { "narrow", "", 1, 100 },
    { "sparse", "", 78, 15 },
    { "wide", "", 298, 85 },
};

/* A one-to-one map of 0 .. rows - 1 onto itself: mix within the next power of two until the result is in range. */
static uint64_t shuffle(const struct writer *w, uint64_t n)
{
    unsigned bits = 64 - (unsigned)__builtin_clzll(w->rows);
    do {
        for (unsigned round = 0; round < 3; round++) {
            n = (n * 0x9e3779b97f4a7c15U + w->seed) & (UINT64_MAX >> (64 - bits));
            n ^= n >> (bits / 2 + 1);
        }
    } while (n >= w->rows);
    return n;
}

/* Accounts come in pairs that share four rows, so each has one to three images. */
static struct row place_row(const struct writer *w, uint64_t n)
{
    unsigned first_has = 1 + (unsigned)(scramble(w->seed + n / 4) % 3), within = (unsigned)(n % 4);
    bool second = within >= first_has;
    uint64_t account = n / 4 * 2 + second;
    struct row row = { account * 5 + scramble(account) % 5, 1 + within - (second ? first_has : 0), false };
    if (w->changed && n % 100 == scramble(n / 100) % 100) {
        row.updated = n / 100 % 10 != 9;
        row.image += row.updated ? 0 : 9000;
    }
    return row;
}

static void invent_words(struct writer *w)
{
    static const char *const plain[] = { "a", "e", "i", "o", "u", "a", "e", "an", "or", "el" };
    static const char *const accented[] = { "a", "e", "i", "o", "u", "á", "é", "ão", "ü", "el" };
    static const char consonants[] = "bcdfghklmnprstv";
    w->random = w->seed;
    for (struct word *made = w->words; made < w->words + WORDS; made++) {
        w->at = made->text;
        for (unsigned left = 2 + below(w, 3); left; left--) {
            *w->at++ = consonants[below(w, sizeof consonants - 1)];
            text(w, w->accents ? PICK(w, accented) : PICK(w, plain));
        }
        made->len = (uint8_t)(w->at - made->text);
    }
    for (unsigned day = 0; day < DAYS; day++) {
        time_t second = (time_t)(12000 + day) * 86400;
        w->days[day].len = (uint8_t)strftime(w->days[day].text, sizeof w->days[day].text, "%F", gmtime(&second));
    }
}

static bool write_rows(struct writer *w, const struct shape *shape)
{
    printf("account,image%s", shape->header);
    for (unsigned i = 0; i < shape->numbered; i++)
        printf(",c%u", i + 3);
    printf("\n");
    w->at = w->bytes;
    for (uint64_t i = 0; i < w->rows; i++) {
        uint64_t n = w->shuffled ? shuffle(w, i) : i;
        struct row row = place_row(w, n);
        w->random = scramble(~w->seed + n);
        text(w, w->quoted ? "\"ACC" : "ACC"), digits(w, row.account, 9);
        field(w, "IMG"), digits(w, row.image, 4);
        if (*shape->header)
            claims(w, row);
        numbered(w, row, shape->numbered, shape->percent);
        text(w, w->quoted ? "\"\n" : "\n");
        if (w->at - w->bytes >= FLUSH_BYTES || i + 1 == w->rows) {
            if (fwrite(w->bytes, (size_t)(w->at - w->bytes), 1, stdout) != 1)
                return false;
            w->at = w->bytes;
        }
    }
    return fflush(stdout) == 0;
}

static bool read_option(struct writer *w, const char *option)
{
    static const char *const names[] = { "accents", "shuffled", "changed", "quoted" };
    bool *flags[] = { &w->accents, &w->shuffled, &w->changed, &w->quoted };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(option, names[i]) == 0)
            return *flags[i] = true;
    if (strncmp(option, "seed=", 5) != 0)
        return false;
    w->seed = scramble(strtoull(option + 5, NULL, 10));
    return true;
}

int main(int argc, char **argv)
{
    static struct writer w;
    const struct shape *shape = NULL;
    for (size_t i = 0; argc > 2 && i < COUNT_OF(shapes); i++)
        if (strcmp(argv[1], shapes[i].name) == 0)
            shape = &shapes[i];
    for (int i = 3; i < argc; i++)
        if (!read_option(&w, argv[i]))
            shape = NULL;
    char *end = NULL;
    w.rows = shape ? strtoull(argv[2], &end, 10) : 0;
    if (!shape || *end || w.rows > 400000000) { /* beyond that, accounts outgrow their nine digits */
        fputs("usage: generate claims|keys|narrow|sparse|wide ROWS [seed=N] [accents] [shuffled] [changed] [quoted]\n"
              "ROWS is 400000000 at most\n",
              stderr);
        return 2;
    }
    invent_words(&w);
    if (write_rows(&w, shape))
        return 0;
    perror("generate");
    return 1;
}
