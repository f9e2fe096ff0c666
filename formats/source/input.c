#include "formats/source/input.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

struct input {
    struct arena mem;
    LIST(const char *) paths; /* NULL stands for standard input */
    size_t next;
    int fd;
    const char *name;
    uint64_t size, position;
};

static const struct node *paths_of(const struct node *spec)
{
    return spec->kind == NODE_MAP ? node_get(spec, "path") : spec;
}

bool input_check(const struct node *spec, struct error *err)
{
    const char *text;
    if (spec->kind == NODE_MAP && !node_need(spec, "path", "a source", err))
        return false;
    const struct node *paths = paths_of(spec);
    if (!node_count(paths))
        return error_usage(err, paths->at, "name at least one file", "the list of files is empty");
    for (size_t i = 0; i < node_count(paths); i++)
        if (!node_text(node_item(paths, i), &text, err))
            return false;
    return node_text(node_get(spec, "member"), &text, err);
}

struct input *input_open(const struct source_request *request, struct error *err)
{
    struct input *in = memory_zeroed(1, sizeof *in);
    in->fd = -1;
    const struct node *paths = paths_of(request->spec);
    for (size_t i = 0; i < node_count(paths); i++) {
        const struct node *item = node_item(paths, i);
        const char *path = strcmp(item->text, "-") ? path_join(&in->mem, request->folder, item->text) : NULL;
        struct stat status = { 0 };
        if (path && stat(path, &status) != 0) {
            error_set_errno(err, "open", path)->blame = BLAME_USAGE;
            input_close(in);
            return NULL;
        }
        in->size += (uint64_t)status.st_size;
        LIST_ADD(in->paths, path);
    }
    return in;
}

enum pull input_next_file(struct input *in, struct error *err)
{
    if (in->next == in->paths.count)
        return PULL_END;
    if (in->fd >= 0)
        close(in->fd);
    const char *path = in->paths.items[in->next++];
    in->name = path ? path : "standard input";
    in->fd = path ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
    if (in->fd >= 0)
        return PULL_ROWS;
    error_errno(err, "open", in->name);
    return PULL_FAILED;
}

const char *input_file_name(const struct input *in)
{
    return in->name;
}

bool input_read(struct input *in, char *into, size_t size, size_t *got, struct error *err)
{
    bool ok = fd_read(in->fd, into, size, got, in->name, err);
    in->position += *got;
    return ok;
}

uint64_t input_size(const struct input *in)
{
    return in->size;
}

uint64_t input_position(const struct input *in)
{
    return in->position;
}

void input_close(struct input *in)
{
    if (!in)
        return;
    if (in->fd >= 0)
        close(in->fd);
    free(in->paths.items);
    arena_free(&in->mem);
    free(in);
}
