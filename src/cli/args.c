#include "cli/args.h"

#include "base/text/nearest.h"

#include <argp.h>
#include <assert.h>
#include <ctype.h>
#include <string.h>

enum { FIRST_KEY = 256 }; // argp takes a lower key for the letter of a short option

typedef struct {
    const args_syntax *syntax;
    args_visitor *visit;
    void *context;
    halolife_error *error;
    int next; // the first argument that hasn't been visited
} args_walker;

// Says why argp gave up on an argument, which argp itself doesn't tell.
static bool refuse(const args_syntax *syntax, const char *argument, halolife_error *error)
{
    if (isdigit((unsigned char)argument[1]))
        return error_invalid(error, "%s is negative; see '%s --help'", argument, syntax->name);
    char typed[64]; // with two dashes and without a value
    const char *word = argument + strspn(argument, "-");
    snprintf(typed, sizeof typed, "--%.*s", (int)strcspn(word, "="), word);
    nearest_name nearest = {typed};
    for (const cli_option *o = syntax->options; o->help; o++) {
        if (!o->name) continue;
        if (word == argument + 2 && strcmp(typed, o->name) == 0)
            return error_invalid(error, "%s %s", typed,
                                 o->value ? "needs a value" : "takes no value");
        nearest_consider(&nearest, o->name);
    }
    nearest_consider(&nearest, "--help");
    nearest_consider(&nearest, "--version");
    return error_invalid(error, "unknown option '%s'%s, and '%s --help' lists all", argument,
                         nearest_hint(&nearest).text, syntax->name);
}

// NOLINTNEXTLINE(readability-non-const-parameter): argp sets the signature
static error_t step(int key, char *text, struct argp_state *state)
{
    args_walker *walker = state->input;
    if (key == ARGP_KEY_ERROR && walker->error->status == HALOLIFE_OK)
        refuse(walker->syntax, state->argv[walker->next], walker->error);
    const bool is_option = key >= FIRST_KEY && key < FIRST_KEY + ARGS_MOST_ROWS;
    if (!is_option && key != ARGP_KEY_ARG) return ARGP_ERR_UNKNOWN;
    walker->next = state->next;
    const cli_option *option = is_option ? &walker->syntax->options[key - FIRST_KEY] : NULL;
    return walker->visit(walker->context, option, text, walker->error) ? 0 : EINVAL;
}

// `rows` must be zeroed.
static struct argp as_argp(const args_syntax *syntax, struct argp_option rows[ARGS_MOST_ROWS])
{
    for (int i = 0; syntax->options[i].help; i++) {
        assert(i + 1 < ARGS_MOST_ROWS);
        const cli_option *o = &syntax->options[i];
        if (o->name) rows[i] = (struct argp_option){o->name + 2, FIRST_KEY + i, o->value};
        rows[i].doc = o->help;
    }
    return (struct argp){rows, step, syntax->usage, syntax->doc};
}

void args_print_help(const args_syntax *syntax)
{
    const struct argp argp = as_argp(syntax, (struct argp_option[ARGS_MOST_ROWS]){0});
    argp_help(&argp, stdout, ARGP_HELP_STD_HELP & ~ARGP_HELP_EXIT_OK, (char *)syntax->name);
}

bool args_walk(const args_syntax *syntax, int argc, char **argv, args_visitor *visit, void *context,
               halolife_error *error)
{
    const struct argp argp = as_argp(syntax, (struct argp_option[ARGS_MOST_ROWS]){0});
    *error = (halolife_error){HALOLIFE_OK};
    args_walker walker = {syntax, visit, context, error, .next = 1};
    return argp_parse(&argp, argc, argv, ARGP_SILENT | ARGP_IN_ORDER, NULL, &walker) == 0;
}

typedef struct {
    args_line line;
    void *settings;
} args_parser;

static bool take(void *context, const cli_option *option, const char *text, halolife_error *error)
{
    args_parser *parser = context;
    const args_syntax *syntax = parser->line.syntax;
    if (option) {
        parser->line.given[option - syntax->options] = true;
    } else {
        option = &syntax->operands[parser->line.operands++];
        // A word in place of a number is a stray one, as in "--verify on".
        if (!option->name || (option->kind == KIND_WHOLE && isalpha((unsigned char)*text)))
            return error_invalid(error, "unexpected argument '%s'; %s", text, syntax->advice);
    }
    return option_read(option, text, parser->settings, error);
}

bool args_given(const args_line *line, const char *name)
{
    const cli_option *option = line->syntax->options;
    while (!option->name || strcmp(option->name, name) != 0) option++;
    return line->given[option - line->syntax->options];
}

bool args_parse(const args_syntax *syntax, int argc, char **argv, void *settings, args_line *line,
                halolife_error *error)
{
    args_parser parser = {{syntax}, settings};
    if (!args_walk(syntax, argc, argv, take, &parser, error)) return false;
    for (const cli_option *o = syntax->options; o->help; o++)
        if (o->needs && args_given(&parser.line, o->name) && !args_given(&parser.line, o->needs))
            return error_invalid(error, "%s needs %s", o->name, o->needs);
    if (line) *line = parser.line;
    return true;
}
