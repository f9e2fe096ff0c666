#include "base/flush.h"

#include "base/files.h"

#include <fcntl.h>
#include <unistd.h>

/* These threads only wait for the disk. */
enum { FILES_A_THREAD = 16, MOST_THREADS = 16 };

void flush_add(struct flush_list *list, const char *path)
{
    LIST_ADD(list->paths, arena_text(&list->mem, span_of(path)));
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return; /* flushing says why */
    sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
    close(fd);
}

static bool add_visited(const char *path, void *list, struct error *err)
{
    (void)err;
    flush_add(list, path);
    return true;
}

bool flush_add_tree(struct flush_list *list, const char *path, struct error *err)
{
    return path_walk(path, add_visited, list, err);
}

bool flush_finish(struct flush_list *list, bool wanted, struct error *err)
{
    bool ok = wanted;
    size_t count = wanted ? list->paths.count : 0;
#pragma omp parallel for schedule(dynamic, 1) num_threads((int)MIN(count / FILES_A_THREAD + 1, MOST_THREADS))
    for (size_t i = 0; i < count; i++) {
        struct error failure;
        if (!file_flush(list->paths.items[i], &failure)) {
#pragma omp critical
            {
                *err = failure;
                ok = false;
            }
        }
    }
    free(list->paths.items);
    arena_free(&list->mem);
    return ok;
}
