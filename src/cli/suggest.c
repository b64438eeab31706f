#include "cli/suggest.h"

#include "cli/args.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

// A command line for a shell. Once it is full, it is too long to show.
typedef struct {
    char text[900];
} shell_line;

// The arguments of a line, sorted by what they look like.
typedef struct {
    const char *file, *output;
    const char *numbers[3];
    int number_count;
    bool has_time;                             // some number has a unit, or is no number after all
    bool has_input, has_rows, has_generations; // as options
    bool after_flag; // the next word may be meant as a flag's value, as in --resume saved.pbm
    shell_line options;
} sorted_words;

static void append(shell_line *line, const char *text)
{
    strncat(line->text, text, sizeof line->text - 1 - strlen(line->text));
}

static void append_word(shell_line *line, const char *word)
{
    bool is_plain = *word != '\0';
    for (const char *c = word; *c; c++)
        is_plain &= isalnum((unsigned char)*c) || strchr("+,-./:=@_", *c);
    append(line, is_plain ? " " : " '");
    for (const char *c = word; *c; c++) append(line, *c == '\'' ? "'\\''" : (char[]){*c, '\0'});
    append(line, is_plain ? "" : "'");
}

static void append_option(shell_line *line, const char *name, const char *value)
{
    append_word(line, name);
    if (value) append_word(line, value);
}

static bool is_number(const char *word)
{
    return word[strspn(word, "0123456789.eE+")] == '\0';
}

bool suggest_is_file(const char *word)
{
    const char *dot = strrchr(word, '.');
    struct stat file;
    return !is_number(word) && ((dot && isalpha((unsigned char)dot[1])) || strcmp(word, "-") == 0 ||
                                (stat(word, &file) == 0 && !S_ISDIR(file.st_mode)));
}

static bool has_ending(const char *file, const char *ending)
{
    const char *dot = strrchr(file, '.');
    return dot && strcasecmp(dot, ending) == 0;
}

static bool is_for_cosim(const char *file)
{
    return has_ending(file, ".fmu") || has_ending(file, ".json");
}

// A picture, or a new file that follows the start, is the output. Returns false for a file that has
// no certain place, so that a suggestion overwrites nothing and leaves nothing out.
static bool sort_file(sorted_words *words, const char *name)
{
    const bool has_start = words->file || words->has_input || words->number_count == 3;
    const bool is_new = strcmp(name, "-") != 0 && lstat(name, &(struct stat){0}) != 0;
    const bool is_output = has_ending(name, ".png") || (has_start && is_new);
    const char **place = is_output ? &words->output : &words->file;
    if (*place || (is_output && !is_new) || (has_start && words->after_flag)) return false;
    *place = name;
    return true;
}

static bool sort_word(void *context, const cli_option *option, const char *text,
                      halolife_error *error)
{
    sorted_words *words = context;
    if (option) {
        append_option(&words->options, option->name, text);
        words->has_input |= strcmp(option->name, "--input") == 0;
        words->has_rows |= strcmp(option->name, "--rows") == 0;
        words->has_generations |= strcmp(option->name, "--generations") == 0;
    } else if (suggest_is_file(text)) {
        if (!sort_file(words, text))
            return error_invalid(
                error, "unexpected argument '%s'; put its option before it, such as --output",
                text);
    } else if (isdigit((unsigned char)*text) && words->number_count < 3) {
        words->numbers[words->number_count++] = text;
        words->has_time |= !is_number(text);
    } else {
        return error_invalid(error, "unexpected argument '%s'; see 'halolife --help'", text);
    }
    words->after_flag = option && !text;
    return true;
}

static bool sort_words(const cli_command *command, int argc, char **argv, sorted_words *words,
                       halolife_error *error)
{
    *words = (sorted_words){0};
    return args_walk(command->syntax, argc, argv, sort_word, words, error);
}

// Two numbers are the board's size, and a single or third one is the generations. Returns false if
// the words make no run.
static bool append_for_run(shell_line *line, const sorted_words *words)
{
    const int count = words->number_count;
    if (words->file) append_option(line, "--input", words->file);
    if (count >= 2) append_option(line, "--rows", words->numbers[0]);
    if (count >= 2) append_option(line, "--cols", words->numbers[1]);
    if (!words->has_generations)
        append_option(line, "--generations", count % 2 ? words->numbers[count - 1] : "100");
    if (words->has_time || (count >= 2 && words->has_rows) || (count % 2 && words->has_generations))
        return false;
    return words->file ? !words->has_input : words->has_input || words->has_rows || count >= 2;
}

// For sync and cosim. A number is the duration, in seconds unless it has a unit.
static bool append_for_assets(shell_line *line, const sorted_words *words)
{
    if (words->file) append_word(line, words->file);
    if (words->number_count == 1) append_option(line, "--duration", words->numbers[0]);
    if (words->number_count == 1 && !words->has_time) append(line, "s");
    return words->number_count <= 1;
}

bool suggest_check(const char *program, const cli_command *command, int argc, char **argv,
                   halolife_error *error)
{
    // A file decides the command. Without one, the first command that has all the options does.
    sorted_words words;
    const cli_command *meant = &command_run;
    if (!sort_words(meant, argc, argv, &words, error) && !words.file && !command) {
        if (sort_words(&command_sync, argc, argv, &words, error))
            meant = &command_sync;
        else if (sort_words(&command_cosim, argc, argv, &words, error))
            meant = &command_cosim;
    }
    if (words.file) meant = is_for_cosim(words.file) ? &command_cosim : &command_run;

    const char *cause = "the command is missing";
    if (words.file && meant == &command_cosim)
        cause = "a scenario or FMU needs the command cosim";
    else if (words.file)
        cause = "a pattern or snapshot goes after --input";
    else if (words.output)
        cause = "a file to write goes after --output";
    else if (command && words.has_input && words.number_count == 1)
        cause = "the generations go after --generations";
    else if (command)
        return true;
    if (!sort_words(meant, argc, argv, &words, error)) return false;

    shell_line line = {""};
    append_option(&line, program, meant->name);
    const bool complete =
        (meant == &command_run ? append_for_run : append_for_assets)(&line, &words);
    if (words.output) append_option(&line, "--output", words.output);
    append(&line, words.options.text);
    error_set(error, HALOLIFE_INVALID, "%s; type:%s", cause, line.text);
    // A line that was cut, or whose control characters error_set replaced, would be wrong to paste.
    if (!complete || strlen(line.text) == sizeof line.text - 1 ||
        !strstr(error->message, line.text))
        return error_invalid(error, "%s; see 'halolife --help'", cause);
    return false;
}
