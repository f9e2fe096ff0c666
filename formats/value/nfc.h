/* Checks text, and puts it into Unicode's normal form C. */
#pragma once

#include "formats/batch.h"

/* Replaces `*cell` if its value is not in NFC. Returns NULL, or why it is no text. */
const struct flaw *nfc_compose(struct batch *b, struct cell *cell);
