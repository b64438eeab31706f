#include "fmi/instance.h"

#include "base/integer.h"

#include <stdlib.h>

enum { FMI2_CO_SIMULATION = 1, FMI2_LAST_SUCCESSFUL_TIME = 2, FMI2_TERMINATED = 3 };
enum { CONVERTED_AT_ONCE = 256 };

static bool is_v2(const fmi_instance *instance)
{
    return instance->binary->description->version == 2;
}

static bool fail(fmi_instance *instance, const char *function, const char *ending, const char *what)
{
    char logged[sizeof instance->log.held];
    log_take(&instance->log, logged);
    return error_failed(&instance->cause, "fmi%d%s%s %s%s%s",
                        instance->binary->description->version, function, ending, what,
                        *logged             ? ": "
                        : instance->logging ? ""
                                            : "; --fmu-log may show why",
                        logged);
}

// We never repeat a call, so a discarded one ends the run too.
static bool check(fmi_instance *instance, fmi_status status, const char *function,
                  const char *ending)
{
    if (status == FMI_OK || status == FMI_WARNING) {
        log_release(&instance->log);
        return true;
    }
    if (status != FMI_DISCARD) instance->may_terminate = false;
    if (status == FMI_FATAL || status == FMI_PENDING) {
        instance->was_fatal = true;
        atomic_store_explicit(&instance->binary->corrupt, true, memory_order_relaxed);
    }
    return fail(instance, function, ending,
                status == FMI_DISCARD   ? "was discarded"
                : status == FMI_FATAL   ? "gave a fatal error"
                : status == FMI_PENDING ? "went on in the background, which wasn't allowed"
                                        : "gave an error");
}

static bool callable(fmi_instance *instance)
{
    return !atomic_load_explicit(&instance->binary->corrupt, memory_order_relaxed) ||
           error_failed(&instance->cause, "another instance of its FMU had a fatal error");
}

static bool transit(fmi_instance *instance, fmi_transition *function, const char *name)
{
    return callable(instance) && check(instance, function(instance->component), name, "");
}

bool instance_create(fmi_instance *instance, fmi_binary *binary, const char *name, bool logging,
                     fmi_listener *listener)
{
    *instance = (fmi_instance){binary,
                               {name, binary->description, listener, PTHREAD_MUTEX_INITIALIZER},
                               {log_for_fmi2, calloc, free, NULL, &instance->log},
                               .logging = logging};
    if (!callable(instance)) return false;
    const char *token = binary->description->token;
    instance->component =
        is_v2(instance)
            ? binary->v2.instantiate(name, FMI2_CO_SIMULATION, token, binary->resources,
                                     &instance->callbacks, false, logging)
            : binary->v3.instantiate(name, token, binary->resources, false, logging, false, false,
                                     NULL, 0, &instance->log, log_for_fmi3, NULL);
    return check(instance, instance->component ? FMI_OK : FMI_ERROR, "Instantiate",
                 is_v2(instance) ? "" : "CoSimulation");
}

bool instance_configure(fmi_instance *instance, bool enter)
{
    const fmi3_functions *v3 = &instance->binary->v3;
    return enter ? transit(instance, v3->enter_configuration, "EnterConfigurationMode")
                 : transit(instance, v3->exit_configuration, "ExitConfigurationMode");
}

// FMI 2 has an int for a Boolean and for an Enumeration.
static fmi_status access_as_ints(void *component, fmi2_access *function, const fmi_values *all,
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
        status = function(component, all->references + first, count, ints);
        for (size_t i = 0; !setting && i < count; i++)
            if (all->type == FMI_BOOLEAN)
                truths[first + i] = ints[i] != 0;
            else
                numbers[first + i] = ints[i];
    }
    return status;
}

static bool access_values(fmi_instance *instance, const fmi_values *all, bool setting)
{
    if (!callable(instance)) return false;
    const fmi_binary *binary = instance->binary;
    fmi2_access *v2 = (setting ? binary->v2.set : binary->v2.get)[all->type];
    fmi3_access *v3 = (setting ? binary->v3.set : binary->v3.get)[all->type];
    void *component = instance->component;
    const fmi_status status =
        !is_v2(instance) ? v3(component, all->references, all->count, all->values, all->value_count)
        : all->type == FMI_BOOLEAN || all->type == FMI_ENUMERATION
            ? access_as_ints(component, v2, all, setting)
            : v2(component, all->references, all->count, all->values);
    return check(instance, status, setting ? "Set" : "Get",
                 binary_type_word(binary->description->version, all->type));
}

bool instance_set(fmi_instance *instance, const fmi_values *values)
{
    return access_values(instance, values, true);
}

bool instance_get(fmi_instance *instance, const fmi_values *values)
{
    return access_values(instance, values, false);
}

// An FMU that knows a stop time must refuse a last step that ends a rounding error after it.
bool instance_begin_initialisation(fmi_instance *instance)
{
    const fmi_binary *binary = instance->binary;
    void *component = instance->component;
    const char *name = "EnterInitializationMode";
    if (!callable(instance)) return false;
    if (!is_v2(instance))
        return check(instance, binary->v3.enter_initialisation(component, false, 0, 0, false, 0),
                     name, "");
    return check(instance, binary->v2.setup_experiment(component, false, 0, 0, false, 0),
                 "SetupExperiment", "") &&
           transit(instance, binary->v2.enter_initialisation, name);
}

bool instance_end_initialisation(fmi_instance *instance)
{
    return instance->may_terminate =
               transit(instance, instance->binary->exit_initialisation, "ExitInitializationMode");
}

// FMI 2 asks to end by discarding a step. An FMU need not answer either question, but an error in
// one becomes the step's.
static fmi_status v2_ask_why(const fmi_instance *instance, bool *ends, double *reached)
{
    const fmi2_functions *v2 = &instance->binary->v2;
    int terminated = false;
    fmi_status status = v2->get_boolean_status(instance->component, FMI2_TERMINATED, &terminated);
    *ends = status <= FMI_WARNING && terminated;
    double time;
    if (*ends) {
        status = v2->get_real_status(instance->component, FMI2_LAST_SUCCESSFUL_TIME, &time);
        if (status <= FMI_WARNING) *reached = time;
    }
    return status > FMI_DISCARD ? status : FMI_DISCARD;
}

fmi_step_outcome instance_step(fmi_instance *instance, double time, double step, double *reached)
{
    if (!callable(instance)) return FMI_STEP_FAILED;
    const fmi_binary *binary = instance->binary;
    bool ends = false, has_event = false, early = false;
    fmi_status status;
    if (is_v2(instance)) {
        *reached = time;
        status = binary->v2.do_step(instance->component, time, step, true);
        if (status == FMI_DISCARD) status = v2_ask_why(instance, &ends, reached);
    } else {
        *reached = time + step;
        status = binary->v3.do_step(instance->component, time, step, true, &has_event, &ends,
                                    &early, reached);
        if (status == FMI_DISCARD) *reached = time;
    }
    if (!check(instance, ends && status == FMI_DISCARD ? FMI_OK : status, "DoStep", "") ||
        (early && !ends && !fail(instance, "DoStep", "", "returned early, which wasn't allowed")))
        return FMI_STEP_FAILED;
    return ends ? FMI_WANTS_TO_END : FMI_STEPPED;
}

bool instance_end(fmi_instance *instance)
{
    if (!instance->component || !callable(instance)) return true;
    const bool ok =
        !instance->may_terminate || transit(instance, instance->binary->terminate, "Terminate");
    if (!instance->binary->corrupt) instance->binary->free_instance(instance->component);
    instance->component = NULL;
    log_release(&instance->log);
    return ok;
}
