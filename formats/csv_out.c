#include "formats/csv_out.h"

#include "formats/value/utf8.h"

#include <csv.h>

/* Readers that find the delimiter by themselves must not meet another candidate outside quotes. */
static const bool needs_quotes[256] = {
    [','] = true, ['"'] = true, ['\n'] = true, ['\r'] = true, ['\t'] = true, [';'] = true, ['|'] = true, [0x1a] = true
};

void csv_add(struct buffer *out, struct span value)
{
    if (!value.data)
        return;
    bool quoted = !value.len || value.data[0] == ' ' || value.data[value.len - 1] == ' ';
    for (size_t i = 0; i < value.len; i++)
        quoted |= needs_quotes[(unsigned char)value.data[i]];
    if (!quoted) {
        buffer_add(out, value);
        return;
    }
    size_t room = 2 * value.len + 2;
    char *end = buffer_room(out, room);
    out->len += csv_write(end, room, value.data, value.len);
}

void csv_add_for_sheet(struct buffer *out, struct span value)
{
    if (!value.len)
        return;
    struct buffer safe = { 0 };
    struct span trimmed = span_trim(value);
    if (trimmed.len && trimmed.data[0] && strchr("=+-@\t\r\n", trimmed.data[0]))
        buffer_add_byte(&safe, '\'');
    size_t copied = 0;
    for (size_t at = 0; at < value.len;) {
        int32_t code;
        size_t len = utf8_decode(value, at, &code);
        if (len && (code >= ' ' || code == '\t' || code == '\n' || code == '\r')) {
            at += len;
            continue;
        }
        buffer_add(&safe, (struct span){ value.data + copied, at - copied });
        buffer_printf(&safe, "\\x%02X", (unsigned char)value.data[at]);
        copied = ++at;
    }
    buffer_add(&safe, (struct span){ value.data + copied, value.len - copied });
    csv_add(out, buffer_span(&safe));
    buffer_free(&safe);
}

void csv_add_number(struct buffer *out, uint64_t number)
{
    char digits[20];
    size_t first = sizeof digits;
    do
        digits[--first] = (char)('0' + number % 10);
    while (number /= 10);
    buffer_add(out, (struct span){ digits + first, sizeof digits - first });
}
