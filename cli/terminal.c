#include "cli/terminal.h"

#include "base/figures.h"
#include "base/files.h"
#include "base/machine.h"

#include <ctype.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <utf8proc.h>

enum { DEFAULT_WIDTH = 100, BAR_WIDTH = 20 };
static const double SECONDS_BETWEEN_DRAWS = 0.1;

/* The length of the character at `text`, or 0 if it must not be printed. */
static size_t printable(const char *text, int32_t *code)
{
    utf8proc_ssize_t len = utf8proc_iterate((const uint8_t *)text, (utf8proc_ssize_t)strnlen(text, 4), code);
    return len > 0 && utf8proc_category(*code) != UTF8PROC_CATEGORY_CC ? (size_t)len : 0;
}

/* Prints, if `to` is not NULL, as much as fits in `most` columns, and returns the columns taken. */
static size_t print_within(FILE *to, const char *text, size_t most)
{
    size_t width = 0;
    while (*text) {
        int32_t code;
        size_t len = printable(text, &code), needed = len ? (size_t)utf8proc_charwidth(code) : strlen("\\xFF");
        if (needed > most - width)
            break;
        if (to && len)
            fwrite(text, 1, len, to);
        else if (to)
            fprintf(to, "\\x%02X", (unsigned char)*text);
        width += needed;
        text += MAX(len, 1);
    }
    return width;
}

void print_safely(FILE *to, const char *text)
{
    print_within(to, text, SIZE_MAX);
}

void print_line(FILE *to, const char *format, ...)
{
    struct arena mem = { 0 };
    va_list args;
    va_start(args, format);
    print_safely(to, arena_vprintf(&mem, format, args));
    va_end(args);
    fputc('\n', to);
    arena_free(&mem);
}

void print_error(const struct error *err)
{
    bool colour = wants_colour(stderr);
    fflush(stdout);
    fputs(colour ? "\033[31m" : "", stderr);
    print_safely(stderr, err->message);
    fputs(colour ? "\033[0m\n" : "\n", stderr);
    if (err->remedy[0])
        print_line(stderr, "hint: %s", err->remedy);
}

void print_json(json_t *object)
{
    json_dumpf(object, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
    putchar('\n');
    json_decref(object);
}

void print_objects(struct arena *mem, json_t *objects)
{
    struct table table = { .mem = mem };
    json_t *first = json_array_get(objects, 0);
    for (void *member = json_object_iter(first); member; member = json_object_iter_next(first, member))
        table_add(&table, "%s", json_object_iter_key(member));
    table_end_row(&table);
    for (size_t i = 0; i < json_array_size(objects); i++) {
        for (size_t column = 0; column < table.columns; column++) {
            json_t *value = json_object_get(json_array_get(objects, i), table.cells.items[column]);
            if (json_is_integer(value))
                table_add_count(&table, (uint64_t)json_integer_value(value));
            else
                table_add(&table, "%s", json_is_string(value) ? json_string_value(value) : "");
        }
    }
    table_print(&table, stdout);
}

bool print_data(struct buffer *lines, struct error *err)
{
    struct span bytes = { buffer_text(lines), lines->len };
    lines->len = 0;
    if (!isatty(STDOUT_FILENO))
        return fd_write(STDOUT_FILENO, bytes, "standard output", err);
    for (char *rest = lines->data; rest && *rest;)
        print_line(stdout, "%s", strsep(&rest, "\n"));
    return true;
}

bool is_terminal(FILE *to)
{
    const char *term = getenv("TERM");
    return isatty(fileno(to)) && !(term && strcmp(term, "dumb") == 0);
}

bool wants_colour(FILE *to)
{
    const char *no_colour = getenv("NO_COLOR");
    return is_terminal(to) && !(no_colour && *no_colour);
}

unsigned terminal_width(FILE *to)
{
    struct winsize size;
    return ioctl(fileno(to), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : DEFAULT_WIDTH;
}

void table_add(struct table *t, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    LIST_ADD(t->cells, arena_vprintf(t->mem, format, args));
    va_end(args);
}

void table_add_count(struct table *t, uint64_t count)
{
    table_add(t, "%s", figure_count(count).text);
}

void table_add_headings(struct table *t, const char *const *headings)
{
    for (; *headings; headings++)
        table_add(t, "%s", *headings);
    table_end_row(t);
}

void table_end_row(struct table *t)
{
    if (!t->columns)
        t->columns = t->cells.count;
    while (t->columns && t->cells.count % t->columns)
        table_add(t, "%s", "");
}

struct column_style {
    size_t width;
    bool figures;
};

static struct column_style measure_column(const struct table *t, size_t column)
{
    struct column_style style = { .figures = column > 0 };
    for (size_t i = column; i < t->cells.count; i += t->columns) {
        const char *cell = t->cells.items[i];
        size_t width = print_within(NULL, cell, SIZE_MAX);
        style.width = MAX(style.width, width);
        style.figures &= i == column || !*cell || *cell == '-' || isdigit((unsigned char)*cell);
    }
    return style;
}

void table_print(struct table *t, FILE *to)
{
    struct column_style *styles = ARENA_NEW(t->mem, struct column_style, t->columns);
    for (size_t column = 0; column < t->columns; column++)
        styles[column] = measure_column(t, column);
    size_t owed = 0; /* spaces are printed only before text, so that no line ends in them */
    for (size_t i = 0; t->columns && i < t->cells.count; i++) {
        const char *cell = t->cells.items[i];
        struct column_style style = styles[i % t->columns];
        size_t spare = style.width - print_within(NULL, cell, SIZE_MAX);
        owed += style.figures ? spare : 0;
        if (*cell) {
            fprintf(to, "%*s", (int)owed, "");
            print_safely(to, cell);
            owed = 0;
        }
        owed += 2 + (style.figures ? 0 : spare);
        if ((i + 1) % t->columns == 0) {
            fputc('\n', to);
            owed = 0;
        }
    }
    free(t->cells.items);
    *t = (struct table){ .mem = t->mem };
}

static size_t draw_gauge(double done)
{
    int filled = (int)(MIN(done, 1) * BAR_WIDTH);
    bool colour = wants_colour(stderr);
    fprintf(stderr, "[%s%.*s%s%*s] ", colour ? "\033[32m" : "", filled, "####################", colour ? "\033[0m" : "",
            BAR_WIDTH - filled, "");
    return BAR_WIDTH + 3;
}

void progress_draw(struct progress_bar *bar, const char *label, double done, const char *format, ...)
{
    double now = clock_seconds();
    if (now - bar->drawn_at < SECONDS_BETWEEN_DRAWS || !is_terminal(stderr))
        return;
    *bar = (struct progress_bar){ now, true };
    struct arena mem = { 0 };
    va_list args;
    va_start(args, format);
    const char *figures = arena_vprintf(&mem, format, args);
    va_end(args);
    size_t room = terminal_width(stderr) - 1;
    fputc('\r', stderr);
    room -= print_within(stderr, arena_printf(&mem, "%s ", label), room);
    if (done >= 0 && room > strlen(figures) + BAR_WIDTH + 3)
        room -= draw_gauge(done);
    print_within(stderr, figures, room);
    fputs("\033[K", stderr);
    arena_free(&mem);
}

void progress_clear(struct progress_bar *bar)
{
    if (bar->visible)
        fputs("\r\033[K", stderr);
    bar->visible = false;
}
