#include "formats/value/signs.h"

#include "base/names.h"

static const struct {
    const char *name, *text;
} named_signs[] = {
    { "tab", "\t" }, { "\\t", "\t" },  { "comma", "," }, { "semicolon", ";" },  { "bar", "|" },
    { "pipe", "|" }, { "space", " " }, { "point", "." }, { "backslash", "\\" }, { "none", "" },
};

struct span sign_by_name(struct span text)
{
    for (size_t i = 0; i < COUNT_OF(named_signs); i++)
        if (names_match(text, span_of(named_signs[i].name)))
            return span_of(named_signs[i].text);
    return text;
}

const char *sign_name(struct span sign)
{
    for (size_t i = 0; i < COUNT_OF(named_signs); i++)
        if (span_equal(sign, span_of(named_signs[i].text)))
            return named_signs[i].name;
    return NULL;
}
