#include "cosim/bundle.h"

#include "base/integer.h"

static size_t bytes_of(const fmi_values *group)
{
    return 8 * divide_up((int64_t)(group->value_count * fmi_types[group->type].size), 8);
}

cosim_bundle *bundle_make(cosim_pool *pool, const cosim_variable *const *variables, size_t count,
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
            if (offsets) offsets[i] = bundle->size + group.value_count * fmi_types[type].size;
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

bool bundle_get(const cosim_bundle *bundle, fmi_instance *instance)
{
    for (int i = 0; i < bundle->group_count; i++)
        if (!instance_get(instance, &bundle->groups[i])) return false;
    return true;
}

bool bundle_set(const cosim_bundle *bundle, fmi_instance *instance)
{
    for (int i = 0; i < bundle->group_count; i++)
        if (!instance_set(instance, &bundle->groups[i])) return false;
    return true;
}
