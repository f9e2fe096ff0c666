/* Undoes codec_write for one field. Whatever is read is written again and compared, so only bytes that the layout
 * could have made are accepted. quick.h takes the common cases first. */
#pragma once

#include "formats/layout/codec.h"

/* SHORT: the bytes end before anything is wrong. */
enum match { MATCH_WHOLE, MATCH_SHORT, MATCH_BAD };

/* Zero it and set `ascii` to start. Values lie in `mem` unless they lie in the field's own bytes. */
struct field_work {
    const unsigned char *ascii; /* each byte of the encoding as ASCII, or as something above it */
    struct arena mem;
    struct codec_work codec;
};
void field_work_free(struct field_work *w);

/* Sets *len to the length of the field that `rest` starts with. A field that ends with its line's content takes all of
 * `rest`, less the padding. */
enum match field_find_end(const struct codec *c, struct span rest, const struct field_work *w, size_t *len);
/* Finds the canonical value, other than NULL, that is written as `bytes`. */
bool field_read(const struct codec *c, struct span bytes, struct field_work *w, struct span *value);
/* Whether the value, or NULL, is written as `bytes`. */
bool field_holds(const struct codec *c, struct span bytes, struct span value, struct field_work *w);
/* Without the fill on its padded side. */
struct span field_unpadded(const struct codec *c, struct span bytes);
