#include "formats/source/input/paths.h"

#include "base/files.h"

#include <errno.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

static bool no_such_file(struct arena *mem, const char *path, struct place at, struct error *err)
{
    const char *slash = strrchr(path, '/');
    const char **siblings = folder_list(mem, path_folder(mem, path), err);
    const char *nearest = siblings ? names_nearest(siblings, slash ? slash + 1 : path) : NULL;
    error_usage(err, at, at.file ? "check the path, which is relative to the job file" : "check the path",
                "there is no file %s", path);
    return nearest && error_hint(err, "did you mean `%s`?", nearest);
}

static void add_file(struct input_paths *out, const char *path, const struct stat *status)
{
    uint64_t size = S_ISREG(status->st_mode) ? (uint64_t)status->st_size : 0;
    LIST_ADD(out->list, (struct input_path){ path, size, status->st_dev, status->st_ino });
}

/* Wildcards in the name of the job's own folder are plain text. */
static const char *escape_wildcards(struct arena *mem, const char *folder)
{
    char *escaped = arena_zeroed(mem, 2 * strlen(folder) + 1, 1);
    for (char *out = escaped; *folder; *out++ = *folder++)
        if (strchr(WILDCARDS "\\", *folder))
            *out++ = '\\';
    return escaped;
}

/* A folder that cannot be listed may hold some of the files. */
static int stop_unless_missing(const char *path, int number)
{
    (void)path;
    return number != ENOENT && number != ENOTDIR;
}

static bool add_matches(struct arena *mem, const struct node *item, const char *folder, struct input_paths *out,
                        struct error *err)
{
    const char *pattern = path_join(mem, folder ? escape_wildcards(mem, folder) : NULL, item->text);
    size_t before = out->list.count;
    glob_t found = { 0 };
    int result = glob(pattern, GLOB_NOSORT, stop_unless_missing, &found);
    bool ok = result == 0 || result == GLOB_NOMATCH || error_errno(err, "search", pattern);
    for (size_t i = 0; ok && i < found.gl_pathc; i++) {
        struct stat status;
        const char *path = arena_text(mem, span_of(found.gl_pathv[i]));
        ok = stat(path, &status) == 0 || error_errno(err, "open", path);
        if (ok && !S_ISDIR(status.st_mode))
            add_file(out, path, &status);
    }
    globfree(&found);
    return ok &&
           (out->list.count > before || error_usage(err, item->at, "check the pattern, in which letter case counts",
                                                    "no file matches %s", path_join(mem, folder, item->text)));
}

static bool add_item(struct arena *mem, const struct node *item, const char *folder, struct input_paths *out,
                     struct error *err)
{
    const char *path = strcmp(item->text, "-") == 0 ? NULL : path_join(mem, folder, item->text);
    struct stat status;
    if ((path ? stat(path, &status) : fstat(STDIN_FILENO, &status)) != 0) {
        if (!path || (errno != ENOENT && errno != ENOTDIR))
            return error_errno(err, "open", path ? path : "standard input");
        return strpbrk(item->text, WILDCARDS) ? add_matches(mem, item, folder, out, err)
                                              : no_such_file(mem, path, item->at, err);
    }
    if (path && S_ISDIR(status.st_mode)) {
        error_usage(err, item->at, NULL, "%s is a folder", path);
        return error_hint(err, "name a file, or several with a pattern such as \"%s/*.csv\"", item->text);
    }
    add_file(out, path, &status);
    return true;
}

static const char *shown(const struct input_path *p)
{
    return p->path ? p->path : "-";
}

static int by_path(const void *a, const void *b)
{
    return strcmp(shown(a), shown(b));
}

static int by_identity(const void *a, const void *b)
{
    const struct input_path *x = a, *y = b;
    if (x->device != y->device)
        return x->device < y->device ? -1 : 1;
    return (x->inode > y->inode) - (x->inode < y->inode);
}

bool paths_find(struct arena *mem, const struct node *paths, const char *folder, struct input_paths *out,
                struct error *err)
{
    for (size_t i = 0; i < node_count(paths); i++)
        if (!add_item(mem, node_item(paths, i), folder, out, err))
            return false;
    struct input_path *files = out->list.items;
    if (out->list.count < 2)
        return true;
    qsort(files, out->list.count, sizeof *files, by_identity);
    for (size_t i = 1; i < out->list.count; i++)
        if (by_identity(&files[i - 1], &files[i]) == 0)
            return error_usage(err, paths->at, "name each file once, or its rows would be read twice",
                               "%s and %s are the same file", shown(&files[i - 1]), shown(&files[i]));
    qsort(files, out->list.count, sizeof *files, by_path);
    return true;
}
