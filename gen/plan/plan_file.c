#include "gen/plan/plan_file.h"

#include "base/files.h"
#include "base/names.h"
#include "gen/plan/wording.h"

enum { MOST_PLAN_BYTES = 256 << 20 };
static const char MAKE_AGAIN[] = "make the file with `loadsmith plan ... --json`";

static json_t *entity_to_json(const struct plan *plan, size_t index)
{
    const struct workload_entity *entity = &plan->workload->entities[index];
    const struct cost *cost = &entity->upserts.cost;
    return json_pack("{ss sI sI sI si sf sf sf sI}", "name", entity->name, "records",
                     (json_int_t)entity->upserts.records, "deletes", (json_int_t)entity->deletes.records, "largest_key",
                     (json_int_t)entity->upserts.largest_key, "partitions", (int)plan->partitions[index],
                     "seconds_per_record", cost->per_record, "seconds_per_file", cost->per_file, "slowdown",
                     cost->slowdown, "timings", (json_int_t)cost->samples);
}

static json_t *step_to_json(const struct plan *plan, const struct step *step)
{
    const struct workload *w = plan->workload;
    size_t entity = entity_of(w->order, step->stage);
    uint64_t records = share_records(workload_share(w, step->stage), plan->partitions[entity], step->part);
    return json_pack("{ss ss sI sI si sf sf}", "entity", w->entities[entity].name, "kind",
                     step->stage < w->count ? "upsert" : "delete", "partition", (json_int_t)step->part + 1, "records",
                     (json_int_t)records, "slot", (int)step->slot + 1, "start", step->start, "end", step->end);
}

json_t *plan_to_json(const struct plan *plan)
{
    const struct workload *w = plan->workload;
    struct arena mem = { 0 };
    json_t *entities = json_array(), *schedule = json_array(), *critical = json_array(), *assumed = json_array();
    for (size_t i = 0; i < w->count; i++)
        if (workload_share(w, i))
            json_array_append_new(entities, memory_checked(entity_to_json(plan, i)));
    for (size_t i = 0; i < plan->schedule.count; i++)
        json_array_append_new(schedule, memory_checked(step_to_json(plan, &plan->schedule.items[i])));
    for (size_t i = 0; i < plan->critical.count; i++)
        json_array_append_new(critical, json_string(describe_stage(&mem, w, plan->critical.items[i])));
    for (const char **sentence = describe_assumptions(&mem, plan); *sentence; sentence++)
        json_array_append_new(assumed, json_string(*sentence));
    arena_free(&mem);
    return memory_checked(json_pack(
        "{si sf sf so* so so so so}", "slots", (int)plan->slots, "makespan_seconds", plan->schedule.makespan,
        "lower_bound_seconds", plan->bound.seconds, "window_seconds", plan->window > 0 ? json_real(plan->window) : NULL,
        "critical_path", critical, "assumptions", assumed, "entities", entities, "schedule", schedule));
}

static json_t *parse_plan(const char *path, struct error *err)
{
    struct buffer text = { 0 };
    json_t *root = NULL;
    if (file_read(path, MOST_PLAN_BYTES, &text, err)) {
        size_t mark = strncmp(buffer_text(&text), "\xef\xbb\xbf", 3) == 0 ? 3 : 0; /* as Notepad saves it */
        json_error_t problem;
        root = json_loadb(text.data + mark, text.len - mark, JSON_REJECT_DUPLICATES, &problem);
        if (!root)
            error_usage(err, ((struct place){ path, (uint64_t)MAX(problem.line, 0) }), MAKE_AGAIN,
                        "this is not JSON in UTF-8: %s", problem.text);
    }
    buffer_free(&text);
    return root;
}

static bool read_entity(const json_t *entity, struct place at, const char *const *names, unsigned most, unsigned *read,
                        struct error *err)
{
    const char *name = json_string_value(json_object_get(entity, "name"));
    if (!name)
        return error_usage(err, at, MAKE_AGAIN, "an entity of the plan has no `name`");
    int index = names_find(names, name);
    if (index < 0) {
        error_usage(err, at, NULL, "the plan has an entity `%s`, which the job lacks", name);
        return names_suggest(err, names, name);
    }
    if (read[index])
        return error_usage(err, at, "remove one of them", "the plan has `%s` twice", name);
    json_int_t count = json_integer_value(json_object_get(entity, "partitions"));
    if (count < 1 || count > (json_int_t)most)
        return error_usage(err, at, MAKE_AGAIN, "%s: `partitions` is not a whole number from 1 to %u", name, most);
    read[index] = (unsigned)count;
    return true;
}

bool plan_read_partitions(const char *path, const char *const *names, unsigned most, unsigned *partitions,
                          struct error *err)
{
    json_t *root = parse_plan(path, err);
    if (!root)
        return false;
    size_t count = 0;
    while (names[count])
        count++;
    unsigned *read = memory_zeroed(count + 1, sizeof *read);
    struct place at = { path, 0 };
    const json_t *entities = json_object_get(root, "entities");
    bool ok =
        json_array_size(entities) > 0 || error_usage(err, at, MAKE_AGAIN, "this is no plan: it lists no entities");
    for (size_t i = 0; ok && i < json_array_size(entities); i++)
        ok = read_entity(json_array_get(entities, i), at, names, most, read, err);
    for (size_t i = 0; ok && i < count; i++)
        partitions[i] = read[i] ? read[i] : partitions[i];
    free(read);
    json_decref(root);
    return ok;
}
