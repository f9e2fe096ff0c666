#include "gen/handoff/send/libcurl.h"

#include "base/span.h"

#include <dlfcn.h>

bool libcurl_open(struct libcurl *curl, struct error *err)
{
    static const char remedy[] = "install libcurl (on Debian, the package libcurl4)";
#define LIBCURL_SYMBOL(name) { "curl_" #name, offsetof(struct libcurl, name) },
    static const struct {
        const char *name;
        size_t offset;
    } symbols[] = { LIBCURL_FUNCTIONS(LIBCURL_SYMBOL) };

    /* It is never unloaded, since its TLS library leaves exit handlers behind. */
    void *library = dlopen("libcurl.so.4", RTLD_LAZY);
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        void *function = library ? dlsym(library, symbols[i].name) : NULL;
        if (!function)
            return error_system(err, NOWHERE, remedy, "cannot load libcurl: %s", dlerror());
        memcpy((char *)curl + symbols[i].offset, &function, sizeof function);
    }
    CURLcode code = curl->global_init(CURL_GLOBAL_DEFAULT);
    return code == CURLE_OK ||
           error_system(err, NOWHERE, remedy, "cannot start libcurl: %s", curl->easy_strerror(code));
}

void libcurl_close(const struct libcurl *curl)
{
    curl->global_cleanup();
}
