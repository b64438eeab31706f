// An FMI 2 model with WIDTH inputs and as many outputs, each 1 more than its input. The variable
// after those counts the values that have been got. Its library needs another beside it.
#include <stddef.h>

#ifndef WIDTH
#define WIDTH 1
#endif

static double inputs[WIDTH], gets;

double increment(void);

// NOLINTBEGIN(misc-unused-parameters, clang-diagnostic-unused-parameter)
int fmi2GetReal(void *self, const unsigned *which, size_t count, double *values)
{
    gets += (double)count;
    for (size_t i = 0; i < count; i++)
        values[i] = which[i] == 2 * WIDTH
                        ? gets
                        : inputs[which[i] % WIDTH] + (which[i] >= WIDTH) * increment();
    return 0;
}

int fmi2SetReal(void *self, const unsigned *which, size_t count, const double *values)
{
    for (size_t i = 0; i < count; i++) inputs[which[i]] = values[i];
    return 0;
}
// NOLINTEND(misc-unused-parameters, clang-diagnostic-unused-parameter)

void *fmi2Instantiate(void)
{
    return inputs;
}

#define NOTHING(name)                                                                              \
    int fmi2##name(void)                                                                           \
    {                                                                                              \
        return 0;                                                                                  \
    }
NOTHING(SetupExperiment);
NOTHING(EnterInitializationMode);
NOTHING(ExitInitializationMode);
NOTHING(DoStep);
NOTHING(GetRealStatus);
NOTHING(GetBooleanStatus);
NOTHING(Terminate);
NOTHING(FreeInstance);
