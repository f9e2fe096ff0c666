#include "formats/source/delimited/reader.h"

enum { FIRST_LOOK = 16 << 10 };

static void end_last_line(struct buffer *text, size_t start)
{
    while (text->len > start && text->data[text->len - 1] == '\x1a')
        text->len--;
    if (text->len > start && text->data[text->len - 1] != '\n' && text->data[text->len - 1] != '\r')
        buffer_add_byte(text, '\n');
}

/* `text` holds the file's bytes from `start` on. */
static bool read_more(struct reader *r, size_t size, struct buffer *text, size_t start, struct error *err)
{
    size_t got;
    if (!input_read(r->input, buffer_room(text, size), size, &got, err))
        return false;
    text->len += got;
    r->drained = got < size;
    if (r->drained)
        end_last_line(text, start);
    return true;
}

bool reader_start(struct reader *r, struct error *err)
{
    r->ahead.len = r->taken = 0;
    if (!read_more(r, FIRST_LOOK, &r->ahead, 0, err))
        return false;
    if (r->ahead.len >= 3 && memcmp(r->ahead.data, "\xef\xbb\xbf", 3) == 0)
        r->taken = 3;
    return true;
}

struct span reader_ahead(const struct reader *r)
{
    return (struct span){ r->ahead.data + r->taken, r->ahead.len - r->taken };
}

bool reader_look(struct reader *r, size_t size, struct error *err)
{
    while (!r->drained && reader_ahead(r).len < size)
        if (!read_more(r, size - reader_ahead(r).len, &r->ahead, r->taken, err))
            return false;
    return true;
}

bool reader_take(struct reader *r, size_t size, struct buffer *text, struct error *err)
{
    struct span ahead = reader_ahead(r);
    ahead.len = MIN(ahead.len, size);
    buffer_room(text, size + 1);
    buffer_add(text, ahead);
    r->taken += ahead.len;
    if (ahead.len == size || r->drained)
        return true;
    r->ahead.len = r->taken = 0;
    return read_more(r, size - ahead.len, text, BATCH_TEXT_START, err);
}

void reader_put_back(struct reader *r, struct span bytes)
{
    if (r->ahead.len)
        r->taken -= bytes.len;
    else
        buffer_add(&r->ahead, bytes);
}

bool reader_at_end(const struct reader *r)
{
    return r->drained && r->taken == r->ahead.len;
}

void reader_free(struct reader *r)
{
    buffer_free(&r->ahead);
}
