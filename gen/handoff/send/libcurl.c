#include "gen/handoff/send/libcurl.h"

#include "base/library.h"
#include "base/span.h"

bool libcurl_open(struct libcurl *curl, struct error *err)
{
#define LIBCURL_PLACE(name) { "curl_" #name, offsetof(struct libcurl, name) },
    static const struct library_function functions[] = { LIBCURL_FUNCTIONS(LIBCURL_PLACE) };
    if (!library_load(&(struct library){ "libcurl.so.4", "libcurl4", functions, COUNT_OF(functions) }, curl, err))
        return false;
    CURLcode code = curl->global_init(CURL_GLOBAL_DEFAULT);
    return code == CURLE_OK ||
           error_system(err, NOWHERE, "install libcurl again", "cannot start libcurl: %s", curl->easy_strerror(code));
}

void libcurl_close(const struct libcurl *curl)
{
    curl->global_cleanup();
}
