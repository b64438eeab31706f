#include "cosim/csv_input.h"

#include "base/text/number.h"
#include "cosim/values.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

// A column with a unit can be named with or without it: its whole heading is an alias.
static bool describe(csv_input *source, fmi_description *d, halolife_error *error)
{
    const size_t count = source->table.column_count;
    *d =
        (fmi_description){3, .count = count, .experiment = {NAN, NAN, NAN, NAN}, .fixed_step = NAN};
    memory_pool *pool = &d->pool;
    fmi_unit *units;
    if (!pool_fill(pool, source->held, count, error) || !pool_fill(pool, units, count, error) ||
        !pool_fill(pool, d->variables, count, error) ||
        !pool_fill(pool, d->names, 2 * count, error) ||
        !pool_fill(pool, d->by_name, 2 * count, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        const table_column *column = &source->table.columns[i];
        units[i] = (fmi_unit){column->unit, .factor = 1};
        d->variables[i] = (fmi_variable){(uint32_t)i, FMI_FLOAT64,
                                         FMI_OUTPUT,  .unit = column->unit ? &units[i] : NULL,
                                         .min = NAN,  .max = NAN};
        d->names[d->name_count++] = (fmi_name){column->name, i};
        if (strcmp(column->heading, column->name) != 0)
            d->names[d->name_count++] = (fmi_name){column->heading, i, column->name};
        source->held[i] = column->has_booleans || source->interpolation == INTERPOLATE_HOLD;
    }
    description_sort_names(d);
    return true;
}

bool csv_input_read(csv_input *source, const scenario_asset *asset, bool keep, fmi_archive *archive,
                    halolife_error *error)
{
    *source = (csv_input){.interpolation = asset->interpolation};
    if (!table_read(&source->table, asset->path, keep, error)) return false;
    *archive = (fmi_archive){asset->path, .fingerprint = source->table.fingerprint};
    return describe(source, &archive->description, error);
}

// Cells are doubles, so a whole number beyond 2^53 may have been rounded.
static bool check_cells(const signal_table *table, int index, int version, fmi_type type,
                        halolife_error *error)
{
    const table_column *column = &table->columns[index];
    const bool whole = type > FMI_FLOAT64;
    value_range range = values_range(version, type);
    if (whole) range = (value_range){fmaxl(range.least, 1 - 0x1p53), fminl(range.most, 0x1p53 - 1)};
    const int64_t line = whole && column->fraction_line ? column->fraction_line
                         : column->least < range.least  ? column->least_line
                         : column->most > range.most    ? column->most_line
                                                        : 0;
    return line == 0 ||
           error_invalid(error,
                         "%s: line %" PRId64 ", column %d (%.100s): it feeds an input of the type "
                         "%s, which needs a%s number from %s to %s",
                         table->path, line, index + 2, column->name,
                         values_describe(version, type, &(value_shape){0}).text,
                         whole ? " whole" : "", number_exact((double)range.least).text,
                         number_exact((double)range.most).text);
}

const fmi_variable *csv_input_connect(csv_input *source, const fmi_variable *column,
                                      const fmi_variable *input, int input_version,
                                      memory_pool *pool, halolife_error *error)
{
    source->held[column->reference] |=
        input->type > FMI_FLOAT64 ||
        (input->discrete && source->interpolation == INTERPOLATE_BY_INPUT);
    if (input->type == column->type) return column;
    fmi_variable *typed;
    if (!check_cells(&source->table, (int)column->reference, input_version, input->type, error) ||
        !pool_fill(pool, typed, 1, error))
        return NULL;
    *typed = *column;
    typed->type = input->type;
    return typed;
}

// Rows count slightly early, as a spreadsheet that adds up times has 0.30000000000000004 for 0.3.
static void move_to(csv_input *source, double time, double step)
{
    source->time = time;
    source->row = table_seek(&source->table, source->row,
                             time + fmax(1e-7 * step, 4 * DBL_EPSILON * fabs(time)));
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is an fmi_callee
fmi_status csv_input_call(void *target, const fmi_call *call, double *reached)
{
    (void)reached;
    csv_input *source = target;
    const fmi_values *all = &call->values;
    if (call->function == CALL_ENTER_INITIALISATION) move_to(source, call->experiment.start, 0);
    if (call->function == CALL_STEP) move_to(source, call->step.end, call->step.size);
    for (size_t i = 0; call->function == CALL_GET && i < all->count; i++) {
        const int column = (int)all->references[i];
        values_put(
            all->type, all->values, i,
            table_value(&source->table, source->row, column, source->time, source->held[column]));
    }
    return FMI_OK;
}
