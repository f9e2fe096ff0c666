/* Matches bytes against a script, line by line. */
#include "formats/layout/lines.h"
#include "formats/layout/read/cursor.h"
#include "formats/layout/read/quick.h"

#define RARE __attribute__((noinline))

/* Lines are tried that may be absent, so the misfit that got furthest is the one to believe. */
static enum match refuse(struct cursor *c, enum misfit_kind kind, const struct probe *p, struct span bytes)
{
    if (!c->misfit.kind || bytes.data > c->misfit.bytes.data) {
        uint64_t line = c->reckoning->totals->lines + c->reckoning->breaks + c->lines + c->breaks;
        c->misfit = (struct misfit){ kind, p, bytes, c->line_start, line, 0, c->reading->form };
    }
    return MATCH_BAD;
}

static struct span rest_of(const struct cursor *c)
{
    return (struct span){ c->at, (size_t)(c->line_limit - c->at) };
}

static enum match run_out(struct cursor *c, const struct probe *p)
{
    if (c->framed)
        return refuse(c, MISFIT_LENGTH, p, rest_of(c));
    return c->final ? refuse(c, MISFIT_CUT, p, rest_of(c)) : MATCH_SHORT;
}

RARE static enum match miss_known(struct cursor *c, const struct probe *p)
{
    struct span rest = rest_of(c);
    size_t same = 0, most = MIN(rest.len, p->before.len);
    while (same < most && rest.data[same] == p->before.data[same])
        same++;
    c->at += same;
    if (same == rest.len)
        return run_out(c, p);
    bool furthest = !c->misfit.kind || c->at > c->misfit.bytes.data;
    refuse(c, MISFIT_KNOWN, p, rest_of(c));
    c->misfit.expected = furthest ? same : c->misfit.expected;
    return MATCH_BAD;
}

/* Two fields may differ in what they keep of a value, as `trim` does. */
static bool reconcile_values(struct cursor *c, struct finding *was, const struct finding *now)
{
    if (span_equal(was->value, now->value) || field_holds(now->probe->item->codec, now->bytes, was->value, &c->work))
        return true;
    bool holds = field_holds(was->probe->item->codec, was->bytes, now->value, &c->work);
    was->value = now->value;
    was->bytes = now->bytes;
    was->probe = now->probe;
    return holds;
}

static inline void keep_for_undo(struct cursor *c, unsigned fact)
{
    if (!c->guarded)
        return;
    if (c->undo.count == c->undo.capacity)
        LIST_RESERVE(c->undo, c->undo.count + 1);
    c->undo.items[c->undo.count++] = (struct earlier_finding){ fact, c->findings[fact] };
}

RARE static enum match note_again(struct cursor *c, const struct probe *p, struct finding now)
{
    struct finding *was = &c->findings[p->fact];
    keep_for_undo(c, p->fact);
    was->may_be_null &= now.may_be_null;
    was->may_be_value = was->may_be_value && now.may_be_value && reconcile_values(c, was, &now);
    return was->may_be_null || was->may_be_value ? MATCH_WHOLE : refuse(c, MISFIT_DIFFERS, p, now.bytes);
}

static inline enum match note(struct cursor *c, const struct probe *p, struct span bytes, bool is_null,
                              struct span value)
{
    struct finding *f = &c->findings[p->fact];
    bool may_be_value = value.data != NULL, known = f->record == c->record;
    if (known && f->probe) /* which is rare: two fields hold it */
        return note_again(c, p, (struct finding){ c->record, is_null, may_be_value, value, bytes, p });
    keep_for_undo(c, p->fact);
    if (known) {
        is_null &= f->may_be_null;
        may_be_value &= f->may_be_value;
    }
    *f = (struct finding){ c->record, is_null, may_be_value, value, bytes, p };
    return (is_null | may_be_value) ? MATCH_WHOLE : refuse(c, MISFIT_DIFFERS, p, bytes);
}

static inline bool note_presence(struct cursor *c, unsigned fact, bool present)
{
    struct finding *f = &c->findings[fact];
    keep_for_undo(c, fact);
    if (f->record != c->record)
        *f = (struct finding){ .record = c->record, .may_be_null = true, .may_be_value = true };
    f->may_be_null &= !present;
    f->may_be_value &= present;
    return f->may_be_null | f->may_be_value;
}

/* A key is never NULL, and no key table gives out 0 or less. */
static inline enum match note_field(struct cursor *c, const struct probe *p, struct span bytes, bool is_null,
                                    struct span value)
{
    uint64_t number;
    if (p->item->kind == ITEM_NUMBER && p->fact != FACT_VALUES) {
        if (value.data && (!span_to_number(value, &number) || !number))
            value.data = NULL;
        is_null &= p->fact >= FACT_COLUMN;
        if (!is_null && !value.data)
            return refuse(c, MISFIT_VALUE, p, bytes);
    }
    return note(c, p, bytes, is_null, value);
}

static enum match read_value(struct cursor *c, const struct probe *p, struct span bytes)
{
    const struct codec *codec = p->item->codec;
    struct span value = p->null_twin;
    bool is_null = codec->null.data && span_equal(bytes, codec->null);
    if (!is_null && !field_read(codec, bytes, &c->work, &value))
        return refuse(c, MISFIT_VALUE, p, bytes);
    enum match match = note_field(c, p, bytes, is_null, value);
    struct span line_end = c->reading->form->line_end;
    for (size_t i = 0; line_end.len && i < bytes.len; i++)
        c->breaks += bytes.data[i] == line_end.data[line_end.len - 1];
    return match;
}

static inline enum match read_indicator(struct cursor *c, const struct probe *p, struct span bytes)
{
    bool present = span_equal(bytes, p->item->codec->present);
    if (!present & !span_equal(bytes, p->item->codec->null))
        return refuse(c, MISFIT_VALUE, p, bytes);
    return note_presence(c, p->fact, present) ? MATCH_WHOLE : refuse(c, MISFIT_DIFFERS, p, bytes);
}

static enum match check_count(struct cursor *c, const struct probe *p, struct span bytes, uint64_t expected)
{
    char room[NUMBER_ROOM + BUFFER_SLACK] = { 0 };
    if (field_holds(p->item->codec, bytes, count_text(expected, room), &c->work))
        return MATCH_WHOLE;
    refuse(c, MISFIT_COUNT, p, bytes);
    c->misfit.expected = c->misfit.probe == p ? expected : c->misfit.expected;
    return MATCH_BAD;
}

/* A total of what the records do not show can only be taken on trust. */
static enum match check_total(struct cursor *c, const struct probe *p, struct span bytes)
{
    enum origin_word from = p->item->from;
    char room[NUMBER_ROOM + BUFFER_SLACK] = { 0 };
    bool keys_hidden = c->reading->form->spec.key_levels && c->reckoning->keyed < c->reckoning->totals->records;
    if (!c->claimed || (from >= FROM_KEY_SUM && from <= FROM_KEY_MAX && keys_hidden) ||
        ((from == FROM_INSERTS || from == FROM_UPDATES) && c->reckoning->unsure))
        return MATCH_WHOLE;
    return field_holds(p->item->codec, bytes, totals_value(c->claimed, p->item, room), &c->work)
               ? MATCH_WHOLE
               : refuse(c, MISFIT_COUNT, p, bytes);
}

static enum match read_descriptor(struct cursor *c, const struct probe *p)
{
    if (rest_of(c).len < RDW_LEN)
        return run_out(c, p);
    size_t len = (size_t)(unsigned char)c->at[0] << 8 | (unsigned char)c->at[1];
    if (c->at[2] || c->at[3] || len < RDW_LEN || len > RDW_MOST)
        return refuse(c, MISFIT_LENGTH, p, (struct span){ c->at, RDW_LEN });
    if (rest_of(c).len < len)
        return run_out(c, p);
    c->line_limit = c->at + len;
    c->framed = true;
    c->at += RDW_LEN;
    return MATCH_WHOLE;
}

/* What is left of a padded line's width. */
static enum match rest_of_width(struct cursor *c, const struct line *line, const struct probe *p, struct span *rest)
{
    size_t width = line->width + (c->reading->form->layout->rdw ? RDW_LEN : 0), used = (size_t)(c->at - c->line_start);
    if (used > width)
        return refuse(c, MISFIT_LENGTH, p, *rest);
    if (rest->len < width - used)
        return run_out(c, p);
    rest->len = width - used;
    return MATCH_WHOLE;
}

static enum match read_field(struct cursor *c, const struct probe *p, struct span bytes)
{
    switch (p->item->from) {
    case FROM_PARTITION:
        return check_count(c, p, bytes, c->request->id.partition);
    case FROM_PART:
        return check_count(c, p, bytes, c->request->id.part);
    case FROM_PIECE:
        return check_count(c, p, bytes, c->piece);
    case FROM_POSITION:
        return c->position ? check_count(c, p, bytes, c->position) : MATCH_WHOLE;
    case FROM_PARENT_POSITION:
        return c->position ? check_count(c, p, bytes, c->parent_position) : MATCH_WHOLE;
    case FROM_INDICATOR:
        return read_indicator(c, p, bytes);
    default:
        if (p->item->kind == ITEM_TOTAL)
            return check_total(c, p, bytes);
        if (!p->item->codec->wraps)
            return read_value(c, p, bytes);
        buffer_add(&c->pieces, field_unpadded(p->item->codec, bytes));
        return MATCH_WHOLE;
    }
}

RARE static enum match read_hole(struct cursor *c, const struct line *line, const struct probe *p)
{
    if (p->item->kind == ITEM_RDW)
        return read_descriptor(c, p);
    struct span bytes = rest_of(c);
    const struct codec *codec = p->item->codec;
    enum match match = !codec || codec->ends_in_padding ? rest_of_width(c, line, p, &bytes) : MATCH_WHOLE;
    if (match != MATCH_WHOLE)
        return match;
    if (!codec) {
        if (filled_length(bytes.data, bytes.len, c->reading->form->encoding.space, false))
            return refuse(c, MISFIT_LENGTH, p, bytes);
    } else if (field_find_end(codec, bytes, &c->work, &bytes.len) != MATCH_WHOLE) {
        return run_out(c, p);
    } else {
        match = read_field(c, p, bytes);
    }
    c->at += bytes.len;
    return match;
}

static inline bool is_echo(const struct cursor *c, const struct probe *p, struct span rest, bool vector)
{
    const struct finding *f = &c->findings[p->fact];
    return f->record == c->record && f->probe && f->probe->like == p->like && f->bytes.len <= rest.len &&
           same_bytes(rest.data, f->bytes.data, f->bytes.len, vector);
}

/* Moves *at past the hole. The place is kept out of the cursor while it can be, so that it stays in a register. */
static inline enum match pass_hole(struct cursor *c, const struct line *line, const struct probe *p, const char **at,
                                   bool vector)
{
    struct span bytes = { *at, (size_t)(c->line_limit - *at) }, value = p->null_twin;
    if (p->hole > HOLE_OTHER) {
        enum quick quick = quick_read(p, bytes, &c->work, &bytes.len, &value, vector);
        if (quick != QUICK_DOUBT) {
            *at += bytes.len;
            return note_field(c, p, bytes, quick == QUICK_NULL, value);
        }
    } else if (p->hole == HOLE_ECHO && is_echo(c, p, bytes, vector)) {
        *at += c->findings[p->fact].bytes.len;
        return MATCH_WHOLE;
    } else if (p->hole == HOLE_FLAG && bytes.len) {
        return read_indicator(c, p, (struct span){ (*at)++, 1 });
    }
    c->at = *at;
    enum match match = read_hole(c, line, p);
    *at = c->at;
    return match;
}

static inline enum match read_line(struct cursor *c, const struct script_line *line, bool vector)
{
    const char *at = c->line_start = c->at;
    c->line_limit = c->end;
    c->framed = false;
    for (const struct probe *p = line->probes;; p++) {
        if ((size_t)(c->line_limit - at) < p->before.len || !same_bytes(at, p->before.data, p->before.len, vector)) {
            c->at = at;
            return miss_known(c, p);
        }
        at += p->before.len;
        if (p->hole == HOLE_NONE) {
            c->at = at;
            return c->framed && at != c->line_limit ? refuse(c, MISFIT_LENGTH, p, rest_of(c)) : MATCH_WHOLE;
        }
        enum match match = pass_hole(c, line->line, p, &at, vector);
        if (match != MATCH_WHOLE)
            return match;
    }
}

/* Reads a line that may be absent, and takes back all that it said if it is. */
static inline enum match try_line(struct cursor *c, const struct script_line *line, bool vector)
{
    const char *start = c->at;
    size_t pieces = c->pieces.len;
    uint64_t breaks = c->breaks;
    c->undo.count = 0;
    c->guarded = true;
    enum match match = read_line(c, line, vector);
    if (match == MATCH_WHOLE && line->line->guard != GUARD_NONE &&
        !note_presence(c, line->fact, line->line->guard == GUARD_PRESENT))
        match = refuse(c, MISFIT_DIFFERS, line->probes, (struct span){ start, 0 });
    c->guarded = false;
    if (match == MATCH_WHOLE)
        return match;
    while (c->undo.count--)
        c->findings[c->undo.items[c->undo.count].fact] = c->undo.items[c->undo.count].finding;
    c->at = start;
    c->pieces.len = pieces;
    c->breaks = breaks;
    return match;
}

RARE static enum match join_pieces(struct cursor *c, const struct script_line *line, const char *start)
{
    const struct probe *p = line->probes;
    while (p->item != line->line->wrapped)
        p++;
    const struct codec *codec = p->item->codec;
    struct span joined = buffer_span(&c->pieces);
    size_t len = encoding_measure(codec->encoding, joined), pad = codec->width - MIN(len, codec->width);
    char *bytes = memset(arena_take(&c->work.mem, joined.len + pad + BUFFER_SLACK, 1), codec->fill, joined.len + pad);
    struct misfit before = c->misfit;
    c->misfit.kind = MISFIT_NONE;
    enum match match = read_value(c, p, (struct span){ memcpy(bytes, joined.data, joined.len), joined.len + pad });
    c->misfit.bytes = (struct span){ start, (size_t)(c->at - start) }; /* what was joined lies outside the file */
    c->misfit.line_start = start;
    c->misfit.line -= c->piece - 1;
    c->misfit = match == MATCH_WHOLE ? before : c->misfit;
    return match;
}

/* Follows a line's first piece, which began at `start`. */
static inline enum match read_further_pieces(struct cursor *c, const struct script_line *line, const char *start,
                                             bool vector)
{
    enum match match;
    for (c->piece = 2; (match = try_line(c, line, vector)) == MATCH_WHOLE; c->piece++)
        c->lines++;
    match = match == MATCH_SHORT ? match : join_pieces(c, line, start);
    c->piece = 1;
    c->pieces.len = 0;
    return match;
}

RARE static enum match check_values(struct cursor *c, uint64_t column_lines)
{
    const struct finding *f = &c->findings[FACT_VALUES];
    if (f->record != c->record)
        return MATCH_WHOLE;
    struct misfit before = c->misfit;
    c->misfit.kind = MISFIT_NONE;
    enum match match = check_count(c, f->probe, f->bytes, column_lines);
    c->misfit.line--;
    c->misfit.line_start = NULL;
    c->misfit = match == MATCH_WHOLE ? before : c->misfit;
    return match;
}

static inline enum match walk(struct cursor *c, const struct script *script, bool vector)
{
    uint64_t column_lines = 0;
    for (const struct script_line *line = script->lines; line < script->lines + script->count; line++) {
        enum guard guard = line->line->guard;
        const char *start = c->at;
        enum match match = guard == GUARD_NONE ? read_line(c, line, vector) : try_line(c, line, vector);
        if (match == MATCH_BAD && guard != GUARD_NONE) {
            if (note_presence(c, line->fact, guard == GUARD_NULL))
                continue;
            return MATCH_BAD;
        }
        c->lines++;
        column_lines += line->line->column >= 0;
        if (match == MATCH_WHOLE && line->line->wrapped)
            match = read_further_pieces(c, line, start, vector);
        if (match != MATCH_WHOLE)
            return match;
    }
    return script->counts_values ? check_values(c, column_lines) : MATCH_WHOLE;
}

#ifdef TARGET_AVX2
TARGET_AVX2 __attribute__((flatten)) static enum match walk_avx2(struct cursor *c, const struct script *script)
{
    return walk(c, script, true);
}
#endif

enum match cursor_walk(struct cursor *c, const struct script *script)
{
    c->record++;
    c->lines = c->breaks = c->pieces.len = 0;
    arena_reset(&c->work.mem);
    IF_VECTOR(c->reading->vector, walk_avx2(c, script));
    return walk(c, script, false);
}
