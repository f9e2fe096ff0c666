#include "base/files.h"
#include "formats/csv_out.h"
#include "mapping/tally.h"

static void add_codes(struct buffer *out, const struct rule_count *rule)
{
    for (size_t i = 0; i < rule->unknown_codes; i++) {
        const char *const fields[] = { rule->column, rule->rule, rule->codes[i].code };
        for (size_t field = 0; field < COUNT_OF(fields); field++) {
            csv_add_for_sheet(out, span_of(fields[field]));
            buffer_add_byte(out, ',');
        }
        csv_add_number(out, rule->codes[i].rows);
        buffer_add_byte(out, '\n');
    }
}

bool tally_write_codes(const struct tally_results *results, const char *folder, const char *entity, struct error *err)
{
    struct arena mem = { 0 };
    struct buffer text = { 0 };
    buffer_add_text(&text, "\ufeffcolumn,rule,code,rows\n");
    size_t heading = text.len;
    for (size_t i = 0; i < results->rule_count; i++)
        add_codes(&text, &results->rules[i]);
    folder = path_join(&mem, folder, UNKNOWN_CODES_FOLDER);
    bool ok = text.len == heading ||
              (folder_make(folder, FOLDER_SHARED, err) &&
               file_write(arena_printf(&mem, "%s/%s.csv", folder, entity), FILE_SHARED, buffer_span(&text), err));
    buffer_free(&text);
    arena_free(&mem);
    return ok;
}
