#include "fmi/proxy.h"

#include "fmi/component.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static fmi_traits traits_of(const fmi_description *description, bool logging)
{
    fmi_traits traits = {description->version, .logging = logging};
    for (size_t i = 0; i < description->count; i++) {
        traits.types |= 1U << description->variables[i].type;
        traits.structural |= description->variables[i].causality == FMI_STRUCTURAL;
    }
    return traits;
}

static fmi_call call_to_load(fmi_proxy *proxy)
{
    return (fmi_call){CALL_LOAD,
                      {FMI_STRING, .value_count = LOAD_TEXTS, .values = proxy->texts},
                      .traits = proxy->traits};
}

static bool open_here(fmi_proxy *proxy, halolife_error *error)
{
    // It is never freed, as the FMU may log until the process exits.
    fmi_component *instance = malloc(sizeof *instance);
    if (!instance) return error_no_memory(error);
    *instance = (fmi_component){log_add, &proxy->log};
    proxy->callee = component_call;
    proxy->target = instance;
    return true;
}

bool proxy_open(fmi_proxy *proxy, const fmi_archive *archive, scratch_directory *scratch,
                const proxy_settings *settings, halolife_error *error)
{
    const fmi_description *description = &archive->description;
    *proxy =
        (fmi_proxy){{settings->name, description, settings->listener, PTHREAD_MUTEX_INITIALIZER},
                    .traits = traits_of(description, settings->logging),
                    .texts = {[LOAD_NAME] = settings->name, [LOAD_TOKEN] = description->token}};
    char *directory, *library;
    if (asprintf(&directory, "%s/%d", scratch->path, settings->number) >= 0)
        proxy->texts[LOAD_DIRECTORY] = proxy->directory = directory;
    if (asprintf(&library, "binaries/%s/%s.so", archive->platform, description->identifier) >= 0)
        proxy->texts[LOAD_LIBRARY] = proxy->library = library;
    if (!proxy->directory || !proxy->library) return error_no_memory(error);
    if (!archive_unpack(archive, proxy->directory, error)) return false;
    if (settings->in_process) return open_here(proxy, error);

    host_request request = {settings->number};
    snprintf(request.platform, sizeof request.platform, "%s", archive->platform);
    snprintf(request.name, sizeof request.name, "%s", settings->name);
    remote_room room = settings->room;
    const fmi_call load = call_to_load(proxy);
    remote_make_room(&room, &load.values);
    const bool ok = remote_open(&proxy->remote, scratch, request, room, error);
    proxy->remote.oversubscribed = settings->oversubscribed;
    return ok;
}

void proxy_close(fmi_proxy *proxy)
{
    if (proxy->callee == component_call) ((fmi_component *)proxy->target)->report = NULL;
    remote_close(&proxy->remote);
    free(proxy->directory);
    free(proxy->library);
}

static const char *failure_words(fmi_status status)
{
    switch (status) {
    case FMI_DISCARD: return "was discarded";
    case FMI_FATAL: return "gave a fatal error";
    case FMI_PENDING: return "went on in the background, which wasn't allowed";
    case FMI_RETURNED_EARLY: return "returned early, which wasn't allowed";
    default: return "gave an error";
    }
}

// `call` is NULL for a process that ended between calls.
static void fail(fmi_proxy *proxy, const fmi_call *call, fmi_status status, const char *what)
{
    proxy->status = status;
    if (status != FMI_DISCARD && status != FMI_RETURNED_EARLY) proxy->may_terminate = false;
    proxy->broken |= status == FMI_FATAL || status == FMI_PENDING;
    char logged[sizeof proxy->log.held];
    log_take(&proxy->log, logged);
    if (call && call->function == CALL_LOAD && status == FMI_NOT_LOADED) {
        error_set(&proxy->cause, HALOLIFE_INVALID, "%s", logged);
        return;
    }
    const call_words name =
        call ? call_name(proxy->traits.version, call->function, call->values.type)
             : (call_words){"its process"};
    const char *hint = proxy->traits.logging || proxy->broken ? "" : "; --fmu-log may show why";
    error_set(&proxy->cause, HALOLIFE_FAILED, "%s %s%s%s", name.text, what, *logged ? ": " : hint,
              logged);
}

// We never repeat a call, so a discarded one ends the run too.
static void check_status(fmi_proxy *proxy, const fmi_call *call, fmi_status status)
{
    const bool ends = status == FMI_WANTS_TO_END && call && call->function == CALL_STEP;
    if (ends) proxy->status = status;
    if (status <= FMI_WARNING || ends)
        log_release(&proxy->log);
    else
        fail(proxy, call, status == FMI_WANTS_TO_END ? FMI_ERROR : status, failure_words(status));
}

static void send_batch(fmi_proxy *proxy)
{
    const remote_outcome outcome = remote_send(&proxy->remote, &proxy->log);
    proxy->reached = outcome.reached;
    if (!outcome.gone) {
        check_status(proxy, outcome.call, outcome.status);
        return;
    }
    char how[200];
    remote_describe_end(&proxy->remote, how, sizeof how);
    fail(proxy, outcome.call, FMI_FATAL, how);
}

void proxy_queue(fmi_proxy *proxy, const fmi_call *call)
{
    if (proxy->status != FMI_OK) return;
    if (proxy->callee) {
        check_status(proxy, call, proxy->callee(proxy->target, call, &proxy->reached));
    } else if (!remote_add(&proxy->remote, call)) {
        send_batch(proxy);
        proxy_queue(proxy, call);
    }
}

fmi_status proxy_finish(fmi_proxy *proxy)
{
    if (proxy->remote.used.calls > 0) send_batch(proxy);
    const fmi_status status = proxy->status;
    proxy->status = FMI_OK;
    return status;
}

static bool make_call(fmi_proxy *proxy, fmi_call call)
{
    proxy_queue(proxy, &call);
    return proxy_finish(proxy) == FMI_OK;
}

bool proxy_load(fmi_proxy *proxy)
{
    return make_call(proxy, call_to_load(proxy));
}

bool proxy_instantiate(fmi_proxy *proxy)
{
    return proxy->created = make_call(proxy, (fmi_call){CALL_INSTANTIATE});
}

bool proxy_exit_initialisation(fmi_proxy *proxy)
{
    return proxy->may_terminate = make_call(proxy, (fmi_call){CALL_EXIT_INITIALISATION});
}

// The host calls exit, so that the FMU's exit handlers can still write its files. The result is
// complete by now, so a failure there is only a warning.
static void end_process(fmi_proxy *proxy)
{
    if (!proxy->remote.channel || proxy->broken) return;
    remote_add(&proxy->remote, &(fmi_call){CALL_EXIT});
    remote_send(&proxy->remote, &proxy->log);
    log_release(&proxy->log);
    if (!atomic_load(&proxy->remote.abandoned) && proxy->remote.channel->wait_status == 0) return;
    char line[240] = "warning: at its end, its process ";
    remote_describe_end(&proxy->remote, line + strlen(line), sizeof line - strlen(line));
    proxy->log.listener(proxy->log.instance, line);
}

bool proxy_end(fmi_proxy *proxy)
{
    bool ok = !proxy->may_terminate || make_call(proxy, (fmi_call){CALL_TERMINATE});
    if (proxy->created && !proxy->broken) ok = make_call(proxy, (fmi_call){CALL_FREE}) && ok;
    end_process(proxy);
    return ok;
}
