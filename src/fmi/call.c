#include "fmi/call.h"

#include <stdio.h>

const char *call_type_word(int version, fmi_type type)
{
    if (type == FMI_ENUMERATION) type = version == 2 ? FMI_INT32 : FMI_INT64;
    return fmi_type_name(version, type);
}

call_words call_name(int version, fmi_function function, fmi_type type)
{
    static const char *const names[] = {
        [CALL_INSTANTIATE] = "Instantiate",
        [CALL_ENTER_CONFIGURATION] = "EnterConfigurationMode",
        [CALL_EXIT_CONFIGURATION] = "ExitConfigurationMode",
        [CALL_SETUP_EXPERIMENT] = "SetupExperiment",
        [CALL_ENTER_INITIALISATION] = "EnterInitializationMode",
        [CALL_EXIT_INITIALISATION] = "ExitInitializationMode",
        [CALL_SET] = "Set",
        [CALL_STEP] = "DoStep",
        [CALL_GET] = "Get",
        [CALL_TERMINATE] = "Terminate",
        [CALL_FREE] = "FreeInstance",
    };
    if (function == CALL_LOAD) return (call_words){"loading its library"};
    const char *ending = "";
    if (function == CALL_SET || function == CALL_GET) ending = call_type_word(version, type);
    if (function == CALL_INSTANTIATE && version == 3) ending = "CoSimulation";
    call_words words;
    snprintf(words.text, sizeof words.text, "fmi%d%s%s", version, names[function], ending);
    return words;
}
