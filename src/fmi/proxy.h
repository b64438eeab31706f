// An asset's thread calls its FMU through a proxy, in this process or in a host. Calls are queued,
// so that a host gets a whole step in one message. After a call fails, the rest are dropped.
#pragma once

#include "fmi/archive.h"
#include "fmi/remote.h"

typedef struct {
    fmi_log log;
    fmi_callee *callee; // of `target`, in this process; or NULL
    void *target;
    fmi_remote remote;
    fmi_traits traits;
    const char *texts[LOAD_TEXTS];
    char *directory, *library;

    fmi_status status; // FMI_OK, or what stopped the calls since they were last finished
    double reached;    // with FMI_WANTS_TO_END
    bool created, may_terminate, broken;
    halolife_error cause; // of a failure
} fmi_proxy;

typedef struct {
    const char *name;
    int number; // on this rank
    bool in_process;
    bool oversubscribed; // as in fmi_remote
    bool logging;        // the FMU's debug messages too
    fmi_listener *listener;
    remote_room room; // for a step's calls, and for any one other call
} proxy_settings;

// Unpacks a copy of the FMU for this instance alone, and starts its host. Runs no code of the FMU.
// The proxy must not move afterwards, and proxy_close must follow either way.
bool proxy_open(fmi_proxy *proxy, const fmi_archive *archive, scratch_directory *scratch,
                const proxy_settings *settings, halolife_error *error);
void proxy_close(fmi_proxy *proxy); // takes one that was only zeroed

// The call's values must stay valid until proxy_finish.
void proxy_queue(fmi_proxy *proxy, const fmi_call *call);

// Returns once the queued calls are made. Unless that gives FMI_OK or FMI_WANTS_TO_END, `cause`
// says why.
fmi_status proxy_finish(fmi_proxy *proxy);

// Each of these makes its call at once, and returns whether it succeeded.
bool proxy_load(fmi_proxy *proxy);
bool proxy_instantiate(fmi_proxy *proxy);
bool proxy_exit_initialisation(fmi_proxy *proxy);
bool proxy_end(fmi_proxy *proxy); // terminates and frees it, as far as its state allows
