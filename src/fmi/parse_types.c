// <UnitDefinitions> and <TypeDefinitions>, and what the variables take from them.
#include "fmi/parse.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_EXPONENT = 1000 };

static fmi_unit *keep_unit(parser *p, const char *name)
{
    return parse_keep(p, &(fmi_unit){name, .factor = 1}, sizeof(fmi_unit));
}

static double real_or(attributes all, const char *name, double otherwise)
{
    return parse_attribute(all, name) ? parse_real(all, name) : otherwise;
}

// One malformed attribute voids the whole definition, as its default would convert values wrongly.
static void read_base_unit(fmi_unit *unit, attributes all)
{
    static const char *const bases[FMI_BASE_UNITS] = {"kg", "m", "s", "A", "K", "mol", "cd", "rad"};
    fmi_unit read = {unit->name, true, .factor = real_or(all, "factor", 1),
                     .offset = real_or(all, "offset", 0)};
    for (int i = 0; i < FMI_BASE_UNITS; i++) {
        const double exponent = real_or(all, bases[i], 0);
        if (exponent != trunc(exponent) || fabs(exponent) > MOST_EXPONENT) return;
        read.exponents[i] = (int)exponent;
    }
    if (isnormal(read.factor) && !isnan(read.offset)) *unit = read;
}

bool parse_in_units(parser *p, const char *element, attributes all)
{
    if (p->depth == 4 && p->in_entry && is(element, "BaseUnit"))
        read_base_unit(p->units[p->unit_count - 1], all);
    if (p->depth != 3) return true;
    const char *name;
    if (!parse_text(p, all, "name", &name)) return false;
    p->in_entry = name && is(element, "Unit");
    return !p->in_entry || (parse_extend(p, p->units, p->unit_count) &&
                            (p->units[p->unit_count++] = keep_unit(p, name)));
}

bool parse_facts(parser *p, attributes all, type_facts *facts)
{
    facts->relative = parse_says(all, "relativeQuantity", true);
    facts->absolute = parse_says(all, "relativeQuantity", false);
    facts->min = parse_real(all, "min");
    facts->max = parse_real(all, "max");
    return parse_text(p, all, "unit", &facts->unit_name);
}

static bool add_type(parser *p, attributes all)
{
    type_facts type = {.min = NAN, .max = NAN};
    if (!parse_text(p, all, "name", &type.type_name) || !parse_extend(p, p->types, p->type_count))
        return false;
    p->in_entry = type.type_name;
    if (p->in_entry) p->types[p->type_count++] = type;
    return true;
}

static bool add_enumeration(parser *p, type_facts *type)
{
    fmi_description *d = p->description;
    if (!parse_extend(p, d->enumerations, d->enumeration_count) ||
        !(type->enumeration =
              parse_keep(p, &(fmi_enumeration){type->type_name}, sizeof(fmi_enumeration))))
        return false;
    d->enumerations[d->enumeration_count++] = type->enumeration;
    return true;
}

static bool add_item(parser *p, type_facts *type, attributes all)
{
    const char *name = parse_attribute(all, "name"), *digits = parse_attribute(all, "value");
    if (!name || !digits) return true;
    char *end;
    errno = 0;
    fmi_item item = {.value = strtoll(digits, &end, 10)};
    if (errno || end == digits || end[strspn(end, " ")]) return true;
    if (!type->enumeration && !add_enumeration(p, type)) return false;
    fmi_enumeration *list = type->enumeration;
    if (!(item.name = parse_keep(p, name, strlen(name) + 1)) ||
        !parse_extend(p, list->items, list->count))
        return false;
    list->items[list->count++] = item;
    return true;
}

// FMI 2 has a type's attributes and items one element further in.
bool parse_in_types(parser *p, const char *element, attributes all)
{
    if (p->depth == 3 && !add_type(p, all)) return false;
    if (!p->in_entry) return true;
    type_facts *type = &p->types[p->type_count - 1];
    const int depth = p->description->version == 2 ? 4 : 3;
    if (p->depth == depth) return parse_facts(p, all, type);
    return p->depth != depth + 1 || !is(element, "Item") || add_item(p, type, all);
}

// For structs that begin with their name.
static int by_name(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static int pointers_by_name(const void *left, const void *right)
{
    return by_name(*(const void *const *)left, *(const void *const *)right);
}

static void sort_definitions(const parser *p)
{
    const fmi_description *d = p->description;
    if (p->units) qsort(p->units, p->unit_count, sizeof *p->units, pointers_by_name);
    if (p->types) qsort(p->types, p->type_count, sizeof *p->types, by_name);
    if (!d->enumerations) return;
    qsort(d->enumerations, d->enumeration_count, sizeof *d->enumerations, pointers_by_name);
    for (size_t i = 0; i < d->enumeration_count; i++)
        qsort(d->enumerations[i]->items, d->enumerations[i]->count, sizeof(fmi_item),
              description_compare_items);
}

// Many exporters name units that they don't define.
static bool find_unit(parser *p, type_facts *facts)
{
    if (!facts->unit_name) return true;
    const fmi_unit *wanted = &(fmi_unit){facts->unit_name};
    fmi_unit *const *found =
        p->units ? bsearch(&wanted, p->units, p->unit_count, sizeof *p->units, pointers_by_name)
                 : NULL;
    return (facts->unit = found ? *found : keep_unit(p, facts->unit_name));
}

static void apply(fmi_variable *variable, const type_facts *own, const type_facts *type)
{
    if (variable->type <= FMI_FLOAT64) {
        variable->unit = own->unit ? own->unit : type->unit;
        variable->relative = own->relative || (type->relative && !own->absolute);
    }
    if (variable->type == FMI_ENUMERATION) variable->enumeration = type->enumeration;
    const double min = isnan(own->min) ? type->min : own->min;
    const double max = isnan(own->max) ? type->max : own->max;
    if (!fmi_is_number(variable->type) || variable->type == FMI_BOOLEAN || min > max) return;
    variable->min = min;
    variable->max = max;
}

bool parse_apply_types(parser *p)
{
    static const type_facts none = {.min = NAN, .max = NAN};
    sort_definitions(p);
    for (size_t i = 0; p->types && i < p->type_count; i++)
        if (!find_unit(p, &p->types[i])) return false;
    for (size_t i = 0; i < p->description->count; i++) {
        type_facts *own = &p->stated[i];
        if (!find_unit(p, own)) return false;
        const type_facts *type = own->type_name && p->types
                                     ? bsearch(own, p->types, p->type_count, sizeof *own, by_name)
                                     : NULL;
        apply(&p->description->variables[i], own, type ? type : &none);
    }
    return true;
}
