// Federates of HELICS on one inproc core, a thread each, that pass a double round a ring in
// lockstep. Usage: helics FEDERATES STEPS. Prints federate steps/s, or fails if a value isn't the
// last step's.
#include <helics/helics.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static HelicsFederate join(int number, int count, HelicsPublication *output, HelicsInput *input)
{
    char own[16], source[16];
    snprintf(own, sizeof own, "f%d", number);
    snprintf(source, sizeof source, "f%d", (number + count - 1) % count);
    HelicsFederateInfo info = helicsCreateFederateInfo();
    helicsFederateInfoSetCoreType(info, HELICS_CORE_TYPE_INPROC, NULL);
    helicsFederateInfoSetCoreName(info, "ring", NULL);
    helicsFederateInfoSetTimeProperty(info, HELICS_PROPERTY_TIME_PERIOD, 1, NULL);
    helicsFederateInfoSetFlagOption(info, HELICS_FLAG_UNINTERRUPTIBLE, HELICS_TRUE, NULL);
    HelicsFederate federate = helicsCreateValueFederate(own, info, NULL);
    *output =
        helicsFederateRegisterGlobalPublication(federate, own, HELICS_DATA_TYPE_DOUBLE, "", NULL);
    *input = helicsFederateRegisterSubscription(federate, source, "", NULL);
    return federate;
}

int main(int argc, char **argv)
{
    if (argc != 3) return 2;
    const int count = atoi(argv[1]), steps = atoi(argv[2]);
    char options[64];
    snprintf(options, sizeof options, "--federates=%d --autobroker", count);
    if (!helicsCreateCore("inproc", "ring", options, NULL)) return 1;

    double start = 0, end = 0;
    int wrong = 0;
#pragma omp parallel num_threads(count) reduction(+ : wrong)
    {
        HelicsPublication output;
        HelicsInput input;
        HelicsFederate federate;
#pragma omp critical
        federate = join(omp_get_thread_num(), count, &output, &input);
        helicsFederateEnterExecutingMode(federate, NULL);
#pragma omp master
        start = omp_get_wtime();
        for (int step = 1; step <= steps; step++) {
            helicsPublicationPublishDouble(output, step, NULL);
            helicsFederateRequestTime(federate, step, NULL);
            wrong += helicsInputGetDouble(input, NULL) != step;
        }
#pragma omp master
        end = omp_get_wtime();
        helicsFederateFinalize(federate, NULL);
    }
    helicsCloseLibrary();
    if (wrong) {
        fprintf(stderr, "%d values were wrong\n", wrong);
        return 1;
    }
    printf("%.4g\n", count * (double)steps / (end - start));
}
