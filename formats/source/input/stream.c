#include "formats/source/input/stream.h"

#include <stdlib.h>

bool stream_read(struct stream *s, char *into, size_t size, size_t *got, struct error *err)
{
    size_t more = 0;
    *got = MIN(size, s->peek_len - s->peek_at);
    if (*got)
        memmove(into, s->peeked + s->peek_at, *got);
    s->peek_at += *got;
    if (*got == size || s->ended)
        return true;
    if (!s->fill(s, into + *got, size - *got, &more, err))
        return false;
    *got += more;
    s->ended = *got < size;
    return true;
}

bool stream_peek(struct stream *s, struct span *start, struct error *err)
{
    size_t got;
    if (!stream_read(s, s->peeked, STREAM_PEEK, &got, err))
        return false;
    s->peek_len = got;
    *start = (struct span){ s->peeked, got };
    return true;
}

struct stream *stream_pop(struct stream *s)
{
    struct stream *below = s->below;
    if (s->release)
        s->release(s);
    free(s);
    return below;
}

bool stream_damaged(const struct stream *s, const char *format, const char *detail, struct error *err)
{
    return error_data(err, ((struct place){ s->name, 0 }), "fetch the file again, as binary, once it is fully written",
                      "the %s data is cut short or corrupt%s%s", format, detail ? ": " : "", detail ? detail : "");
}
