#include "base/library.h"

#include <dlfcn.h>
#include <string.h>

bool library_load(const struct library *library, void *table, struct error *err)
{
    void *handle = dlopen(library->file, RTLD_LAZY);
    for (size_t i = 0; i < library->count; i++) {
        void *function = handle ? dlsym(handle, library->functions[i].name) : NULL;
        if (!function) {
            error_system(err, NOWHERE, NULL, "cannot load %s: %s", library->file, dlerror());
            return error_hint(err, "install it (on Debian, the package %s)", library->package);
        }
        memcpy((char *)table + library->functions[i].offset, &function, sizeof function);
    }
    return true;
}
