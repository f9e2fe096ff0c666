/* Damages a loader file, before or after it is compressed. It must read the same whole with vector code as it does in
 * small frames without. */
#include "tests/fuzz/specimen.h"

enum { EDIT_BYTES = 4 };

/* An edit is its kind, a place in two bytes, and a byte to use. */
static void edit(struct buffer *file, const uint8_t how[EDIT_BYTES])
{
    size_t at = (size_t)(how[1] << 8 | how[2]) % (file->len + 1), len = MIN(how[3], file->len - at);
    buffer_room(file, UINT8_MAX);
    char *place = file->data + at;
    switch (how[0] % 4) {
    case 0: /* repeat */
        memmove(place + len, place, file->len - at);
        file->len += len;
        break;
    case 1: /* cut */
        memmove(place, place + len, file->len - at - len);
        file->len -= len;
        break;
    case 2: /* insert */
        memmove(place + 1, place, file->len++ - at);
        *place = (char)how[3];
        break;
    default:
        *place = (char)how[3];
    }
}

static void damage(struct buffer *file, struct span edits)
{
    for (size_t i = 0; i + EDIT_BYTES <= edits.len; i += EDIT_BYTES)
        edit(file, (const uint8_t *)edits.data + i);
}

static void pack(enum compression compression, struct span plain, size_t frame_size, struct buffer *out)
{
    struct error err;
    struct buffer frame = { 0 };
    struct packer *packer = packer_new(compression);
    struct sink *sink = sink_open(compression, "member", 0);
    size_t at = 0;
    do {
        struct span piece = { plain.data + at, MIN(frame_size, plain.len - at) };
        fuzz_require(packer_pack(packer, piece, &(struct marks){ 0 }, &frame, &err), "%s", err.message);
        buffer_add(out, sink_add(sink, buffer_span(&frame)));
    } while ((at += frame_size) < plain.len);
    buffer_add(out, sink_finish(sink));
    sink_free(sink);
    packer_free(packer);
    buffer_free(&frame);
}

static void compare_readings(struct specimen *s, const uint8_t choices[3], struct span stored_edits)
{
    struct buffer whole = { 0 }, pieces = { 0 }, stored = { 0 };
    struct error whole_err = { 0 }, pieces_err = { 0 };
    enum compression compression = stored_edits.len ? choices[2] % COMPRESSION_NONE : COMPRESSION_ZSTD;
    fuzz_use_vectors(true);
    bool whole_ok = specimen_read(s, COMPRESSION_NONE, buffer_span(&s->bytes), &whole, &whole_err);
    fuzz_use_vectors(false);
    pack(compression, buffer_span(&s->bytes), s->bytes.len / 8 + 1 + choices[2], &stored);
    damage(&stored, stored_edits);
    bool pieces_ok = specimen_read(s, compression, buffer_span(&stored), &pieces, &pieces_err);
    /* Damage may drop whole frames, which only the digest shows. */
    fuzz_require(stored_edits.len ||
                     (whole_ok == pieces_ok && (!whole_ok || span_equal(buffer_span(&whole), buffer_span(&pieces)))),
                 "two readings differ:\n%s%s\n%s%s", buffer_text(&whole), whole_err.message, buffer_text(&pieces),
                 pieces_err.message);
    buffer_free(&whole);
    buffer_free(&pieces);
    buffer_free(&stored);
}

void fuzz_verify(struct span input)
{
    struct specimen s = { 0 };
    uint8_t choices[3];
    if (input.len < sizeof choices)
        return;
    memcpy(choices, input.data, sizeof choices);
    input = (struct span){ input.data + sizeof choices, input.len - sizeof choices };
    struct span edits = fuzz_part(&input), stored_edits = fuzz_part(&input);
    const char *const *builtin = layout_builtin_names();
    size_t count = 1;
    while (builtin[count])
        count++;
    fuzz_write("layout.yaml", input);
    if (specimen_compile(&s, input.len ? "layout.yaml" : builtin[choices[0] % count], choices[1]) &&
        specimen_render(&s, span_of(""))) {
        buffer_room(&s.bytes, 0);
        damage(&s.bytes, edits);
        compare_readings(&s, choices, stored_edits);
    }
    specimen_free(&s);
}
