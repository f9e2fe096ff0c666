#include "gen/run/interleave.h"

#include "gen/run/family.h"

void loom_free(struct loom *loom)
{
    buffer_free(&loom->apart.bytes);
    free(loom->apart.marks.list.items);
    free(loom->picks.items);
    free(loom->ends.items);
}

static bool render_strand(const struct strand *strand, bool is_root, struct file_id file, size_t first, size_t end,
                          struct loom *loom, struct totals *totals, struct error *err)
{
    struct totals *own = is_root ? NULL : totals_new(strand->form);
    loom->apart.totals = is_root ? totals : own;
    loom->apart.record_ends = loom->ends.items + 1 + first;
    bool ok = form_render(strand->form, file, &strand->rows, loom->picks.items + first, end - first, &loom->apart, err);
    if (own)
        totals_merge_nested(totals, own);
    totals_free(own);
    return ok;
}

/* Each entity's holes get numbers of their own, so that a compressor looks at the right record above. */
static void copy_record(const struct loom *loom, size_t i, uint32_t first_hole, struct rendering *out)
{
    struct record_end from = loom->ends.items[i], to = loom->ends.items[i + 1];
    uint32_t shift = (uint32_t)out->bytes.len - from.bytes;
    memcpy(out->bytes.data + out->bytes.len, loom->apart.bytes.data + from.bytes, to.bytes - from.bytes);
    out->bytes.len += to.bytes - from.bytes;
    for (uint32_t at = from.marks; at < to.marks; at++) {
        struct mark m = loom->apart.marks.list.items[at];
        out->marks.list.items[out->marks.list.count++] =
            (struct mark){ first_hole + m.hole, m.start + shift, m.end + shift, m.pad_end + shift };
    }
}

bool interleave_render(const struct strands *s, struct file_id file, const uint32_t *picks, size_t count,
                       struct loom *loom, struct rendering *out, struct error *err)
{
    size_t starts[MOST_MEMBERS + 2] = { 0 };
    LIST_RESERVE(loom->picks, count);
    LIST_RESERVE(loom->ends, count + 1)[0] = (struct record_end){ 0 };
    for (size_t i = 0; i < count; i++)
        starts[s->owners[picks[i]] + 2]++;
    for (size_t i = 0; i < s->count; i++)
        starts[i + 2] += starts[i + 1];
    for (size_t i = 0; i < count; i++)
        loom->picks.items[starts[s->owners[picks[i]] + 1]++] = s->rows[picks[i]];

    loom->apart.bytes.len = loom->apart.marks.list.count = loom->apart.marks.holes = 0;
    for (size_t i = 0; i < s->count; i++)
        if (starts[i + 1] > starts[i] &&
            !render_strand(&s->items[i], i == 0, file, starts[i], starts[i + 1], loom, out->totals, err))
            return false;

    uint32_t holes = loom->apart.marks.holes, last = (uint32_t)s->count - 1;
    out->left.data = NULL; /* form_render must take nothing in this buffer for granted */
    buffer_room(&out->bytes, loom->apart.bytes.len);
    LIST_RESERVE(out->marks.list, out->marks.list.count + loom->apart.marks.list.count);
    out->marks.holes = MAX(out->marks.holes, holes * (last + 1));
    for (size_t i = 0; i < count; i++) {
        uint8_t owner = s->owners[picks[i]];
        copy_record(loom, starts[owner]++, (last - owner) * holes, out);
    }
    return true;
}
