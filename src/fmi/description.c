// Looking things up in a description. parse.c reads it.
#include "fmi/description.h"

#include "base/integer.h"

#include <stdlib.h>
#include <string.h>

const fmi_type_facts fmi_types[FMI_TYPES] = {
    [FMI_FLOAT32] = {"Float32", 4},
    [FMI_FLOAT64] = {"Float64", 8},
    [FMI_INT8] = {"Int8", 1},
    [FMI_UINT8] = {"UInt8", 1},
    [FMI_INT16] = {"Int16", 2},
    [FMI_UINT16] = {"UInt16", 2},
    [FMI_INT32] = {"Int32", 4},
    [FMI_UINT32] = {"UInt32", 4},
    [FMI_INT64] = {"Int64", 8},
    [FMI_UINT64] = {"UInt64", 8},
    [FMI_BOOLEAN] = {"Boolean", sizeof(bool)},
    [FMI_ENUMERATION] = {"Enumeration", 8},
    [FMI_STRING] = {"String", sizeof(char *)},
    [FMI_BINARY] = {"Binary", 0},
    [FMI_CLOCK] = {"Clock", 0},
};

const char *const fmi_kind_words[FMI_KINDS] = {"co-simulation", "model exchange",
                                               "scheduled execution"};

static int by_name(const void *left, const void *right)
{
    return strcmp((*(const fmi_name *const *)left)->name, (*(const fmi_name *const *)right)->name);
}

void description_sort_names(fmi_description *d)
{
    for (size_t i = 0; i < d->name_count; i++) d->by_name[i] = &d->names[i];
    qsort(d->by_name, d->name_count, sizeof *d->by_name, by_name);
}

static int name_against(const void *name, const void *entry)
{
    return strcmp(name, (*(const fmi_name *const *)entry)->name);
}

const fmi_variable *description_find(const fmi_description *description, const char *name)
{
    const fmi_name *const *found = bsearch(name, description->by_name, description->name_count,
                                           sizeof *description->by_name, name_against);
    return found ? &description->variables[(*found)->variable] : NULL;
}

int description_compare_items(const void *left, const void *right)
{
    const fmi_item *a = left, *b = right;
    return a->value != b->value ? compare_int64(&a->value, &b->value) : strcmp(a->name, b->name);
}
