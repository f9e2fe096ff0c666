#include "base/memory.h"
#include "base/names.h"
#include "cli/command.h"
#include "cli/terminal.h"

#include <locale.h>
#include <stdio.h>
#include <unistd.h>

_Noreturn void memory_exhausted(void)
{
    fputs("out of memory; the state is as it was\n"
          "hint: key tables take about 60 bytes a row: give the process more memory, or run fewer entities at a time\n",
          stderr);
    _exit(BLAME_SYSTEM);
}

static const struct command *find_command(struct arena *mem, const char *typed, struct error *err)
{
    size_t count = 0;
    for (; commands[count]; count++)
        if (strcmp(commands[count]->name, typed) == 0)
            return commands[count];
    const char **names = ARENA_NEW(mem, const char *, count + 1);
    for (size_t i = 0; i < count; i++)
        names[i] = commands[i]->name;
    error_usage(err, NOWHERE, NULL, "there is no command `%s`", typed);
    names_suggest(err, names, typed);
    return NULL;
}

static bool dispatch(struct arena *mem, char **words, struct error *err)
{
    if (!words[0])
        return error_usage(err, NOWHERE, "`loadsmith --help` lists the commands", "no command is given");
    if (strcmp(words[0], "--version") == 0) {
        puts("loadsmith " LOADSMITH_VERSION);
        return true;
    }
    bool wants_help = names_find(NAMES("--help", "-h", "help"), words[0]) >= 0;
    if (wants_help && !*++words) {
        help_print_overview();
        return true;
    }
    struct arguments args = { .command = find_command(mem, words[0], err), .mem = mem, .help = wants_help };
    if (!args.command || (!wants_help && !arguments_parse(&args, words + 1, err)))
        return false;
    if (!args.help)
        return args.command->run(&args, err);
    help_print_command(mem, args.command);
    return true;
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "C.UTF-8"); /* libarchive reads and writes member names through the locale */
    struct arena mem = { 0 };
    struct error err = { 0 };
    bool ok = dispatch(&mem, argv + (argc > 0), &err);
    if ((fflush(stdout) != 0 || ferror(stdout)) && ok)
        ok = error_errno(&err, "write", "standard output");
    if (!ok && err.message[0])
        print_error(&err);
    arena_free(&mem);
    return ok ? 0 : (int)err.blame;
}
