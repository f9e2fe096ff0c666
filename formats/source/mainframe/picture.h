/* PICTURE, USAGE and SIGN: what an elementary item holds, and how many bytes it takes. */
#pragma once

#include "formats/source/mainframe/item.h"

enum usage {
    USAGE_UNSTATED,
    USAGE_DISPLAY,
    USAGE_PACKED,
    USAGE_BINARY,
    USAGE_NATIVE,
    USAGE_SINGLE,
    USAGE_DOUBLE,
    USAGE_NATIONAL,
    USAGE_DBCS,
    USAGE_POINTER,
    USAGE_LONG_POINTER,
    USAGE_FOREIGN, /* of some compiler, but not IBM's */
};

/* USAGE_UNSTATED if the word is none. */
enum usage usage_of(const char *word);

struct description {
    const char *picture; /* NULL if there is none */
    enum usage usage;
    enum number_sign sign; /* SIGN_NONE if not stated */
    bool own_sign;         /* stated on the item, and not on a group above */
};

/* Sets the item's kind, size and number. `point` is the decimal point of edited pictures. Errors are at `item->at`. */
bool picture_describe(struct arena *mem, const struct description *d, char point, struct item *item, struct error *err);
