#include "tests/support/project.h"

#include "base/figures.h"

const struct manifest *run_job(const char *options)
{
    struct error err;
    struct outcome done = shell_expect(0, RUN " --json %s", options);
    const struct manifest *m = manifest_parse(test_arena(), span_of(done.out), "the output", &err);
    assert_ok(m, &err);
    return m;
}

const char *loader_text(const struct manifest *m, const struct manifest_file *file)
{
    static const char *const expanders[] = { "zstd -dc", "gzip -dc", "unzip -p", "cat" };
    struct figure generation = figure_generation(m->generation);
    const char *path =
        arena_printf(test_arena(), "out/%s/%s", m->kind == RUN_TRIAL ? TRIAL_FOLDER : generation.text, file->path);
    return m->compression == COMPRESSION_NONE ? read_text(path)
                                              : shell_expect(0, "%s '%s'", expanders[m->compression], path).out;
}

const char *entity_text(const struct manifest *m, const char *entity, enum file_kind kind)
{
    const struct manifest_entity *e = manifest_find(m, entity);
    const char *text = "";
    for (size_t i = 0; e && i < e->file_count; i++)
        if (e->files[i].id.kind == kind)
            text = arena_printf(test_arena(), "%s%s", text, loader_text(m, &e->files[i]));
    return text;
}

const char *folder_checksum(const char *path)
{
    return shell_expect(0, "find %s -type f | sort | xargs -r cksum | cksum", path).out;
}
