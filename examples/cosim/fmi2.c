// FMI 2.0 for co-simulation, around a model whose variables are all of the type Real.
#include "model.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    void (*log)(void *environment, const char *name, int status, const char *category,
                const char *format, ...);
    void (*unused[3])(void);
    void *environment;
} callbacks;

typedef struct {
    double variables[MODEL_MOST_VARIABLES];
    bool initialised;
    callbacks master;
    char name[];
} instance;

EXPORT const char *fmi2GetVersion(void)
{
    return "2.0";
}

EXPORT const char *fmi2GetTypesPlatform(void)
{
    return "default";
}

EXPORT int fmi2Reset(instance *self)
{
    memcpy(self->variables, model.start, sizeof model.start);
    self->initialised = false;
    return STATUS_OK;
}

EXPORT instance *fmi2Instantiate(const char *name, int interface, const char *guid,
                                 const char *resources, const callbacks *master, int visible,
                                 int logging)
{
    (void)resources, (void)visible, (void)logging;
    if (interface != 1 || strcmp(guid, model.token) != 0) return NULL;
    instance *self = malloc(sizeof *self + strlen(name) + 1);
    if (!self) return NULL;
    self->master = *master;
    memcpy(self->name, name, strlen(name) + 1);
    fmi2Reset(self);
    return self;
}

EXPORT void fmi2FreeInstance(instance *self)
{
    free(self);
}

static int refuse(const instance *self, const char *flaw)
{
    self->master.log(self->master.environment, self->name, STATUS_ERROR, "logStatusError", "%s",
                     flaw);
    return STATUS_ERROR;
}

EXPORT int fmi2ExitInitializationMode(instance *self)
{
    const char *flaw = model.initialise(self->variables);
    self->initialised = true;
    return flaw ? refuse(self, flaw) : STATUS_OK;
}

EXPORT int fmi2GetReal(instance *self, const unsigned *references, size_t count, double *values)
{
    if (!model_has(references, count)) return refuse(self, "there is no such variable");
    if (!self->initialised) model.initialise(self->variables);
    for (size_t i = 0; i < count; i++) values[i] = self->variables[references[i]];
    return STATUS_OK;
}

EXPORT int fmi2SetReal(instance *self, const unsigned *references, size_t count,
                       const double *values)
{
    if (!model_has(references, count)) return refuse(self, "there is no such variable");
    for (size_t i = 0; i < count; i++) self->variables[references[i]] = values[i];
    return STATUS_OK;
}

EXPORT int fmi2DoStep(instance *self, double time, double seconds, int no_going_back)
{
    (void)no_going_back;
    model.step(self->variables, time, seconds);
    return STATUS_OK;
}

// A master may get or set zero variables of a type that the model lacks.
#define NONE_OF(name)                                                                              \
    EXPORT int name(instance *self, const unsigned *references, size_t count)                      \
    {                                                                                              \
        (void)references;                                                                          \
        return count ? refuse(self, "there is no such variable") : STATUS_OK;                      \
    }

NONE_OF(fmi2GetInteger)
NONE_OF(fmi2GetBoolean)
NONE_OF(fmi2GetString)
NONE_OF(fmi2SetInteger)
NONE_OF(fmi2SetBoolean)
NONE_OF(fmi2SetString)

NOTHING_TO_DO(fmi2SetDebugLogging)
NOTHING_TO_DO(fmi2SetupExperiment)
NOTHING_TO_DO(fmi2EnterInitializationMode)
NOTHING_TO_DO(fmi2Terminate)

UNSUPPORTED(fmi2GetFMUstate)
UNSUPPORTED(fmi2SetFMUstate)
UNSUPPORTED(fmi2FreeFMUstate)
UNSUPPORTED(fmi2SerializedFMUstateSize)
UNSUPPORTED(fmi2SerializeFMUstate)
UNSUPPORTED(fmi2DeSerializeFMUstate)
UNSUPPORTED(fmi2GetDirectionalDerivative)
UNSUPPORTED(fmi2SetRealInputDerivatives)
UNSUPPORTED(fmi2GetRealOutputDerivatives)
UNSUPPORTED(fmi2CancelStep)
UNSUPPORTED(fmi2GetStatus)
UNSUPPORTED(fmi2GetRealStatus)
UNSUPPORTED(fmi2GetIntegerStatus)
UNSUPPORTED(fmi2GetBooleanStatus)
UNSUPPORTED(fmi2GetStringStatus)
