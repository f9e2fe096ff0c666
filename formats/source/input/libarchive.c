#include "formats/source/input/libarchive.h"

#include "base/library.h"
#include "base/span.h"

bool libarchive_load(struct libarchive *lib, struct error *err)
{
#define LIBARCHIVE_PLACE(name) { "archive_" #name, offsetof(struct libarchive, name) },
    static const struct library_function functions[] = { LIBARCHIVE_FUNCTIONS(LIBARCHIVE_PLACE) };
    return library_load(&(struct library){ "libarchive.so.13", "libarchive13", functions, COUNT_OF(functions) }, lib,
                        err);
}
