/* Whole headers, records and trailers, and what they add up to. */
#include "formats/layout/read/cursor.h"

static size_t fact_count(const struct reading *r)
{
    return FACT_COLUMN + r->form->spec.schema.count;
}

void cursor_open(struct cursor *c, const struct read_request *request)
{
    const struct reading *r = request->members[0].reading;
    size_t facts = 0;
    for (size_t i = 0; i < request->member_count; i++)
        facts = MAX(facts, fact_count(request->members[i].reading));
    *c = (struct cursor){ .request = request, .reading = r, .piece = 1, .work.ascii = r->ascii };
    c->findings = memory_zeroed(facts, sizeof *c->findings);
    c->values = memory_zeroed(facts, sizeof *c->values);
    buffer_room(&c->pieces, 0);
}

void cursor_place(struct cursor *c, struct span bytes, bool final, struct reckoning *reckoning)
{
    c->at = bytes.data;
    c->end = bytes.data + bytes.len;
    c->final = final;
    c->reckoning = reckoning;
    c->misfit.kind = MISFIT_NONE;
}

void cursor_close(struct cursor *c)
{
    free(c->findings);
    free(c->values);
    free(c->undo.items);
    buffer_free(&c->pieces);
    field_work_free(&c->work);
}

static enum match walk_or_stay(struct cursor *c, const struct script *script)
{
    const char *start = c->at;
    enum match match = cursor_walk(c, script);
    c->at = match == MATCH_WHOLE ? c->at : start;
    return match;
}

static void count_lines(struct cursor *c)
{
    c->reckoning->totals->lines += c->lines;
    c->reckoning->breaks += c->breaks;
}

enum match cursor_header(struct cursor *c)
{
    enum match match = walk_or_stay(c, &c->reading->header[c->request->id.kind]);
    if (match == MATCH_WHOLE)
        count_lines(c);
    return match;
}

enum match cursor_try_trailer(struct cursor *c)
{
    const char *start = c->at;
    enum match match = cursor_walk(c, &c->reading->trailer[c->request->id.kind]);
    bool ends = c->at == c->end;
    if (match == MATCH_WHOLE && !ends && c->at > start && (!c->misfit.kind || c->at > c->misfit.bytes.data))
        c->misfit = (struct misfit){ .kind = MISFIT_LENGTH,
                                     .bytes = { c->at, (size_t)(c->end - c->at) },
                                     .line = c->reckoning->totals->lines + c->reckoning->breaks + c->lines };
    c->at = start;
    return match == MATCH_WHOLE && !ends ? MATCH_BAD : match;
}

enum match cursor_trailer(struct cursor *c)
{
    const struct script *script = &c->reading->trailer[c->request->id.kind];
    struct totals *totals = c->reckoning->totals;
    totals->lines += script->count; /* a trailer counts itself */
    c->misfit.kind = MISFIT_NONE;
    totals->total = c->reckoning->members[0].total;
    c->claimed = totals;
    enum match match = walk_or_stay(c, script);
    c->misfit.line -= script->count;
    return match;
}

static struct span value_of(const struct cursor *c, unsigned fact)
{
    const struct finding *f = &c->findings[fact];
    return f->record == c->record && !f->may_be_null ? f->value : (struct span){ 0 };
}

/* How well a script explains the bytes: by how many it takes, and then by how many values it knows for tokens. */
struct fit {
    enum match match;
    const char *end;
    size_t nulls;
};

static struct fit try_operation(struct cursor *c, const char *start, enum operation op)
{
    c->at = start;
    struct fit fit = { walk_or_stay(c, &c->reading->record[op]), NULL, 0 };
    fit.end = c->at;
    for (unsigned fact = FACT_COLUMN; fit.match == MATCH_WHOLE && fact < fact_count(c->reading); fact++)
        fit.nulls += !value_of(c, fact).data;
    return fit;
}

static enum match read_better_fit(struct cursor *c, enum operation *op)
{
    const char *start = c->at;
    struct fit update = try_operation(c, start, OP_UPDATE), insert = try_operation(c, start, OP_INSERT);
    if (update.match == MATCH_SHORT || insert.match == MATCH_SHORT) {
        c->at = start;
        return MATCH_SHORT;
    }
    *op = update.end == insert.end && update.nulls == insert.nulls ? OP_NONE : OP_INSERT;
    if (update.end < insert.end || (update.end == insert.end && update.nulls <= insert.nulls))
        return insert.match;
    *op = update.end == insert.end ? OP_NONE : OP_UPDATE;
    return try_operation(c, start, OP_UPDATE).match;
}

static enum match read_upsert(struct cursor *c, enum operation *op)
{
    const struct reading *r = c->reading;
    if (r->upserts == UPSERTS_DIFFER)
        return read_better_fit(c, op);
    enum match match = walk_or_stay(c, &r->record[r->upserts == UPSERTS_NAMED ? c->likeliest : OP_INSERT]);
    if (match == MATCH_BAD && r->upserts == UPSERTS_NAMED) {
        c->likeliest = c->likeliest == OP_INSERT ? OP_UPDATE : OP_INSERT;
        match = walk_or_stay(c, &r->record[c->likeliest]);
    }
    *op = r->upserts == UPSERTS_ALIKE && r->form->spec.incremental ? OP_NONE : c->likeliest;
    return match;
}

static void count_record(struct cursor *c, size_t member, enum operation op)
{
    const struct form *form = c->reading->form;
    const unsigned *facts = c->reading->facts;
    struct totals *t = c->reckoning->totals;
    struct member_sums *sums = &c->reckoning->members[member];
    uint64_t key1;
    count_lines(c);
    sums->records++;
    sums->operations[op]++;
    t->records++;
    if (op == OP_NONE)
        c->reckoning->unsure++;
    else
        t->operations[op]++;
    if (t->form->totals_keys && span_to_number(value_of(c, FACT_KEY), &key1)) {
        c->reckoning->keyed++;
        totals_add_key(t, key1);
    }
    if (op == OP_DELETE)
        return;
    if (form->spec.total >= 0 && value_of(c, facts[form->spec.total]).data)
        sum_add(&sums->total, value_of(c, facts[form->spec.total]));
    for (size_t i = 0; !member && i < form->aggregate_count; i++)
        if (value_of(c, facts[form->aggregates[i].column]).data)
            totals_add_value(t, i, value_of(c, facts[form->aggregates[i].column]));
}

static void spell_record(struct cursor *c, enum operation op)
{
    struct span *values = c->values;
    for (unsigned fact = 0; fact < FACT_COLUMN; fact++)
        values[fact] = value_of(c, fact);
    for (size_t i = 0; i < c->reading->form->spec.schema.count; i++)
        values[FACT_COLUMN + i] = value_of(c, c->reading->facts[i]);
    struct record record = { op, values + FACT_KEY, values + FACT_LEGACY, values + FACT_COLUMN };
    c->request->spell(c->request->self, &record, &c->reckoning->spelt);
}

/* Whether the record follows its parent or another of its parent's descendants, and has its parent's keys. */
static bool follows_parent(const struct cursor *c, size_t member, const struct latest *now)
{
    const struct read_member *members = c->request->members;
    const struct reckoning *t = c->reckoning;
    size_t parent = members[member].parent, above = t->previous;
    while (above > parent)
        above = members[above].parent;
    bool follows = t->position && above == parent;
    for (unsigned level = 0; level < MOST_KEY_LEVELS; level++)
        follows &=
            !now->keys[level] || !t->latest[parent].keys[level] || now->keys[level] == t->latest[parent].keys[level];
    return follows;
}

static bool join_family(struct cursor *c, size_t member, const char *start)
{
    struct reckoning *t = c->reckoning;
    struct latest now = { .position = c->position };
    for (unsigned level = 0; level < MOST_KEY_LEVELS; level++)
        span_to_number(value_of(c, FACT_KEY + level), &now.keys[level]);
    if (member && !t->adrift && !follows_parent(c, member, &now)) {
        c->misfit = (struct misfit){
            .kind = MISFIT_ORPHAN, .bytes = { c->at, 0 }, .line = t->totals->lines + t->breaks, .form = c->reading->form
        };
        c->at = start;
        return false;
    }
    t->latest[t->previous = member] = now;
    t->position = now.position;
    t->adrift &= member != 0;
    return true;
}

static enum match read_member(struct cursor *c, size_t member)
{
    const struct read_request *request = c->request;
    const struct reckoning *t = c->reckoning;
    const char *start = c->at;
    enum operation op = OP_DELETE;
    c->reading = request->members[member].reading;
    c->position = !member ? 1 : t->adrift ? 0 : t->position + 1;
    c->parent_position = member ? t->latest[request->members[member].parent].position : 0;
    enum match match =
        request->id.kind == FILE_DELETE ? walk_or_stay(c, &c->reading->record[OP_DELETE]) : read_upsert(c, &op);
    if (match != MATCH_WHOLE || c->at == start || (request->member_count > 1 && !join_family(c, member, start)))
        return match == MATCH_SHORT ? match : MATCH_BAD;
    count_record(c, member, op);
    if (request->spell && member == request->wanted)
        spell_record(c, op);
    return match;
}

enum match cursor_record(struct cursor *c)
{
    size_t count = c->request->member_count, member = c->reckoning->previous;
    enum match match = MATCH_BAD;
    for (size_t tried = 0; tried < count && match == MATCH_BAD; tried++, member = member + 1 < count ? member + 1 : 0)
        match = read_member(c, member);
    c->reading = c->request->members[0].reading;
    return match;
}
