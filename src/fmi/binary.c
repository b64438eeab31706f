#include "fmi/binary.h"

#include <ctype.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    fmi_binary *binary;
    char missing[64]; // the first function that wasn't found
} symbol_search;

const char *binary_type_word(int version, fmi_type type)
{
    if (type == FMI_ENUMERATION) type = version == 2 ? FMI_INT32 : FMI_INT64;
    if (version == 2 && type == FMI_FLOAT64) return "Real";
    return version == 2 && type == FMI_INT32 ? "Integer" : fmi_types[type].name;
}

// `function` points to a pointer to a function.
static void find(symbol_search *search, void *function, const char *name, const char *ending)
{
    char symbol[sizeof search->missing];
    snprintf(symbol, sizeof symbol, "fmi%d%s%s", search->binary->description->version, name,
             ending);
    void *address = dlsym(search->binary->library, symbol);
    memcpy(function, &address, sizeof address);
    if (!address && !*search->missing) memcpy(search->missing, symbol, sizeof symbol);
}

// The standard tells us not to rely on functions that this FMU has no use for.
static void find_all(symbol_search *search)
{
    fmi_binary *binary = search->binary;
    const fmi_description *description = binary->description;
    const bool v2 = description->version == 2;
    if (v2) {
        find(search, &binary->v2.instantiate, "Instantiate", "");
        find(search, &binary->v2.setup_experiment, "SetupExperiment", "");
        find(search, &binary->v2.enter_initialisation, "EnterInitializationMode", "");
        find(search, &binary->v2.do_step, "DoStep", "");
        find(search, &binary->v2.get_real_status, "GetRealStatus", "");
        find(search, &binary->v2.get_boolean_status, "GetBooleanStatus", "");
    } else {
        find(search, &binary->v3.instantiate, "InstantiateCoSimulation", "");
        find(search, &binary->v3.enter_initialisation, "EnterInitializationMode", "");
        find(search, &binary->v3.do_step, "DoStep", "");
    }
    find(search, &binary->exit_initialisation, "ExitInitializationMode", "");
    find(search, &binary->terminate, "Terminate", "");
    find(search, &binary->free_instance, "FreeInstance", "");

    bool used[FMI_TYPES] = {false}, structural = false;
    for (size_t i = 0; i < description->count; i++) {
        used[description->variables[i].type] = true;
        structural |= description->variables[i].causality == FMI_STRUCTURAL;
    }
    for (fmi_type type = 0; type <= FMI_STRING; type++) {
        if (!used[type]) continue;
        const char *word = binary_type_word(description->version, type);
        find(search, v2 ? (void *)&binary->v2.get[type] : &binary->v3.get[type], "Get", word);
        find(search, v2 ? (void *)&binary->v2.set[type] : &binary->v3.set[type], "Set", word);
    }
    if (structural) {
        find(search, &binary->v3.enter_configuration, "EnterConfigurationMode", "");
        find(search, &binary->v3.exit_configuration, "ExitConfigurationMode", "");
    }
}

static bool locate_resources(fmi_binary *binary, const char *directory)
{
    char *place = malloc(3 * strlen(directory) + sizeof "file:///resources/");
    if (!place) return false;
    if (binary->description->version == 2) {
        char *end = stpcpy(place, "file://");
        for (const unsigned char *c = (const unsigned char *)directory; *c; c++)
            end += sprintf(
                end, (isascii(*c) && isalnum(*c)) || strchr("/-._~", *c) ? "%c" : "%%%02X", *c);
        stpcpy(end, "/resources");
    } else {
        stpcpy(stpcpy(place, directory), "/resources/");
    }
    if (binary->description->version == 2 || access(place, F_OK) == 0)
        binary->resources = place;
    else
        free(place);
    return true;
}

bool binary_load(fmi_binary *binary, const fmi_archive *archive, const char *directory,
                 halolife_error *error)
{
    *binary = (fmi_binary){&archive->description};
    if (!archive_unpack(archive, directory, error)) return false;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/binaries/%s/%s.so", directory, archive->platform,
             archive->description.identifier);
    binary->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!binary->library) {
        const char *cause = dlerror();
        const char *hint = strstr(cause, "symbol: Py") || strstr(cause, "symbol: _Py")
                               ? "; it needs Python, so name libpython3 in LD_PRELOAD"
                           : strstr(cause, "failed to map")
                               ? "; TMPDIR must be a place where programs may run"
                               : "";
        if (strncmp(cause, directory, strlen(directory)) == 0) cause += strlen(directory) + 1;
        return error_invalid(error, "can't load %s: %s%s", archive->path, cause, hint);
    }
    symbol_search search = {binary};
    find_all(&search);
    if (*search.missing)
        return error_invalid(error, "%s lacks the function %s", archive->path, search.missing);
    return locate_resources(binary, directory) || error_failed(error, "out of memory");
}

void binary_unload(fmi_binary *binary)
{
    if (binary->library && !binary->corrupt) dlclose(binary->library);
    free(binary->resources);
}
