/* Files that a real COBOL program wrote, compiled by GnuCOBOL with IBM's rules, read back by its own copybook. */
#include "tests/support/sources.h"

static const char copybook[] = "000100 01  POLICY.\n"
                               "000200     05  KIND         PIC X.\n"
                               "000300         88  IS-MOTOR VALUE 'M'.\n"
                               "000400     05  DETAILS.\n"
                               "000500         10  HOLDER   PIC X(6).\n"
                               "000600     05  MOTOR REDEFINES DETAILS.\n"
                               "000700         10  SEATS    PIC 99.\n"
                               "000800         10  WORTH    PIC S9(5)V99 COMP-3.\n"
                               "000900     05  COUNTER      PIC S9(8) COMP SYNC.\n"
                               "001000     05  ZONED        PIC S999V9.\n"
                               "001100     05  FRONT        PIC S99 SIGN LEADING.\n"
                               "001200     05  APART        PIC S99 SIGN TRAILING SEPARATE.\n"
                               "001300     05  EVEN         PIC S9(4) COMP-3.\n"
                               "001400     05  HUGE         PIC S9(21)V9(10) COMP-3.\n"
                               "001500     05  THOUSANDS    PIC S99PPP.\n"
                               "001600     05  TINY         PIC SVPP99.\n"
                               "001700     05  WIDE         PIC S9(16)V99 BINARY.\n"
                               "001800     05  HOME-ORDER   PIC S9(4) COMP-5.\n"
                               "001900     05  RATE         COMP-2.\n"
                               "002000     05  PRINTED      PIC $$,$$9.99CR.\n"
                               "002100     05  TERMS        PIC 9.\n"
                               "002200     05  TERM         PIC S999 COMP-3\n"
                               "002300                      OCCURS 0 TO 3 DEPENDING ON TERMS.\n";

static const char program[] = "       IDENTIFICATION DIVISION.\n"
                              "       PROGRAM-ID. EXTRACT.\n"
                              "       ENVIRONMENT DIVISION.\n"
                              "       INPUT-OUTPUT SECTION.\n"
                              "       FILE-CONTROL.\n"
                              "           SELECT BOOK ASSIGN TO 'book.dat' ORGANIZATION SEQUENTIAL.\n"
                              "       DATA DIVISION.\n"
                              "       FILE SECTION.\n"
                              "       FD  BOOK.\n"
                              "       COPY 'policy.cpy'.\n"
                              "       PROCEDURE DIVISION.\n"
                              "           OPEN OUTPUT BOOK.\n"
                              "           MOVE 'M' TO KIND. MOVE 5 TO SEATS. MOVE -12345.67 TO WORTH.\n"
                              "           MOVE -100 TO COUNTER. MOVE -12.5 TO ZONED.\n"
                              "           MOVE -30 TO FRONT. MOVE -7 TO APART. MOVE -4321 TO EVEN.\n"
                              "           MOVE -123456789012345678901.0123456789 TO HUGE.\n"
                              "           MOVE -25000 TO THOUSANDS. MOVE -0.0089 TO TINY.\n"
                              "           MOVE -9999999999999999.99 TO WIDE. MOVE -2 TO HOME-ORDER.\n"
                              "           MOVE -0.125 TO RATE. MOVE -1234.5 TO PRINTED.\n"
                              "           MOVE 1 TO TERMS. MOVE -12 TO TERM(1).\n"
                              "           WRITE POLICY.\n"
                              "           MOVE 'P' TO KIND. MOVE 'Ana' TO HOLDER.\n"
                              "           MOVE 0 TO COUNTER ZONED FRONT APART EVEN HUGE THOUSANDS\n"
                              "               TINY WIDE HOME-ORDER RATE PRINTED.\n"
                              "           MOVE 3 TO TERMS. MOVE 999 TO TERM(1) TERM(2) TERM(3).\n"
                              "           WRITE POLICY.\n"
                              "           CLOSE BOOK.\n"
                              "           STOP RUN.\n";
static const char rows[] =
    "KIND|HOLDER|SEATS|WORTH|COUNTER|ZONED|FRONT|APART|EVEN|HUGE|THOUSANDS|TINY|WIDE|HOME-ORDER|RATE|PRINTED|TERMS|"
    "TERM(1)|TERM(2)|TERM(3)"
    "/M|~|5|-12345.67|-100|-12.5|-30|-7|-4321|-123456789012345678901.0123456789|-25000|-0.0089|-9999999999999999.99|-2|"
    "-0.125|-1234.50|1|-12|~|~"
    "/P|Ana|~|~|0|0.0|0|0|0|0.0000000000|0|0.0000|0.00|0|0.000|0.00|3|999|999|999";

/* Negative digits are written as p to y, or as } and J to R. */
static const char *const signs[] = { "ASCII", "EBCDIC" };

START_TEST(what_cobol_writes_reads_back)
{
    write_text("policy.cpy", copybook);
    write_text("extract.cob", program);
    shell_expect(0, "cobc -x -std=ibm -fsign=%s extract.cob && ./extract", signs[_i]);
    const char *spec = arena_printf(test_arena(),
                                    "{path: book.dat, copybook: policy.cpy, encoding: ASCII, float_scale: 3, "
                                    "record_format: variable-exclusive, byte_order: %s, "
                                    "record_types: {by: KIND, types: {MOTOR: M, DETAILS: P}}}",
                                    __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "little" : "big");
    assert_reads((struct reading){ .spec = spec }, rows, signs[_i]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, what_cobol_writes_reads_back, 0, COUNT_OF(signs));
}
