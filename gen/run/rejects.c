#include "gen/run/rejects.h"

#include "base/files.h"
#include "formats/csv_out.h"

enum { WRITE_EVERY = 1 << 20 };

/* The byte-order mark tells a spreadsheet that this is UTF-8. */
static const char heading[] = "\xef\xbb\xbf"
                              "file,line,column,value,reason,row\n";

static void count_reason(struct reject_log *log, const struct reject *r)
{
    for (size_t i = 0; i < log->reasons.count; i++) {
        struct manifest_reason *known = &log->reasons.items[i];
        if (known->column == r->column &&
            (known->reason == r->flaw->reason || strcmp(known->reason, r->flaw->reason) == 0)) {
            known->count++;
            return;
        }
    }
    LIST_ADD(log->reasons, (struct manifest_reason){ r->column, r->flaw->reason, 1 });
}

static void add_field(struct buffer *out, struct span value)
{
    csv_add_for_sheet(out, value);
    buffer_add_byte(out, ',');
}

static void add_raw_row(struct buffer *out, const struct batch *b, uint32_t row)
{
    struct span raw = batch_span(b, b->origins[row].raw);
    if (!b->binary) {
        csv_add_for_sheet(out, raw);
        return;
    }
    buffer_add_text(out, "0x");
    for (size_t i = 0; i < raw.len; i++) {
        buffer_add_byte(out, "0123456789ABCDEF"[(unsigned char)raw.data[i] >> 4]);
        buffer_add_byte(out, "0123456789ABCDEF"[raw.data[i] & 15]);
    }
}

static void add_line(struct buffer *out, const struct batch *b, const struct reject *r, struct buffer *reason)
{
    struct place at = batch_place(b, r->row);
    add_field(out, span_of(at.file));
    csv_add_number(out, at.line);
    buffer_add_byte(out, ',');
    add_field(out, span_of(r->column ? r->column : ""));
    add_field(out, r->value);
    reason->len = 0;
    buffer_add_text(reason, r->flaw->reason);
    if (r->detail)
        buffer_printf(reason, " (%s)", r->detail);
    add_field(out, buffer_span(reason));
    add_raw_row(out, b, r->row);
    buffer_add_byte(out, '\n');
}

static bool write_pending(struct reject_log *log, struct error *err)
{
    struct arena mem = { 0 };
    bool ok = log->started || (folder_make(path_folder(&mem, log->path), FOLDER_SHARED, err) &&
                               file_write(log->path, FILE_SHARED, span_of(heading), err));
    ok = ok && file_append(log->path, buffer_span(&log->pending), err);
    log->started = true;
    log->pending.len = 0;
    arena_free(&mem);
    return ok;
}

bool reject_log_add(struct reject_log *log, const struct batch *b, struct error *err)
{
    struct buffer reason = { 0 };
    bool ok = true;
    for (size_t i = 0; ok && i < b->rejects.count; i++) {
        count_reason(log, &b->rejects.items[i]);
        add_line(&log->pending, b, &b->rejects.items[i], &reason);
        ok = log->pending.len < WRITE_EVERY || write_pending(log, err);
    }
    buffer_free(&reason);
    return ok;
}

bool reject_log_finish(struct reject_log *log, struct arena *mem, struct manifest_entity *summary, struct error *err)
{
    summary->reasons = ARENA_NEW(mem, struct manifest_reason, log->reasons.count);
    for (size_t i = 0; i < log->reasons.count; i++) {
        const struct manifest_reason *r = &log->reasons.items[i];
        size_t at = summary->reason_count++;
        for (; at && summary->reasons[at - 1].count < r->count; at--)
            summary->reasons[at] = summary->reasons[at - 1];
        summary->reasons[at] =
            (struct manifest_reason){ r->column ? arena_text(mem, span_of(r->column)) : NULL, r->reason, r->count };
    }
    return !log->pending.len || write_pending(log, err);
}

void reject_log_free(struct reject_log *log)
{
    buffer_free(&log->pending);
    free(log->reasons.items);
}
