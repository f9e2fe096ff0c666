#include "mapping/legacy.h"

#include "formats/value/text.h"

static const struct flaw empty_key = { "is empty, so the row has no key", "give the row its key, or remove the row" };
static const struct flaw partial_reference = { "is only partly given",
                                               "fill in all of the reference's columns, or none for NULL" };
static const struct flaw long_key = { "is too long for a key", "use a shorter column as the key" };

int source_column(const struct source_facts *facts, const char *name, struct place at, struct error *err)
{
    int found = schema_find(&facts->schema, name);
    if (found < 0) {
        error_usage(err, at, NULL, "%s has no column `%s`", facts->name, name);
        schema_suggest(&facts->schema, name, err);
    }
    return found;
}

struct legacy_plan legacy_plan_of(struct arena *mem, const struct key_path *path, const char *column)
{
    size_t count = 0;
    for (unsigned level = 0; level < path->levels; level++)
        count += path->steps[level].table->parts;
    struct legacy_plan plan = { column, path->levels, 0, ARENA_NEW(mem, struct legacy_part, count) };
    for (unsigned level = 0; level < path->levels; level++) {
        const struct key_step *step = &path->steps[level];
        for (unsigned i = 0; i < step->table->parts; i++)
            plan.parts[plan.part_count++] =
                (struct legacy_part){ column ? column : step->from[i], -1, level, step->integer };
    }
    return plan;
}

bool legacy_compile(struct arena *mem, const struct key_path *path, const char *column,
                    const struct source_facts *facts, struct legacy_plan *plan, struct error *err)
{
    *plan = legacy_plan_of(mem, path, column);
    struct legacy_part *part = plan->parts;
    for (const struct key_step *step = path->steps; step < path->steps + path->levels; step++) {
        for (unsigned i = 0; i < step->table->parts; i++, part++) {
            part->source = source_column(facts, step->from[i], step->at, err);
            if (part->source < 0)
                return false;
        }
    }
    return true;
}

/* Trimmed, and NULL where blank or rejected. */
static struct cell *read_part(const struct legacy_part *part, struct batch *b, struct cell *in)
{
    struct cell *out = batch_cells(b, b->rows);
    if (part->integer) {
        number_read_column(b, in, out, &(struct column){ .name = part->name, .type = TYPE_INTEGER }, PLAIN_NOTATION);
        return out;
    }
    in = text_read_column(b, in, part->name);
    for (uint32_t row = 0; row < b->rows; row++)
        out[row] = batch_trimmed(b, in[row]);
    return out;
}

struct cell legacy_joined(struct batch *b, const struct cell *parts, unsigned count)
{
    if (count == 1)
        return parts[0];
    size_t len = count - 1;
    for (unsigned i = 0; i < count; i++)
        len += parts[i].len;
    char *out = buffer_room(&b->text, len + 1);
    for (unsigned i = 0; i < count; i++) {
        out = mempcpy(out, b->text.data + parts[i].at, parts[i].len);
        *out++ = KEY_PART_SEPARATOR;
    }
    return batch_commit(b, len);
}

static struct cell join(struct batch *b, struct cell first, struct cell second)
{
    return cell_is_null(first) || cell_is_null(second) ? NULL_CELL
                                                       : legacy_joined(b, (struct cell[]){ first, second }, 2);
}

struct cell *legacy_whole(struct batch *b, struct cell *const *levels, unsigned count)
{
    struct cell *whole = count > 1 ? batch_cells(b, b->rows) : levels[0];
    for (uint32_t row = 0; count > 1 && row < b->rows; row++) {
        struct cell parts[MOST_KEY_LEVELS];
        for (unsigned level = 0; level < count; level++)
            parts[level] = levels[level][row];
        whole[row] = cell_is_null(parts[0]) ? NULL_CELL : legacy_joined(b, parts, count);
    }
    return whole;
}

static void reject_blanks(const struct legacy_plan *plan, struct batch *b, struct cell *const *parts, uint32_t row)
{
    const struct legacy_part *blank = NULL;
    unsigned blanks = 0;
    for (unsigned i = plan->part_count; i-- > 0;) {
        if (!span_trim(batch_span(b, parts[i][row])).len) {
            blank = &plan->parts[i];
            blanks++;
        }
    }
    if (blank && !plan->column)
        batch_reject(b, row, blank->name, (struct span){ 0 }, &empty_key, NULL);
    else if (blank && blanks < plan->part_count)
        batch_reject(b, row, blank->name, (struct span){ 0 }, &partial_reference, NULL);
}

static void drop_key(const struct legacy_plan *plan, struct batch *b, struct cell *const *parts, struct cell **levels,
                     uint32_t row)
{
    bool silent = b->flags[row] & (ROW_FILTERED | ROW_KEYLESS);
    if (!silent)
        reject_blanks(plan, b, parts, row);
    for (unsigned i = 0; i < plan->part_count; i++) {
        struct cell *key = &levels[plan->parts[i].level][row];
        if (!silent && key->len > LONGEST_LEGACY_KEY)
            batch_reject(b, row, plan->parts[i].name, (struct span){ 0 }, &long_key, "%u bytes for %d", key->len,
                         LONGEST_LEGACY_KEY);
        *key = NULL_CELL;
    }
    if (!silent && !plan->column)
        b->flags[row] |= ROW_KEYLESS;
}

void legacy_read_parts(const struct legacy_plan *plan, struct batch *b, struct cell *const *parts,
                       struct cell *levels[MOST_KEY_LEVELS])
{
    for (unsigned i = 0; i < plan->part_count; i++) {
        struct cell *part = read_part(&plan->parts[i], b, parts[i]), **key = &levels[plan->parts[i].level];
        if (i && plan->parts[i - 1].level == plan->parts[i].level)
            for (uint32_t row = 0; row < b->rows; row++)
                part[row] = join(b, (*key)[row], part[row]);
        *key = part;
    }
    for (uint32_t row = 0; plan->levels && row < b->rows; row++) {
        bool usable = !(b->flags[row] & (ROW_FILTERED | ROW_KEYLESS));
        for (unsigned level = 0; level < plan->levels; level++)
            usable &= levels[level][row].len - 1 < LONGEST_LEGACY_KEY;
        if (!usable)
            drop_key(plan, b, parts, levels, row);
    }
}

void legacy_read(const struct legacy_plan *plan, struct batch *b, struct cell *levels[MOST_KEY_LEVELS])
{
    struct cell **parts = ARENA_NEW(&b->mem, struct cell *, plan->part_count);
    for (unsigned i = 0; i < plan->part_count; i++)
        parts[i] = b->columns[plan->parts[i].source];
    legacy_read_parts(plan, b, parts, levels);
}

const char *legacy_shown(struct arena *mem, struct span legacy)
{
    char *shown = arena_text(mem, legacy);
    for (char *at = shown; (at = strchr(at, KEY_PART_SEPARATOR));)
        *at = '/';
    return shown;
}
