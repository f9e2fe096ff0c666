/* A COBOL program, compiled by GnuCOBOL with the generated copybook, reads `mainframe` files and gets their totals. */
#include "tests/support/project.h"

#include <inttypes.h>

static const char job[] = "layout: mainframe\n"
                          "compression: none\n"
                          "max_deletes: 100%\n"
                          "entities:\n"
                          "  - name: CLAIM\n"
                          "    source: claims.csv\n"
                          "    key: [{from: account}, {from: image}]\n"
                          "    total: PAID\n"
                          "    columns:\n"
                          "      - {name: \"Holder's name. (1)\", from: name, size: 20}\n"
                          "      - {name: DATE, from: opened, type: date}\n"
                          "      - {name: PAID, type: decimal, scale: 2, size: 10}\n"
                          "      - {name: COUNT, from: image, type: integer}\n";

/* The files are EBCDIC and this machine is not, so letters are compared as bytes. */
static const char program[] = "       IDENTIFICATION DIVISION.\n"
                              "       PROGRAM-ID. TOTALS.\n"
                              "       ENVIRONMENT DIVISION.\n"
                              "       INPUT-OUTPUT SECTION.\n"
                              "       FILE-CONTROL.\n"
                              "           SELECT FEED ASSIGN TO 'feed.dat' ORGANIZATION SEQUENTIAL.\n"
                              "       DATA DIVISION.\n"
                              "       FILE SECTION.\n"
                              "       FD  FEED RECORDING MODE F.\n"
                              "       COPY 'CLAIM.cpy'.\n"
                              "       WORKING-STORAGE SECTION.\n"
                              "       77  SEEN     PIC 9(9) VALUE 0.\n"
                              "       77  BLANKS   PIC 9(9) VALUE 0.\n"
                              "       77  KEYS     PIC 9(9) VALUE 0.\n"
                              "       77  LOWEST   PIC 9(9) VALUE 999999999.\n"
                              "       77  HIGHEST  PIC 9(9) VALUE 0.\n"
                              "       77  IMAGES   PIC 9(9) VALUE 0.\n"
                              "       77  PAID     PIC S9(15)V99 VALUE 0.\n"
                              "       77  SHOWN    PIC -(15)9.99.\n"
                              "       PROCEDURE DIVISION.\n"
                              "           OPEN INPUT FEED. READ FEED.\n"
                              "           IF RECORD-TYPE NOT = X'C8' STOP RUN RETURNING 1.\n"
                              "           READ FEED.\n"
                              "           PERFORM UNTIL RECORD-TYPE = X'E3'\n"
                              "               ADD 1 TO SEEN ADD KEY-1 TO KEYS\n"
                              "               COMPUTE LOWEST = FUNCTION MIN(LOWEST KEY-1)\n"
                              "               COMPUTE HIGHEST = FUNCTION MAX(HIGHEST KEY-1)\n"
                              "               IF C-PAID-3 NOT NUMERIC STOP RUN RETURNING 2 END-IF\n"
                              "               IF N-PAID-3 = X'E8' ADD 1 TO BLANKS END-IF\n"
                              "               ADD C-PAID-3 TO PAID ADD C-COUNT-4 TO IMAGES\n"
                              "               READ FEED\n"
                              "           END-PERFORM.\n"
                              "           IF SEEN NOT = RECORD-COUNT OR KEYS NOT = KEY-SUM\n"
                              "               OR LOWEST NOT = KEY-MIN OR HIGHEST NOT = KEY-MAX\n"
                              "               OR PAID * 100 NOT = HASH-TOTAL STOP RUN RETURNING 3.\n"
                              "           MOVE PAID TO SHOWN.\n"
                              "           DISPLAY SEEN ' ' BLANKS ' ' IMAGES ' ' FUNCTION TRIM(SHOWN).\n"
                              "           READ FEED AT END CONTINUE NOT AT END STOP RUN RETURNING 4.\n"
                              "           CLOSE FEED.\n"
                              "           STOP RUN.\n";

static const char *totals_of(const char *folder, const char *file)
{
    shell_expect(0, "cp out/%s/CLAIM.cpy . && cp out/%s/%s feed.dat && cobc -x -std=ibm totals.cob", folder, folder,
                 file);
    return shell_expect(0, "./totals").out;
}

START_TEST(cobol_gets_the_same_totals)
{
    enum { ROWS = 3000 };
    struct rng rng = { 11 };
    struct buffer csv = { 0 };
    int64_t total = 0;
    unsigned blanks = 0;
    buffer_add_text(&csv, "account,image,name,opened,paid\n");
    for (unsigned row = 0; row < ROWS; row++) {
        unsigned cents = rng_below(&rng, 2000000000), kind = rng_below(&rng, 10);
        buffer_printf(&csv, "A%u,%u,Conceição,2024-02-29,", row / 3, row % 3 + 1);
        if (kind)
            buffer_printf(&csv, "%s%u.%02u", kind > 3 ? "-" : "", cents / 100, cents % 100);
        buffer_add_byte(&csv, '\n');
        total += kind > 3 ? -(int64_t)cents : kind ? cents : 0;
        blanks += !kind;
    }
    write_text("claims.csv", buffer_text(&csv));
    buffer_free(&csv);
    write_text("job.yaml", job);
    write_text("totals.cob", program);
    run_job("");
    const char *got = totals_of("G000001", "CLAIM.001.dat");
    const char *wanted = arena_printf(test_arena(), "%09u %09u %09u -%" PRId64 ".%02" PRId64 "\n", ROWS, blanks,
                                      2 * ROWS, -total / 100, -total % 100);
    ck_assert_str_eq(got, wanted);

    write_text("claims.csv", "account,image,name,opened,paid\nA0,1,,,-0.05\nB,1,,,7\n");
    run_job("--incremental");
    got = totals_of("G000002", "CLAIM.001.dat");
    ck_assert_str_eq(got, "000000002 000000000 000000002 6.95\n");
    got = totals_of("G000002", "CLAIM.001.delete.dat");
    ck_assert_str_eq(got, "000002999 000002999 000000000 0.00\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_set_timeout(tests, 60);
    tcase_add_test(tests, cobol_gets_the_same_totals);
}
