#include "formats/layout/steps.h"

enum { MOST_QUICK_DIGITS = 16, OVERRUN = 4 * BLOCK };

struct planner {
    const struct form *form;
    struct buffer board;
    LIST(struct step) steps;
    LIST(struct stamp) stamps;
    LIST(const struct item *) numbers;
    struct step open; /* the step being filled */
    unsigned leads;   /* of it that are taken */
    bool has_hole, other_fill;
    size_t room;
    uint32_t marks;
};

static void close_step(struct planner *p)
{
    struct step *s = &p->open;
    bool bare = !p->leads && !s->width && s->mark == NO_MARK && s->after.len <= BLOCK;
    if (bare && (s->kind == STEP_CELL || s->kind == STEP_DIGITS))
        s->kind = s->kind == STEP_CELL ? STEP_BARE_CELL : STEP_BARE_DIGITS;
    uint32_t longest = MAX(MAX(s->leads[0].len, s->leads[1].len), MAX(s->leads[2].len, s->after.len));
    if (s->kind == STEP_CELL && s->width && s->mark != NO_MARK && longest <= BLOCK)
        s->kind = STEP_COLUMN;
    p->other_fill |= s->width && !s->right && s->fill != p->form->encoding.space;
    if (p->leads || p->has_hole)
        LIST_ADD(p->steps, *s);
    *s = (struct step){ .kind = STEP_FILL, .mark = NO_MARK };
    p->leads = 0;
    p->has_hole = false;
}

static bool extend(struct piece *last, struct piece next)
{
    if (last->len && last->at + last->len != next.at)
        return false;
    *last = (struct piece){ last->len ? last->at : next.at, last->len + next.len };
    return true;
}

static void add_piece(struct planner *p, struct piece piece)
{
    p->room += piece.len;
    struct piece *last = p->has_hole ? &p->open.after : p->leads ? &p->open.leads[p->leads - 1] : NULL;
    if (last && extend(last, piece))
        return;
    if (p->has_hole || p->leads == STEP_LEADS)
        close_step(p);
    p->open.leads[p->leads++] = piece;
}

static void add_constant(struct planner *p, struct span bytes)
{
    if (bytes.len)
        add_piece(p, (struct piece){ (uint32_t)p->board.len, (uint32_t)bytes.len });
    buffer_add(&p->board, bytes);
}

static void add_hole(struct planner *p, struct step hole, bool marked)
{
    if (p->has_hole)
        close_step(p);
    memcpy(hole.leads, p->open.leads, sizeof hole.leads);
    hole.mark = marked ? p->marks++ : NO_MARK;
    p->open = hole;
    p->has_hole = true;
    p->room += hole.width + BLOCK;
}

static uint32_t number_input(struct planner *p, const struct item *item)
{
    /* Only keys and counters recur often enough to be worth finding. */
    for (uint32_t i = 0; item->from < FROM_VALUE && i < p->numbers.count; i++)
        if (p->numbers.items[i]->from == item->from && p->numbers.items[i]->level == item->level)
            return i;
    return (uint32_t)LIST_ADD(p->numbers, item);
}

static struct step hole_of(struct planner *p, const struct item *item)
{
    const struct codec *c = item->codec;
    struct step hole = { .kind = STEP_CELL, .width = c->width, .fill = c->fill, .input = item->slot, .item = item };
    if (item->kind == ITEM_CELL)
        return hole;
    hole.kind = codec_writes_digits(c) ? STEP_DIGITS : STEP_NUMBER;
    hole.right = c->right;
    hole.input = number_input(p, item);
    const unsigned limits[] = { c->width, c->max_width, c->digits };
    unsigned digits = MOST_QUICK_DIGITS;
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        digits = limits[i] ? MIN(digits, limits[i]) : digits;
    while (hole.kind == STEP_DIGITS && digits--)
        hole.most = hole.most * 10 + 9;
    return hole;
}

static bool can_stamp(const struct item *item)
{
    return item->kind == ITEM_NUMBER && item->from < FROM_VALUE && item->size >= 0;
}

/* Stamps the run of numbers that starts at `item`, unless an earlier line has, and returns its length in items. */
static size_t add_stamps(struct planner *p, const struct item *item, const struct item *end)
{
    size_t count = 0, len = 0;
    for (; item + count < end && can_stamp(&item[count]); count++)
        len += (size_t)item[count].size;
    for (size_t first = 0; first < p->stamps.count && count <= p->stamps.count - first; first++) {
        const struct stamp *run = &p->stamps.items[first];
        size_t same = 0;
        for (uint32_t at = run->at; same < count && run[same].at == at; at += (uint32_t)item[same++].size) {
            const struct item *other = run[same].step.item;
            if (other->codec->field != item[same].codec->field || other->level != item[same].level ||
                other->size != item[same].size)
                break;
        }
        if (same == count) {
            add_piece(p, (struct piece){ run->at, (uint32_t)len });
            return count;
        }
    }
    /* Nothing else may come to lie next to them: writing a stamp overruns it. */
    uint32_t start = (uint32_t)p->board.len + 1, at = start;
    for (size_t i = 0; i < count; at += (uint32_t)item[i++].size)
        LIST_ADD(p->stamps, (struct stamp){ hole_of(p, &item[i]), at });
    memset(buffer_room(&p->board, 1 + len + OVERRUN), 0, 1 + len + OVERRUN);
    p->board.len += 1 + len + OVERRUN;
    add_piece(p, (struct piece){ start, (uint32_t)len });
    return count;
}

static void add_padding(struct planner *p, const struct line *line, struct span padding)
{
    struct step *open = &p->open;
    char space = p->form->encoding.space;
    if (p->has_hole && !open->after.len && open->width && !open->right && open->fill == space &&
        open->item->size == open->width) {
        open->width += (uint32_t)padding.len;
        p->room += padding.len;
        if (open->mark == NO_MARK && p->form->layout->has_column_lines && line->column < 0)
            open->mark = p->marks++;
    } else {
        add_hole(p, (struct step){ .kind = STEP_FILL, .width = (uint32_t)padding.len, .fill = space },
                 p->form->layout->has_column_lines && line->column < 0);
    }
}

static void add_items(struct planner *p, const struct line *line)
{
    const struct item *end = line->items + line->count;
    for (const struct item *item = line->items; item < end; item++) {
        if (item->is_padding)
            add_padding(p, line, item->bytes);
        else if (item->kind == ITEM_KNOWN)
            add_constant(p, item->bytes);
        else if (line->column >= 0 && can_stamp(item))
            item += add_stamps(p, item, end) - 1;
        else
            add_hole(p, hole_of(p, item), line->column >= 0 && item->from == FROM_VALUE);
    }
    close_step(p);
}

static bool needs_items(const struct form *form, const struct line *line)
{
    for (size_t i = 0; i < line->count; i++)
        if (line->items[i].kind == ITEM_RDW || line->items[i].kind == ITEM_PADDING)
            return true;
    return line->wrapped && form->encoding.characters;
}

const struct steps *steps_plan(struct arena *mem, const struct form *form, const struct program *program)
{
    struct steps *out = ARENA_NEW(mem, struct steps, 1);
    struct step_range *lines = ARENA_NEW(mem, struct step_range, program->count);
    struct planner p = { .form = form, .room = OVERRUN };
    close_step(&p);
    for (size_t i = 0; i < program->count; i++) {
        const struct line *line = &program->lines[i];
        struct step whole = { .kind = STEP_LINE, .line = line };
        lines[i].first = (uint32_t)p.steps.count;
        if (needs_items(form, line))
            LIST_ADD(p.steps, whole);
        else
            add_items(&p, line);
        lines[i].count = (uint32_t)p.steps.count - lines[i].first;
        if (line->wrapped)
            LIST_ADD(p.steps, whole);
        out->selective |= line->wrapped || line->guard != GUARD_NONE;
    }
    memset(buffer_room(&p.board, BLOCK), 0, BLOCK);
    out->board.len = p.board.len + BLOCK;
    out->board.data = arena_adopt(mem, p.board.data, out->board.len, 1);
    out->items = arena_adopt(mem, p.steps.items, out->count = p.steps.count, sizeof *out->items);
    out->stamps = arena_adopt(mem, p.stamps.items, out->stamp_count = p.stamps.count, sizeof *out->stamps);
    out->numbers = arena_adopt(mem, p.numbers.items, out->number_count = p.numbers.count, sizeof *out->numbers);
    out->lines = lines;
    out->room = p.room;
    out->fills_spaces = !p.other_fill;
    out->marks = p.marks;
    return out;
}
