#include "fmi/channel.h"

#include "base/integer.h"

#include <string.h>

enum { MAX_PENALTY = 256 };
static const double poll_seconds = 1e-3;

static size_t padded(size_t bytes)
{
    return 8 * divide_up((int64_t)bytes, 8);
}

unsigned char *channel_values(unsigned char *place, size_t count)
{
    return place + sizeof(fmi_call) + padded(count * sizeof(uint32_t));
}

size_t channel_call_bytes(const fmi_values *values)
{
    size_t bytes = values->value_count * fmi_types[values->type].size;
    for (size_t i = 0; values->type == FMI_STRING && i < values->value_count; i++)
        bytes += strlen(((const char *const *)values->values)[i]) + 1;
    return sizeof(fmi_call) + padded(values->count * sizeof(uint32_t)) + padded(bytes);
}

void channel_pack(unsigned char *place, const fmi_call *call)
{
    const fmi_values *all = &call->values;
    memcpy(place, call, sizeof *call);
    if (all->count) memcpy(place + sizeof *call, all->references, all->count * sizeof(uint32_t));
    unsigned char *values = channel_values(place, all->count);
    const size_t bytes = all->value_count * fmi_types[all->type].size;
    if (all->type == FMI_STRING) {
        char *text = (char *)values + bytes;
        for (size_t i = 0; i < all->value_count; i++)
            text = stpcpy(text, ((const char *const *)all->values)[i]) + 1;
    } else if (bytes) {
        memcpy(values, all->values, bytes);
    }
}

fmi_call channel_unpack(unsigned char *place)
{
    fmi_call call;
    memcpy(&call, place, sizeof call);
    call.values.references = (const uint32_t *)(place + sizeof call);
    call.values.values = channel_values(place, call.values.count);
    return call;
}

// Polls and then sleeps. Each poll that times out doubles the number of later waits that skip it.
void channel_await(channel_waiter *waiter, sync_event *event, int64_t count)
{
    if (waiter->sleeps_due > 0)
        waiter->sleeps_due--;
    else if (event_poll(event, count, poll_seconds))
        waiter->penalty -= waiter->penalty > 0;
    else
        waiter->sleeps_due = waiter->penalty = (int)min64(2 * waiter->penalty + 1, MAX_PENALTY);
    event_await(event, count, true);
}
