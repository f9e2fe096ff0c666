#include "cli/command.h"

#include "base/names.h"

#include <inttypes.h>

#define COMMAND(name) extern const struct command name##_command;
#include "commands.inc"
#undef COMMAND

const struct command *const commands[] = {
#define COMMAND(name) &name##_command,
#include "commands.inc"
#undef COMMAND
    NULL
};

static const struct option_spec job_options[] = {
    { "state", "DIR", "use this state folder instead of the job's" },
    { "output", "DIR", "use this output folder instead of the job's" },
    { "set", "NAME=VALUE", "fill ${NAME} in the job; may be repeated" },
};
static const struct option_spec json_option = { "json", NULL, "print the result as one JSON object" };
static const struct option_spec help_option = { "help", NULL, "show this help" };

const struct option_spec *command_options(struct arena *mem, const struct command *command)
{
    size_t own = 0, count = 0;
    while (command->options && command->options[own].name)
        own++;
    struct option_spec *all = ARENA_NEW(mem, struct option_spec, own + COUNT_OF(job_options) + 3);
    for (size_t i = 0; i < own; i++)
        all[count++] = command->options[i];
    for (size_t i = 0; command->takes_job && i < COUNT_OF(job_options); i++)
        all[count++] = job_options[i];
    if (command->takes_json)
        all[count++] = json_option;
    all[count] = help_option;
    return all;
}

static const struct option_spec *find_option(struct arguments *args, const char *typed, struct error *err)
{
    const struct option_spec *options = command_options(args->mem, args->command);
    size_t count = 0;
    for (; options[count].name; count++)
        if (strncmp(typed, "--", 2) == 0 && strcmp(options[count].name, typed + 2) == 0)
            return &options[count];
    const char **names = ARENA_NEW(args->mem, const char *, count + 1);
    for (size_t i = 0; i < count; i++)
        names[i] = arena_printf(args->mem, "--%s", options[i].name);
    error_usage(err, NOWHERE, NULL, "`%s` has no option %s", args->command->name, typed);
    names_suggest(err, names, typed);
    return NULL;
}

/* Takes "--name", "--name=value" or "--name value", and leaves *words on the last one used. */
static bool take_option(struct arguments *args, char ***words, struct error *err)
{
    const char *word = strcmp(**words, "-h") == 0 ? "--help" : **words;
    size_t name_len = strcspn(word, "=");
    const struct option_spec *option = find_option(args, arena_text(args->mem, (struct span){ word, name_len }), err);
    if (!option)
        return false;
    const char *value = word[name_len] ? word + name_len + 1 : NULL;
    if (value && !option->value)
        return error_usage(err, NOWHERE, "leave the value out", "--%s takes no value", option->name);
    if (!value && option->value) {
        value = *++*words;
        if (!value || strncmp(value, "--", 2) == 0) {
            error_usage(err, NOWHERE, NULL, "--%s needs a value", option->name);
            return error_hint(err, "write --%s %s", option->name, option->value);
        }
    }
    args->options[args->option_count++] = (struct given_option){ option->name, value ? value : "" };
    return true;
}

static bool check_operands(const struct arguments *args, struct error *err)
{
    const struct command *c = args->command;
    if (args->operand_count > c->most_operands)
        error_usage(err, NOWHERE, NULL, "`%s` does not expect \"%s\"", c->name, args->operands[c->most_operands]);
    else if (args->operand_count < c->least_operands)
        error_usage(err, NOWHERE, NULL, "`%s` needs more arguments", c->name);
    else
        return true;
    return error_hint(err, "usage: loadsmith %s %s", c->name, c->operands);
}

bool arguments_parse(struct arguments *args, char **words, struct error *err)
{
    size_t count = 0, program_words = 0;
    while (words[count])
        count++;
    args->operands = ARENA_NEW(args->mem, const char *, count + 1);
    args->program = ARENA_NEW(args->mem, const char *, count + 1);
    args->options = ARENA_NEW(args->mem, struct given_option, count);
    for (bool past_options = false; *words; words++) {
        if (past_options && args->command->takes_program)
            args->program[program_words++] = *words;
        else if (past_options || (*words)[0] != '-' || !(*words)[1])
            args->operands[args->operand_count++] = *words;
        else if (strcmp(*words, "--") == 0)
            past_options = true;
        else if (!take_option(args, &words, err))
            return false;
    }
    args->json = option_given(args, "json");
    args->help = option_given(args, "help");
    return args->help || check_operands(args, err);
}

const char *option_text(const struct arguments *args, const char *name)
{
    for (size_t i = args->option_count; i-- > 0;)
        if (strcmp(args->options[i].name, name) == 0)
            return args->options[i].value;
    return NULL;
}

bool option_given(const struct arguments *args, const char *name)
{
    return option_text(args, name) != NULL;
}

const char **option_all(const struct arguments *args, const char *name)
{
    const char **values = ARENA_NEW(args->mem, const char *, args->option_count + 1);
    for (size_t i = 0, count = 0; i < args->option_count; i++)
        if (strcmp(args->options[i].name, name) == 0)
            values[count++] = args->options[i].value;
    return values;
}

bool option_number(const struct arguments *args, const char *name, uint64_t least, uint64_t most, uint64_t *out,
                   struct error *err)
{
    const char *text = option_text(args, name);
    if (!text || (span_to_number(span_of(text), out) && *out >= least && *out <= most))
        return true;
    error_usage(err, NOWHERE, NULL, "--%s cannot be \"%s\"", name, text);
    return error_hint(err, "give a whole number from %" PRIu64 " to %" PRIu64, least, most);
}
