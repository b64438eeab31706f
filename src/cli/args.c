#include "cli/args.h"

#include "base/text/duration.h"
#include "base/text/number.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const args_syntax *syntax;
    void *settings;
    halolife_error *error;
    int next; // the first argument that hasn't been taken
} args_parser;

// argp doesn't tell why it gave up on an argument.
static void explain(const args_parser *parser, const char *argument)
{
    const char *command = parser->syntax->name;
    halolife_error *error = parser->error;
    size_t length = strcspn(argument, "=");
    bool is_prefix = false;
    for (const struct argp_option *o = parser->syntax->options; o->name || o->doc; o++) {
        if (!o->name || length <= 2 || strncmp(argument + 2, o->name, length - 2) != 0) continue;
        is_prefix = true;
        if (length != strlen(o->name) + 2) continue;
        error_set(error, HALOLIFE_INVALID, "--%s %s", o->name,
                  o->arg ? "needs a value" : "takes no value");
        return;
    }
    if (is_prefix)
        error_set(error, HALOLIFE_INVALID,
                  "unknown option '%s'; spell it in full, as in '%s --help'", argument, command);
    else if (isdigit((unsigned char)argument[1]))
        error_set(error, HALOLIFE_INVALID, "%s is negative; see '%s --help'", argument, command);
    else
        error_set(error, HALOLIFE_INVALID, "unknown option '%s'; see '%s --help'", argument,
                  command);
}

// NOLINTNEXTLINE(readability-non-const-parameter): argp sets the signature
static error_t dispatch(int key, char *value, struct argp_state *state)
{
    args_parser *parser = state->input;
    const args_syntax *syntax = parser->syntax;
    char name[64] = "";
    if (key == ARGP_KEY_ERROR && parser->error->status == HALOLIFE_OK)
        explain(parser, state->argv[parser->next]);
    for (const struct argp_option *o = syntax->options; o->name || o->doc; o++)
        if (o->name && o->key == key) snprintf(name, sizeof name, "--%s", o->name);
    if (!*name && key != ARGP_KEY_ARG) return ARGP_ERR_UNKNOWN;
    parser->next = state->next;
    return syntax->take(parser->settings, key, name, value, parser->error) ? 0 : EINVAL;
}

static struct argp as_argp(const args_syntax *syntax)
{
    return (struct argp){syntax->options, dispatch, syntax->operands, .doc = syntax->doc};
}

bool args_ask_for_help(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) return true;
    return false;
}

void args_print_help(const args_syntax *syntax)
{
    const struct argp argp = as_argp(syntax);
    argp_help(&argp, stdout, ARGP_HELP_STD_HELP & ~ARGP_HELP_EXIT_OK, (char *)syntax->name);
}

bool args_parse(const args_syntax *syntax, int argc, char **argv, void *settings,
                halolife_error *error)
{
    const struct argp argp = as_argp(syntax);
    *error = (halolife_error){HALOLIFE_OK};
    args_parser parser = {syntax, settings, error, .next = 1};
    return argp_parse(&argp, argc, argv, ARGP_SILENT | ARGP_IN_ORDER, NULL, &parser) == 0;
}

bool args_integer(const char *name, const char *text, int64_t low, int64_t high, int64_t *value,
                  halolife_error *error)
{
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    if (end != text && !*end && !errno && *value >= low && *value <= high) return true;
    return error_invalid(error,
                         "%s must be a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                         name, low, high, text);
}

bool args_seed(const char *name, const char *text, uint64_t *value, halolife_error *error)
{
    char *end;
    errno = 0;
    *value = strtoull(text, &end, 10);
    if (end != text && !*end && !errno && !strchr(text, '-')) return true;
    return error_invalid(error, "%s must be a whole number from 0 to %" PRIu64 ", not '%s'", name,
                         UINT64_MAX, text);
}

bool args_real(const char *name, const char *text, double low, double high, double *value,
               halolife_error *error)
{
    char *end;
    *value = strtod(text, &end);
    if (end != text && !*end && *value >= low && *value <= high) return true;
    return error_invalid(error, "%s must be a number from %s to %s, not '%s'", name,
                         number_exact(low).text, number_exact(high).text, text);
}

bool args_switch(const char *name, const char *text, bool *on, halolife_error *error)
{
    *on = strcmp(text, "on") == 0;
    return *on || strcmp(text, "off") == 0 ||
           error_invalid(error, "%s must be on or off, not '%s'", name, text);
}

bool args_seconds(const char *name, const char *text, double *seconds, halolife_error *error)
{
    int64_t microseconds;
    if (!duration_parse(name, text, 1, &microseconds, error)) return false;
    *seconds = 1e-6 * (double)microseconds;
    return true;
}
