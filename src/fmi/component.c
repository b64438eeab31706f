#include "fmi/component.h"

#include "base/integer.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FMI2_CO_SIMULATION = 1, FMI2_LAST_SUCCESSFUL_TIME = 2, FMI2_TERMINATED = 3 };
enum { CONVERTED_AT_ONCE = 256 };

// Some FMUs pass the logger a pointer of their own in place of ours. So the pointer is only looked
// up in this list, and never dereferenced. The list only grows: the compare-exchange in load()
// publishes a component to the atomic_load in find_sender().
static _Atomic(fmi_component *) newest;
static _Thread_local const fmi_component *of_thread;

static const fmi_component *find_sender(const void *environment)
{
    if (of_thread) return of_thread;
    const fmi_component *self = atomic_load(&newest);
    while (self != environment && self->next) self = self->next;
    return self;
}

static void log_for_fmi3(void *environment, fmi_status status, const char *category,
                         const char *message)
{
    (void)category;
    const fmi_component *sender = find_sender(environment);
    if (message && sender->report) sender->report(sender->context, status, message);
}

static void log_for_fmi2(void *environment, const char *name, fmi_status status,
                         const char *category, const char *format, ...)
{
    (void)name;
    if (!format) return;
    char message[FMI_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    log_for_fmi3(environment, status, category, message);
}

static bool locate_resources(fmi_component *self, const char *directory)
{
    char *place = malloc(3 * strlen(directory) + sizeof "file:///resources/");
    if (!place) return false;
    if (self->traits.version == 2) {
        char *end = stpcpy(place, "file://");
        for (const unsigned char *c = (const unsigned char *)directory; *c; c++)
            end += sprintf(
                end, (isascii(*c) && isalnum(*c)) || strchr("/-._~", *c) ? "%c" : "%%%02X", *c);
        stpcpy(end, "/resources");
    } else {
        stpcpy(stpcpy(place, directory), "/resources/");
    }
    if (self->traits.version == 2 || access(place, F_OK) == 0)
        self->resources = place;
    else
        free(place);
    return true;
}

static fmi_status load(fmi_component *self, const fmi_call *call)
{
    const char *const *texts = call->values.values;
    self->traits = call->traits;
    self->callbacks = (fmi2_callbacks){log_for_fmi2, calloc, free, NULL, self};
    of_thread = self;
    while (!atomic_compare_exchange_weak(&newest, &self->next, self)) continue;
    char cause[FMI_MESSAGE_BYTES] = "out of memory";
    if ((self->name = strdup(texts[LOAD_NAME])) && (self->token = strdup(texts[LOAD_TOKEN])) &&
        locate_resources(self, texts[LOAD_DIRECTORY]) &&
        binary_load(&self->binary, &call->traits, texts[LOAD_DIRECTORY], texts[LOAD_LIBRARY],
                    cause))
        return FMI_OK;
    self->report(self->context, FMI_ERROR, cause);
    return FMI_NOT_LOADED;
}

static fmi_status instantiate(fmi_component *self)
{
    const bool logging = self->traits.logging;
    self->handle =
        self->traits.version == 2
            ? self->binary.v2.instantiate(self->name, FMI2_CO_SIMULATION, self->token,
                                          self->resources, &self->callbacks, false, logging)
            : self->binary.v3.instantiate(self->name, self->token, self->resources, false, logging,
                                          false, false, NULL, 0, self, log_for_fmi3, NULL);
    return self->handle ? FMI_OK : FMI_ERROR;
}

static fmi_status tell_experiment(const fmi_component *self, const fmi_experiment *experiment)
{
    const bool has_tolerance = !isnan(experiment->tolerance), has_stop = !isnan(experiment->stop);
    const double tolerance = has_tolerance ? experiment->tolerance : 0;
    const double stop = has_stop ? experiment->stop : 0;
    return self->traits.version == 2
               ? self->binary.v2.setup_experiment(self->handle, has_tolerance, tolerance,
                                                  experiment->start, has_stop, stop)
               : self->binary.v3.enter_initialisation(self->handle, has_tolerance, tolerance,
                                                      experiment->start, has_stop, stop);
}

// FMI 2 has an int for a Boolean and for an Enumeration.
static fmi_status access_as_ints(void *handle, fmi2_access *function, const fmi_values *all,
                                 bool setting)
{
    bool *truths = all->values;
    int64_t *numbers = all->values;
    fmi_status status = FMI_OK;
    for (size_t first = 0; first < all->count && status <= FMI_WARNING;
         first += CONVERTED_AT_ONCE) {
        const size_t count = min64((int64_t)(all->count - first), CONVERTED_AT_ONCE);
        int ints[CONVERTED_AT_ONCE];
        for (size_t i = 0; i < count; i++)
            ints[i] = all->type == FMI_BOOLEAN ? truths[first + i] : (int)numbers[first + i];
        status = function(handle, all->references + first, count, ints);
        for (size_t i = 0; !setting && i < count; i++)
            if (all->type == FMI_BOOLEAN)
                truths[first + i] = ints[i] != 0;
            else
                numbers[first + i] = ints[i];
    }
    return status;
}

static fmi_status access_values(const fmi_component *self, const fmi_values *all, bool setting)
{
    const fmi_binary *binary = &self->binary;
    if (self->traits.version == 3)
        return (setting ? binary->v3.set : binary->v3.get)[all->type](
            self->handle, all->references, all->count, all->values, all->value_count);
    fmi2_access *function = (setting ? binary->v2.set : binary->v2.get)[all->type];
    return all->type == FMI_BOOLEAN || all->type == FMI_ENUMERATION
               ? access_as_ints(self->handle, function, all, setting)
               : function(self->handle, all->references, all->count, all->values);
}

// An FMU of FMI 2 asks to end the run by discarding a step and reporting that it has terminated. It
// may discard either status query, but an error in one fails the step.
static fmi_status step_in_fmi2(const fmi_component *self, const fmi_step *step, double *reached)
{
    const fmi2_functions *v2 = &self->binary.v2;
    fmi_status status = v2->do_step(self->handle, step->time, step->size, true);
    if (status != FMI_DISCARD) return status;
    int terminated = false;
    status = v2->get_boolean_status(self->handle, FMI2_TERMINATED, &terminated);
    if (status > FMI_WARNING) return status;
    if (!terminated) return FMI_DISCARD;
    *reached = step->time;
    status = v2->get_real_status(self->handle, FMI2_LAST_SUCCESSFUL_TIME, reached);
    if (status == FMI_DISCARD) *reached = step->time;
    return status > FMI_DISCARD ? status : FMI_WANTS_TO_END;
}

static fmi_status step_in_fmi3(const fmi_component *self, const fmi_step *step, double *reached)
{
    bool ends = false, has_event = false, early = false;
    *reached = step->end;
    const fmi_status status = self->binary.v3.do_step(self->handle, step->time, step->size, true,
                                                      &has_event, &ends, &early, reached);
    if (status == FMI_DISCARD) *reached = step->time;
    if (ends && status <= FMI_DISCARD) return FMI_WANTS_TO_END;
    return early && status <= FMI_WARNING ? FMI_RETURNED_EARLY : status;
}

fmi_status component_call(void *target, const fmi_call *call, double *reached)
{
    fmi_component *self = target;
    const bool v2 = self->traits.version == 2;
    switch (call->function) {
    case CALL_LOAD: return load(self, call);
    case CALL_INSTANTIATE: return instantiate(self);
    case CALL_SETUP_EXPERIMENT: return tell_experiment(self, &call->experiment);
    case CALL_ENTER_INITIALISATION:
        if (!v2) return tell_experiment(self, &call->experiment);
        break;
    case CALL_SET:
    case CALL_GET: return access_values(self, &call->values, call->function == CALL_SET);
    case CALL_STEP: return (v2 ? step_in_fmi2 : step_in_fmi3)(self, &call->step, reached);
    case CALL_FREE: self->binary.free_instance(self->handle); return FMI_OK;
    default: break;
    }
    return self->binary.transitions[call->function](self->handle);
}
