/* A form is a layout compiled for one entity and one run. It is read-only, so any number of threads may prepare and
 * render with it at once. */
#pragma once

#include "formats/layout/layout.h"
#include "formats/marks.h"
#include "formats/rows.h"
#include "formats/value/number.h"

enum file_kind { FILE_UPSERT, FILE_DELETE };
extern const char *const file_kind_names[]; /* ends in NULL */

/* Everything that a form depends on beside its layout. A manifest records it, so that the files can be read back.
 * What it points to must outlive the form. */
struct form_spec {
    const char *entity;
    struct place at; /* of the entity in its job */
    struct schema schema;
    unsigned key_levels;
    int total; /* the column summed into the control total, or -1 */

    /* The job's nodes; NULL leaves the layout's default. */
    const struct node *encoding, *newline;
    const struct node *constants, *entity_constants; /* maps; the entity's win */

    /* Each member of a nested family has a form of its own, and the root's writes their upsert files' header and
     * trailer. A depth of 0 counts as 1, the root's. */
    bool nested;
    unsigned depth;

    bool incremental;
    uint64_t generation, base;
    const char *date;    /* YYYY-MM-DD */
    const char *created; /* a canonical timestamp */
};

/* Which of an entity's files is meant. */
struct file_id {
    enum file_kind kind;
    unsigned partition; /* from 1 */
    unsigned part;      /* from 1; higher only under a size cap */
};

struct form;

/* Lives in `mem`. NULL, blaming the usage, if the layout cannot write this entity or this kind of run. */
const struct form *form_compile(struct arena *mem, const struct layout *layout, const struct form_spec *spec,
                                struct error *err);

/* Turns the values and legacy keys into the bytes that will be written, and rejects each row with one that does not
 * fit. Needs no keys. Passes over rows flagged ROW_FILTERED. */
void form_prepare(const struct form *form, enum file_kind kind, struct rows *rows);
/* Whether that reads the legacy keys of upserts. */
bool form_writes_legacy(const struct form *form);
/* About how many bytes the average record of prepared rows will take; at least 1. */
size_t form_record_estimate(const struct form *form, const struct rows *rows);
/* Exactly how many bytes form_render will write for a prepared row that has its keys and operation. */
size_t form_record_size(const struct form *form, enum file_kind kind, const struct rows *rows, uint32_t row);
/* The most bytes that a file's header and trailer can take together; exact where their fields have widths. */
size_t form_frame_size(const struct form *form, enum file_kind kind);

/* The control totals of some records. Start with totals_new, which the caller frees with totals_free. */
struct totals;
struct totals *totals_new(const struct form *form);
void totals_clear(struct totals *t);
void totals_merge(struct totals *into, const struct totals *part);
/* Takes the totals of another form of the family: all but the sums and extremes of columns, which stay the root's. */
void totals_merge_nested(struct totals *root, const struct totals *member);
void totals_free(struct totals *t); /* accepts NULL */
uint64_t totals_records(const struct totals *t);
uint64_t totals_lines(const struct totals *t);
const struct sum *totals_sum(const struct totals *t); /* of the `total` column */

/* Where rendered bytes go; zero it to start. Each call below appends to all three. To use it again, set the length of
 * `bytes` and the count of `marks` to 0, and change nothing else in those two: padding that the buffer still holds
 * from the frame before is not written again. */
struct rendering {
    struct buffer bytes;
    struct marks marks; /* stays empty where lines do not repeat enough for marks to help */
    struct totals *totals;
    /* If not NULL, form_render notes here how far `bytes` and `marks` reach after each record that it is given. */
    struct record_end {
        uint32_t bytes, marks;
    } * record_ends;

    /* form_render's own: how its last call left things. */
    struct {
        const char *data;
        size_t len, marks;
        size_t old_marks; /* up to this count, the marks past the last one still describe the buffer */
        char fill;
    } left;
};

/* Renders the `count` rows listed in `picks`. Fails if a key or counter outgrows its field. */
bool form_render(const struct form *form, struct file_id file, const struct rows *rows, const uint32_t *picks,
                 size_t count, struct rendering *out, struct error *err);
bool form_header(const struct form *form, struct file_id file, struct rendering *out, struct error *err);
/* `out->totals` must hold the whole file so far, header included. */
bool form_trailer(const struct form *form, struct file_id file, struct rendering *out, struct error *err);

/* The name of the expanded file, and of the stored one before its compression's suffix. They differ only for a layout
 * that fixes the name of an archive's member. Both are plain names, in `mem`. */
struct file_names {
    const char *stored, *member;
};
bool form_file_names(const struct form *form, struct file_id file, struct arena *mem, struct file_names *out,
                     struct error *err);

/* A control file, script or copybook that goes with an entity's files. */
struct companion {
    const char *name;
    struct span text;
};
struct companions {
    struct companion *items;
    size_t count;
};
/* A file that was written, for the companions to name. */
struct written_file {
    struct file_id id;
    const char *path; /* as stored in the generation's folder */
    uint64_t records;
};
/* The results live in `mem`. */
bool form_companions(const struct form *form, const struct written_file *files, size_t count, struct arena *mem,
                     struct companions *out, struct error *err);
