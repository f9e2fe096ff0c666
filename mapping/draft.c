#include "mapping/draft.h"

#include "base/figures.h"
#include "mapping/draft_survey.h"

#include <ctype.h>
#include <inttypes.h>
#include <utf8proc.h>

enum { LONGEST_ENTITY = 60, LONGEST_KEY = 100 };

struct drafter {
    struct arena mem; /* lasts for one entity */
    struct buffer *out;
    size_t checks;
    struct type_readers readers;
    LIST(const char *) options; /* the source's, as lines of YAML */
    struct survey survey;
    struct error *err;
};

/* Spells out all that YAML refuses or takes for a line end. In `quotes`, it keeps the text from being a setting too. */
static const char *escaped(struct arena *mem, const char *text, bool quotes)
{
    struct buffer out = { 0 };
    for (utf8proc_ssize_t len; *text; text += MAX(len, 1)) {
        utf8proc_int32_t code;
        len = utf8proc_iterate((const utf8proc_uint8_t *)text, -1, &code);
        if (quotes && (code == '"' || code == '\\' || (code == '$' && text[1] == '{')))
            buffer_add_byte(&out, code == '$' ? '$' : '\\');
        if (len < 0)
            buffer_printf(&out, "\\x%02X", (unsigned char)*text);
        else if (code < ' ' || (code >= 0x7f && code <= 0xa0) || code == 0x2028 || code == 0x2029 || code == 0xfeff ||
                 code == 0xfffe || code == 0xffff)
            buffer_printf(&out, "\\u%04X", (unsigned)code);
        else
            buffer_add(&out, (struct span){ text, (size_t)len });
    }
    const char *kept = arena_printf(mem, quotes ? "\"%s\"" : "%s", buffer_text(&out));
    buffer_free(&out);
    return kept;
}

/* In quotes, unless every reader of YAML takes it for text as it is. */
static const char *scalar(struct arena *mem, const char *text)
{
    bool plain = (isalpha((unsigned char)*text) || *text == '_' || *text == '/') &&
                 names_find(NAMES("true", "false", "yes", "no", "on", "off", "null", "y", "n"), text) < 0;
    for (const char *c = text; plain && *c; c++)
        plain = isalnum((unsigned char)*c) || strchr("_-./", *c);
    return plain ? text : escaped(mem, text, true);
}

static void add_check(struct drafter *d, const char *indent, const char *format, ...) PRINTF_LIKE(3, 4);
static void add_check(struct drafter *d, const char *indent, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buffer_printf(d->out, "%s# CHECK: %s\n", indent, escaped(&d->mem, arena_vprintf(&d->mem, format, args), false));
    va_end(args);
    d->checks++;
}

static void add_option(struct drafter *d, const char *key, const char *value, const char *doubt)
{
    if (!value)
        return;
    LIST_ADD(d->options, arena_printf(&d->mem, "%s: %s%s%s", key, scalar(&d->mem, value), doubt ? "  # CHECK: " : "",
                                      doubt ? doubt : ""));
    d->checks += doubt != NULL;
}

/* The lines are in no file yet, so an error should name none. */
static void forget_places(struct node *n)
{
    n->at = NOWHERE;
    for (size_t i = 0; i < n->count; i++)
        forget_places(&n->items[i]);
}

/* The source is read through the very lines that the job will have. */
static const struct node *parse_options(struct drafter *d)
{
    struct buffer text = { 0 };
    for (size_t i = 0; i < d->options.count; i++)
        buffer_printf(&text, "%s\n", d->options.items[i]);
    struct node *spec = node_parse(&d->mem, buffer_span(&text), "the source's options", d->err);
    buffer_free(&text);
    if (spec)
        forget_places(spec);
    return spec && node_substitute(&d->mem, spec, NAMES(NULL), d->err) ? spec : NULL;
}

static bool take_survey(struct drafter *d)
{
    const struct node *spec = parse_options(d);
    d->survey = (struct survey){ 0 };
    d->readers.skips_null_words = !node_get(spec, "nulls") && !node_get(spec, "copybook");
    return spec && survey_take(&d->mem, spec, &d->readers, &d->survey, d->err);
}

/* Takes the first framing under which the whole file reads. Those that cannot fit by chance come first. */
static bool survey_records(struct drafter *d)
{
    const char *const *formats = NAMES("blocked", "variable", "variable-exclusive", "variable-little-endian", "fixed");
    for (; *formats; formats++, d->options.count--) {
        add_option(d, "record_format", *formats, NULL);
        if (take_survey(d))
            return true;
    }
    /* The default's error says what else would fit. */
    struct error as_fixed = *d->err;
    add_option(d, "record_format", "lines", NULL);
    if (take_survey(d) && 2 * d->survey.rejected <= d->survey.rows)
        return true;
    *d->err = as_fixed;
    return false;
}

/* A word for NULL that lies among numbers or dates is no text. */
static const char *null_word_of(const struct survey *s)
{
    int notation = evidence_notation(s->columns, s->facts.schema.count);
    for (size_t i = 0; i < s->facts.schema.count; i++)
        if (s->columns[i].null_word && evidence_verdict(&s->columns[i], "", notation).type != TYPE_TEXT)
            return s->columns[i].null_word;
    return s->null_in_doubt ? "NULL" : NULL;
}

static bool survey_source(struct drafter *d, const struct draft_source *source)
{
    add_option(d, "path", source->path, NULL);
    add_option(d, "copybook", source->copybook, NULL);
    add_option(d, "encoding", source->encoding, NULL);
    for (const char *const *line = source->options; *line; line++)
        LIST_ADD(d->options, *line);
    const struct node *spec = parse_options(d);
    if (!spec)
        return false;
    if (source->copybook && !node_get(spec, "record_format"))
        return survey_records(d);
    if (!take_survey(d)) {
        if (!d->survey.facts.schema.count || d->survey.rows || d->err->blame != BLAME_DATA ||
            node_get(spec, "allow_empty"))
            return false;
        LIST_ADD(d->options, "allow_empty: true");
        return take_survey(d);
    }
    const char *null_word = null_word_of(&d->survey);
    add_option(d, "nulls", null_word, "remove this if some text is that word itself");
    return !null_word || take_survey(d);
}

/* The job's own notation, where it states one, or else the one that the values show. */
static int settle_notation(struct drafter *d)
{
    const struct survey *s = &d->survey;
    if (node_get(s->spec, "copybook"))
        return 0;
    if (node_get(s->spec, "decimal") || node_get(s->spec, "thousands")) {
        for (int i = DRAFT_NOTATIONS - 1; i >= 0; i--)
            if (draft_notations[i].decimal == s->facts.notation.decimal &&
                strcmp(draft_notations[i].thousands, s->facts.notation.thousands) == 0)
                return i;
        return s->facts.notation.decimal == ',';
    }
    int found = evidence_notation(s->columns, s->facts.schema.count);
    if (found > 0) {
        add_option(d, "decimal", draft_notations[found].decimal == ',' ? "," : NULL, NULL);
        add_option(d, "thousands", draft_notations[found].thousands[0] ? draft_notations[found].thousands : NULL, NULL);
    }
    return found;
}

static void write_source(struct drafter *d)
{
    const struct survey *s = &d->survey;
    buffer_printf(d->out, "    # %s row%s%s%s\n    source:\n", figure_count(s->rows).text, s->rows == 1 ? "" : "s",
                  s->facts.form ? "; " : "", s->facts.form ? escaped(&d->mem, s->facts.form, false) : "");
    for (size_t i = 0; i < d->options.count; i++)
        buffer_printf(d->out, "      %s\n", d->options.items[i]);
    if (s->facts.title_line)
        add_check(d, "    ", "all from line %" PRIu64 " to the header is taken for a title", s->facts.title_line);
    for (size_t i = 0; i < s->facts.schema.count && !node_get(s->spec, "copybook"); i++) {
        if (isdigit((unsigned char)s->facts.schema.columns[i].name[0])) {
            add_check(d, "    ",
                      "`%s` looks like a value; if the file has no header, draft it with --with 'header: false'",
                      s->facts.schema.columns[i].name);
            break;
        }
    }
    if (!s->rejected)
        return;
    add_check(d, "    ", "%s row%s will be rejected, which fails a run unless `max_rejects` allows it. The first:",
              figure_count(s->rejected).text, s->rejected == 1 ? "" : "s");
    buffer_printf(d->out, "    #   %s\n    #   hint: %s\n", escaped(&d->mem, s->first_reject.message, false),
                  escaped(&d->mem, s->first_reject.remedy, false));
    if (node_get(s->spec, "copybook") && !node_get(s->spec, "record_types"))
        buffer_add_text(
            d->out, "    #   If the file mixes kinds of record (REDEFINES), tell them apart with `record_types`.\n");
}

static struct verdict judge_column(const struct drafter *d, size_t i, int notation)
{
    const struct column *column = &d->survey.facts.schema.columns[i];
    const struct evidence *e = &d->survey.columns[i];
    struct verdict verdict = evidence_verdict(e, column->name, notation);
    if (e->null_word)
        return (struct verdict){
            .doubt = "it holds a word for NULL: if that means no value, list it under the source's `nulls`"
        };
    if (!node_get(d->survey.spec, "copybook") || verdict.type == TYPE_DATE || verdict.type == TYPE_TIMESTAMP)
        return verdict;
    return (struct verdict){ column->type, column->scale,
                             .doubt = e->has_bare_date && verdict.doubt && e->values ? verdict.doubt : NULL };
}

static bool write_key(struct drafter *d, const struct verdict *verdicts)
{
    const struct survey *s = &d->survey;
    bool *usable = ARENA_NEW(&d->mem, bool, s->facts.schema.count);
    for (size_t i = 0; i < s->facts.schema.count; i++) {
        const struct evidence *e = &s->columns[i];
        usable[i] =
            e->values && !e->blanks && !e->null_word && e->longest <= LONGEST_KEY && verdicts[i].type != TYPE_DECIMAL;
    }
    struct draft_key key;
    if (!survey_find_key(s, usable, &key, d->err))
        return false;
    if (!key.count) {
        add_check(d, "    ",
                  "no columns were found that tell all rows apart. Incremental runs and most layouts need a `key`");
        return true;
    }
    buffer_add_text(d->out, "    # Unique in every row. Make sure that it never changes, since new numbers are tied to "
                            "it for good.\n    key:\n");
    for (size_t i = 0; i < key.count; i++)
        buffer_printf(d->out, "      - {from: %s}\n", scalar(&d->mem, s->facts.schema.columns[key.columns[i]].name));
    return true;
}

static void write_column(struct drafter *d, const char *name, struct verdict v)
{
    if (v.type == TYPE_TEXT && !v.doubt)
        buffer_printf(d->out, "      - %s", name);
    else
        buffer_printf(d->out, "      - {name: %s", name);
    if (v.type != TYPE_TEXT)
        buffer_printf(d->out, ", type: %s", type_names[v.type]);
    if (v.type == TYPE_DECIMAL)
        buffer_printf(d->out, ", scale: %u", v.scale);
    if (v.format)
        buffer_printf(d->out, ", format: %s", v.format);
    buffer_add_text(d->out, v.type != TYPE_TEXT || v.doubt ? "}" : "");
    if (v.doubt)
        add_check(d, "  ", "%s", v.doubt);
    else
        buffer_printf(d->out, "%s%s\n", v.remark ? "  # " : "", v.remark ? v.remark : "");
}

static bool write_entity(struct drafter *d, const struct draft_source *source, const char *name)
{
    if (!survey_source(d, source))
        return false;
    const struct schema *schema = &d->survey.facts.schema;
    if (!schema->count)
        return error_data(d->err, ((struct place){ source->path, 0 }), "draft from a file that has a header or rows",
                          "the file is empty");
    struct verdict *verdicts = ARENA_NEW(&d->mem, struct verdict, schema->count);
    int notation = settle_notation(d);
    for (size_t i = 0; i < schema->count; i++)
        verdicts[i] = judge_column(d, i, notation);
    buffer_printf(d->out, "  - name: %s\n", scalar(&d->mem, name));
    write_source(d);
    if (!write_key(d, verdicts))
        return false;
    buffer_add_text(d->out, "    columns:\n");
    for (size_t i = 0; i < schema->count; i++)
        write_column(d, scalar(&d->mem, schema->columns[i].name), verdicts[i]);
    return true;
}

/* "in/claims 2027.csv.gz" gives CLAIMS_2027, with a further number if that is `taken`. */
static const char *entity_name(struct arena *mem, const char *path, const char *const *taken)
{
    const char *base = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    utf8proc_uint8_t *plain = NULL;
    utf8proc_ssize_t plain_len = utf8proc_map((const utf8proc_uint8_t *)base, (utf8proc_ssize_t)strcspn(base, "."),
                                              &plain, UTF8PROC_DECOMPOSE | UTF8PROC_STRIPMARK);
    char stem[LONGEST_ENTITY + 1] = "";
    size_t len = 0;
    for (utf8proc_ssize_t i = 0; i < plain_len && len < LONGEST_ENTITY; i++)
        if (isalnum(plain[i]) || (len && stem[len - 1] != '_'))
            stem[len++] = (char)(isalnum(plain[i]) ? toupper(plain[i]) : '_');
    free(plain);
    const char *first = len ? arena_text(mem, (struct span){ stem, len - (stem[len - 1] == '_') }) : "ENTITY",
               *name = first;
    for (unsigned number = 2; names_find(taken, name) >= 0; number++)
        name = arena_printf(mem, "%s_%u", first, number);
    return name;
}

bool draft_job(const struct draft_source *sources, size_t count, struct buffer *out, size_t *checks, struct error *err)
{
    struct arena mem = { 0 };
    struct drafter d = { .out = out, .err = err };
    const char **names = ARENA_NEW(&mem, const char *, count + 1);
    bool ok = true;
    type_readers_open(&mem, &d.readers);
    buffer_add_text(out, "# A draft by `loadsmith init`, whose types and keys hold for every row that it read.\n"
                         "# Paths are relative to this file: keep it in the folder where the command ran.\n"
                         "layout: csv  # `loadsmith layout` lists the others\n"
                         "partitions: 1  # one for each loader process\n\n"
                         "entities:\n");
    for (size_t i = 0; ok && i < count; i++) {
        names[i] = entity_name(&mem, sources[i].path, names);
        buffer_add_text(out, i ? "\n" : "");
        ok = write_entity(&d, &sources[i], names[i]);
        d.options.count = 0;
        arena_reset(&d.mem);
    }
    *checks = d.checks;
    free(d.options.items);
    arena_free(&d.mem);
    arena_free(&mem);
    return ok;
}
