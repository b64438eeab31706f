#include "fmi/log.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LINE_BYTES = FMI_MESSAGE_BYTES };

// A message can refer to a variable as #12#. FMI 2 numbers each type apart, as in #r12#.
static const char *variable_at(const fmi_description *description, const char **text)
{
    const int letter = description->version == 2 ? (unsigned char)(*text)[1] : '\0';
    const char *digits = *text + 1 + (letter != '\0');
    if (!isdigit((unsigned char)*digits)) return NULL;
    char *end;
    const unsigned long reference = strtoul(digits, &end, 10);
    for (size_t i = 0; *end == '#' && i < description->name_count; i++) {
        const fmi_variable *variable = &description->variables[description->names[i].variable];
        if (variable->reference != reference ||
            (letter && letter != tolower(*call_type_word(2, variable->type))))
            continue;
        *text = end;
        return description->names[i].name;
    }
    return NULL;
}

static void append_tidied(const fmi_log *log, char line[LINE_BYTES], const char *text)
{
    size_t used = strlen(line);
    for (; *text && used < LINE_BYTES - 1; text++) {
        const char *name = *text == '#' ? variable_at(log->description, &text) : NULL;
        if (name) {
            const size_t length = strnlen(name, LINE_BYTES - 1 - used);
            memcpy(line + used, name, length);
            used += length;
            continue;
        }
        text += text[0] == '#' && text[1] == '#';
        line[used++] = *text;
    }
    for (size_t i = 0; i < used; i++)
        if (iscntrl((unsigned char)line[i])) line[i] = ' ';
    while (used > 0 && line[used - 1] == ' ') used--;
    line[used] = '\0';
}

static bool hold(fmi_log *log, const char *line)
{
    pthread_mutex_lock(&log->lock);
    const size_t used = strlen(log->held);
    const bool fits = used + strlen(line) + sizeof "; " <= sizeof log->held;
    if (fits) stpcpy(stpcpy(log->held + used, used ? "; " : ""), line);
    atomic_store_explicit(&log->holds, true, memory_order_relaxed);
    pthread_mutex_unlock(&log->lock);
    return fits;
}

void log_add(void *context, fmi_status status, const char *message)
{
    fmi_log *log = context;
    char line[LINE_BYTES] = "";
    if (status == FMI_WARNING) stpcpy(line, "warning: ");
    append_tidied(log, line, message);
    if (status <= FMI_WARNING || !hold(log, line)) log->listener(log->instance, line);
}

void log_take(fmi_log *log, char cause[sizeof log->held])
{
    pthread_mutex_lock(&log->lock);
    memcpy(cause, log->held, sizeof log->held);
    *log->held = '\0';
    atomic_store_explicit(&log->holds, false, memory_order_relaxed);
    pthread_mutex_unlock(&log->lock);
}

void log_release(fmi_log *log)
{
    if (!atomic_load_explicit(&log->holds, memory_order_relaxed)) return;
    char line[sizeof log->held];
    log_take(log, line);
    if (*line) log->listener(log->instance, line);
}
