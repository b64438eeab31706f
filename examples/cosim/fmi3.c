// FMI 3.0 for co-simulation, around a model with Float64 variables and Boolean outputs. Variable 0
// is the time.
#include "model.h"

#include <stdlib.h>
#include <string.h>

typedef void logger(void *environment, int status, const char *category, const char *message);

typedef struct {
    double variables[MODEL_MOST_VARIABLES];
    bool initialised;
    logger *log;
    void *environment;
} instance;

EXPORT const char *fmi3GetVersion(void)
{
    return "3.0";
}

EXPORT int fmi3Reset(instance *self)
{
    memcpy(self->variables, model.start, sizeof model.start);
    self->initialised = false;
    return STATUS_OK;
}

EXPORT instance *fmi3InstantiateCoSimulation(const char *name, const char *token,
                                             const char *resources, bool visible, bool logging,
                                             bool event_mode, bool early_return,
                                             const unsigned *intermediates,
                                             size_t intermediate_count, void *environment,
                                             logger *log, void (*update)(void))
{
    (void)name, (void)resources, (void)visible, (void)logging, (void)early_return;
    (void)intermediates, (void)intermediate_count, (void)update;
    instance *self = event_mode || strcmp(token, model.token) != 0 ? NULL : malloc(sizeof *self);
    if (!self) return NULL;
    *self = (instance){.log = log, .environment = environment};
    fmi3Reset(self);
    return self;
}

EXPORT instance *fmi3InstantiateModelExchange(void)
{
    return NULL;
}

EXPORT instance *fmi3InstantiateScheduledExecution(void)
{
    return NULL;
}

EXPORT void fmi3FreeInstance(instance *self)
{
    free(self);
}

static int refuse(const instance *self, const char *flaw)
{
    if (self->log) self->log(self->environment, STATUS_ERROR, "logStatusError", flaw);
    return STATUS_ERROR;
}

EXPORT int fmi3EnterInitializationMode(instance *self, bool has_tolerance, double tolerance,
                                       double start, bool has_stop, double stop)
{
    (void)has_tolerance, (void)tolerance, (void)has_stop, (void)stop;
    self->variables[0] = start;
    return STATUS_OK;
}

EXPORT int fmi3ExitInitializationMode(instance *self)
{
    const char *flaw = model.initialise(self->variables);
    self->initialised = true;
    return flaw ? refuse(self, flaw) : STATUS_OK;
}

static int prepare(instance *self, const unsigned *references, size_t count, size_t value_count)
{
    if (!model_has(references, count) || value_count != count)
        return refuse(self, "there is no such variable");
    if (!self->initialised) model.initialise(self->variables);
    return STATUS_OK;
}

EXPORT int fmi3GetFloat64(instance *self, const unsigned *references, size_t count, double *values,
                          size_t value_count)
{
    const int status = prepare(self, references, count, value_count);
    for (size_t i = 0; status == STATUS_OK && i < count; i++)
        values[i] = self->variables[references[i]];
    return status;
}

EXPORT int fmi3GetBoolean(instance *self, const unsigned *references, size_t count, bool *values,
                          size_t value_count)
{
    const int status = prepare(self, references, count, value_count);
    for (size_t i = 0; status == STATUS_OK && i < count; i++)
        values[i] = self->variables[references[i]] != 0;
    return status;
}

EXPORT int fmi3SetFloat64(instance *self, const unsigned *references, size_t count,
                          const double *values, size_t value_count)
{
    const int status = prepare(self, references, count, value_count);
    for (size_t i = 0; status == STATUS_OK && i < count; i++)
        self->variables[references[i]] = values[i];
    return status;
}

EXPORT int fmi3DoStep(instance *self, double time, double seconds, bool no_going_back,
                      bool *has_event, bool *wants_to_end, bool *returned_early, double *reached)
{
    (void)no_going_back;
    model.step(self->variables, time, seconds);
    *has_event = *wants_to_end = *returned_early = false;
    *reached = self->variables[0] = time + seconds;
    return STATUS_OK;
}

NOTHING_TO_DO(fmi3SetDebugLogging)
NOTHING_TO_DO(fmi3Terminate)

// clang-format off
UNSUPPORTED(fmi3GetFloat32) UNSUPPORTED(fmi3GetInt8) UNSUPPORTED(fmi3GetUInt8)
UNSUPPORTED(fmi3GetInt16) UNSUPPORTED(fmi3GetUInt16) UNSUPPORTED(fmi3GetInt32)
UNSUPPORTED(fmi3GetUInt32) UNSUPPORTED(fmi3GetInt64) UNSUPPORTED(fmi3GetUInt64)
UNSUPPORTED(fmi3GetString) UNSUPPORTED(fmi3GetBinary) UNSUPPORTED(fmi3GetClock)
UNSUPPORTED(fmi3SetFloat32) UNSUPPORTED(fmi3SetInt8) UNSUPPORTED(fmi3SetUInt8)
UNSUPPORTED(fmi3SetInt16) UNSUPPORTED(fmi3SetUInt16) UNSUPPORTED(fmi3SetInt32)
UNSUPPORTED(fmi3SetUInt32) UNSUPPORTED(fmi3SetInt64) UNSUPPORTED(fmi3SetUInt64)
UNSUPPORTED(fmi3SetString) UNSUPPORTED(fmi3SetBinary) UNSUPPORTED(fmi3SetClock)
UNSUPPORTED(fmi3SetBoolean) UNSUPPORTED(fmi3EnterEventMode)
UNSUPPORTED(fmi3GetNumberOfVariableDependencies) UNSUPPORTED(fmi3GetVariableDependencies)
UNSUPPORTED(fmi3GetFMUState) UNSUPPORTED(fmi3SetFMUState) UNSUPPORTED(fmi3FreeFMUState)
UNSUPPORTED(fmi3SerializedFMUStateSize) UNSUPPORTED(fmi3SerializeFMUState)
UNSUPPORTED(fmi3DeserializeFMUState) UNSUPPORTED(fmi3GetDirectionalDerivative)
UNSUPPORTED(fmi3GetAdjointDerivative) UNSUPPORTED(fmi3EnterConfigurationMode)
UNSUPPORTED(fmi3ExitConfigurationMode) UNSUPPORTED(fmi3GetIntervalDecimal)
UNSUPPORTED(fmi3GetIntervalFraction) UNSUPPORTED(fmi3GetShiftDecimal)
UNSUPPORTED(fmi3GetShiftFraction) UNSUPPORTED(fmi3SetIntervalDecimal)
UNSUPPORTED(fmi3SetIntervalFraction) UNSUPPORTED(fmi3SetShiftDecimal)
UNSUPPORTED(fmi3SetShiftFraction) UNSUPPORTED(fmi3EvaluateDiscreteStates)
UNSUPPORTED(fmi3UpdateDiscreteStates) UNSUPPORTED(fmi3EnterContinuousTimeMode)
UNSUPPORTED(fmi3CompletedIntegratorStep) UNSUPPORTED(fmi3SetTime)
UNSUPPORTED(fmi3SetContinuousStates) UNSUPPORTED(fmi3GetContinuousStateDerivatives)
UNSUPPORTED(fmi3GetEventIndicators) UNSUPPORTED(fmi3GetContinuousStates)
UNSUPPORTED(fmi3GetNominalsOfContinuousStates) UNSUPPORTED(fmi3GetNumberOfEventIndicators)
UNSUPPORTED(fmi3GetNumberOfContinuousStates) UNSUPPORTED(fmi3EnterStepMode)
UNSUPPORTED(fmi3GetOutputDerivatives) UNSUPPORTED(fmi3ActivateModelPartition)
