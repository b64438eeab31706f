#include "cosim/bundle.h"

#include "base/integer.h"

static size_t bytes_of(const fmi_values *group)
{
    return 8 * divide_up((int64_t)(group->value_count * fmi_types[group->type].size), 8);
}

cosim_bundle *bundle_make(memory_pool *pool, const cosim_variable *const *variables, size_t count,
                          size_t *offsets, halolife_error *error)
{
    cosim_bundle *bundle;
    uint32_t *references;
    if (!pool_fill(pool, bundle, 1, error) || !pool_fill(pool, references, count, error))
        return NULL;
    for (fmi_type type = 0; fmi_is_number(type); type++) {
        fmi_values group = {type, references};
        for (size_t i = 0; i < count; i++) {
            if (variables[i]->variable->type != type) continue;
            offsets[i] = bundle->size + group.value_count * fmi_types[type].size;
            references[group.count++] = variables[i]->variable->reference;
            group.value_count += variables[i]->shape.count;
        }
        if (group.count > 0) bundle->groups[bundle->group_count++] = group;
        references += group.count;
        bundle->size += bytes_of(&group);
    }
    if (bundle->size == 0) bundle->size = 8; // an array may be empty, and a port may not
    if (!pool_fill(pool, bundle->bytes, bundle->size, error)) return NULL;
    unsigned char *place = bundle->bytes;
    for (int i = 0; i < bundle->group_count; place += bytes_of(&bundle->groups[i++]))
        bundle->groups[i].values = place;
    return bundle;
}

void bundle_queue(const cosim_bundle *bundle, fmi_function function, fmi_proxy *proxy)
{
    for (int i = 0; i < bundle->group_count; i++)
        proxy_queue(proxy, &(fmi_call){function, bundle->groups[i]});
}

void bundle_make_room(const cosim_bundle *bundle, remote_room *room)
{
    for (; bundle; bundle = bundle->next)
        for (int i = 0; i < bundle->group_count; i++) remote_make_room(room, &bundle->groups[i]);
}
