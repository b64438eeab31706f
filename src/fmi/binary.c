#include "fmi/binary.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    void *library;
    int version;
    call_words missing; // the first function that wasn't found
} symbol_search;

// `pointer` points to a pointer to a function.
static void find_named(symbol_search *search, void *pointer, call_words name)
{
    void *address = dlsym(search->library, name.text);
    memcpy(pointer, &address, sizeof address);
    if (!address && !*search->missing.text) search->missing = name;
}

static void find(symbol_search *search, void *pointer, fmi_function function, fmi_type type)
{
    find_named(search, pointer, call_name(search->version, function, type));
}

static void find_transition(symbol_search *search, fmi_binary *binary, fmi_function function)
{
    find(search, &binary->transitions[function], function, 0);
}

// The standard tells us not to rely on functions that this FMU has no use for.
static void find_all(symbol_search *search, fmi_binary *binary, const fmi_traits *traits)
{
    const bool v2 = traits->version == 2;
    if (v2) {
        find(search, &binary->v2.instantiate, CALL_INSTANTIATE, 0);
        find(search, &binary->v2.setup_experiment, CALL_SETUP_EXPERIMENT, 0);
        find_transition(search, binary, CALL_ENTER_INITIALISATION);
        find(search, &binary->v2.do_step, CALL_STEP, 0);
        find_named(search, &binary->v2.get_real_status, (call_words){"fmi2GetRealStatus"});
        find_named(search, &binary->v2.get_boolean_status, (call_words){"fmi2GetBooleanStatus"});
    } else {
        find(search, &binary->v3.instantiate, CALL_INSTANTIATE, 0);
        find(search, &binary->v3.enter_initialisation, CALL_ENTER_INITIALISATION, 0);
        find(search, &binary->v3.do_step, CALL_STEP, 0);
    }
    find_transition(search, binary, CALL_EXIT_INITIALISATION);
    find_transition(search, binary, CALL_TERMINATE);
    find(search, &binary->free_instance, CALL_FREE, 0);
    for (fmi_type type = 0; type <= FMI_STRING; type++) {
        if (!(traits->types >> type & 1)) continue;
        find(search, v2 ? (void *)&binary->v2.get[type] : &binary->v3.get[type], CALL_GET, type);
        find(search, v2 ? (void *)&binary->v2.set[type] : &binary->v3.set[type], CALL_SET, type);
    }
    if (traits->structural) {
        find_transition(search, binary, CALL_ENTER_CONFIGURATION);
        find_transition(search, binary, CALL_EXIT_CONFIGURATION);
    }
}

// pythonfmu's libraries expect libpython to be loaded already. We load the one of the python3 in
// PATH, because the interpreter will look for its packages there too.
static bool load_python(void)
{
    // NOLINTNEXTLINE(cert-env33-c): the command is a constant
    FILE *answer = popen("python3 -c 'from sysconfig import get_config_var as get; "
                         "print(get(\"LIBDIR\"), \"/libpython\", get(\"LDVERSION\"), \".so.1.0\", "
                         "sep=\"\", end=\"\")' 2>/dev/null",
                         "re");
    if (!answer) return false;
    char path[PATH_MAX];
    const bool found = fgets(path, sizeof path, answer);
    pclose(answer);
    return found && dlopen(path, RTLD_NOW | RTLD_GLOBAL);
}

static bool needs_python(const char *cause)
{
    return strstr(cause, "symbol: Py") || strstr(cause, "symbol: _Py");
}

static void *open_library(const char *path, const char *directory, char cause[FMI_MESSAGE_BYTES])
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (library) return library;
    const char *why = dlerror();
    if (strncmp(why, directory, strlen(directory)) == 0) why += strlen(directory) + 1;
    snprintf(cause, FMI_MESSAGE_BYTES, "%.500s%s", why,
             needs_python(why)
                 ? "; it needs a python3 in PATH that has its shared library, libpython3"
                 : "");
    return NULL;
}

bool binary_load(fmi_binary *binary, const fmi_traits *traits, const char *directory,
                 const char *library, char cause[FMI_MESSAGE_BYTES])
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", directory, library);
    symbol_search search = {open_library(path, directory, cause), traits->version};
    if (!search.library && needs_python(cause) && load_python())
        search.library = open_library(path, directory, cause);
    if (!search.library) return false;
    find_all(&search, binary, traits);
    snprintf(cause, FMI_MESSAGE_BYTES, "it lacks the function %s", search.missing.text);
    return !*search.missing.text;
}
