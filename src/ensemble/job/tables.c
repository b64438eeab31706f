#include "ensemble/job/tables.h"

#include "base/integer.h"
#include "base/text/number.h"
#include "files/ordered.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define POINT_COLUMNS "rule,rows,cols,boundary,density,"

enum {
    BLOCK_ROWS = 16384,
    BLOCK_READS = 1 << 20, // of sums, since a row of them may draw on many chunks
    PREFIX_BYTES = RULE_NAME_SIZE + 96,
    ROW_BYTES = PREFIX_BYTES + 160,
};

// Some consecutive rows that are all of one point.
typedef struct {
    const record_store *store;
    point_places point;
    int64_t first, count; // among the point's
    char prefix[PREFIX_BYTES];
    size_t prefix_size;
    char *next; // where the text goes on
    halolife_error *error;
} point_rows;

// This is several times as fast as sprintf, which would take a fifth of a small soup's time.
static void put_whole(point_rows *rows, uint64_t number, char after)
{
    char digits[20], *first = digits + sizeof digits;
    do *--first = (char)('0' + number % 10);
    while (number /= 10);
    while (first < digits + sizeof digits) *rows->next++ = *first++;
    *rows->next++ = after;
}

static void put_prefix(point_rows *rows)
{
    rows->next = mempcpy(rows->next, rows->prefix, rows->prefix_size);
}

static void put_mean(point_rows *rows, power_sums sums, uint64_t count, double unit, char after)
{
    const double values[] = {sums_mean(sums, count), sums_standard_error(sums, count)};
    for (int i = 0; i < 2; i++) {
        if (!isnan(values[i])) rows->next += sprintf(rows->next, "%.10g", values[i] / unit);
        *rows->next++ = (char)(i ? after : ',');
    }
}

static bool write_soups(point_rows *rows)
{
    const chunk_layout *layout = rows->store->layout;
    const int64_t end = rows->first + rows->count;
    soup_outcome outcomes[1024];
    for (int64_t seed = rows->first, index; seed < end;) {
        const soup_chunk chunk = layout_find(
            layout, rows->point, seed / layout->of_size[rows->point.size]->seeds, &index);
        const int64_t count = min64(min64(end, chunk.first_seed + chunk.seeds) - seed,
                                    sizeof outcomes / sizeof *outcomes);
        const int64_t first = index * chunk.seeds + seed - chunk.first_seed;
        if (!store_read(rows->store, &chunk, chunk.outcomes_at + first * (int64_t)sizeof *outcomes,
                        outcomes, count * (int64_t)sizeof *outcomes, rows->error))
            return false;
        for (const soup_outcome *it = outcomes; it < outcomes + count; it++, seed++) {
            put_prefix(rows);
            put_whole(rows, spec_seed(layout->spec, seed), ',');
            if (it->period) {
                put_whole(rows, it->lifetime, ',');
                put_whole(rows, it->period, ',');
            } else {
                rows->next = mempcpy(rows->next, ",,", 2);
            }
            put_whole(rows, it->population, '\n');
        }
    }
    return true;
}

static bool write_summary(point_rows *rows)
{
    const chunk_layout *layout = rows->store->layout;
    point_sums sums = {0}, part_sums;
    for (int64_t part = 0, index; part < layout->of_size[rows->point.size]->parts; part++) {
        const soup_chunk chunk = layout_find(layout, rows->point, part, &index);
        if (!store_read(rows->store, &chunk, chunk.sums_at + index * (int64_t)sizeof sums,
                        &part_sums, sizeof sums, rows->error))
            return false;
        sums_add(&sums, &part_sums);
    }
    put_prefix(rows);
    put_whole(rows, sums.soups, ',');
    put_whole(rows, sums.soups - sums.settled, ',');
    put_mean(rows, sums.lifetime, sums.settled, 1, ',');
    put_mean(rows, sums.period, sums.settled, 1, ',');
    put_mean(rows, sums.population, sums.soups, 1, '\n');
    return true;
}

static bool add_samples(const point_rows *rows, power_sums *sums, sample_sums *samples)
{
    const chunk_layout *layout = rows->store->layout;
    for (int64_t part = 0, index; part < layout->of_size[rows->point.size]->parts; part++) {
        const soup_chunk chunk = layout_find(layout, rows->point, part, &index);
        const int64_t first = index * spec_samples(layout->spec) + rows->first;
        if (!store_read(rows->store, &chunk, chunk.samples_at + first * (int64_t)sizeof *samples,
                        samples, rows->count * (int64_t)sizeof *samples, rows->error))
            return false;
        for (int64_t i = 0; i < rows->count; i++)
            sums[i].values += samples[i].values, sums[i].squares += samples[i].squares;
    }
    return true;
}

static bool write_stats(point_rows *rows)
{
    const ensemble_spec *spec = rows->store->layout->spec;
    const board_size size = spec_size(spec, rows->point.size);
    power_sums *sums = calloc(rows->count, sizeof *sums);
    sample_sums *samples = malloc(rows->count * sizeof *samples);
    const bool ok =
        ((sums && samples) || error_no_memory(rows->error)) && add_samples(rows, sums, samples);
    for (int64_t i = 0; ok && i < rows->count; i++) {
        put_prefix(rows);
        put_whole(rows, (rows->first + i) * spec->stats_every, ',');
        put_mean(rows, sums[i], spec_count(spec, LIST_SEEDS), (double)(size.rows * size.cols),
                 '\n');
    }
    free(sums);
    free(samples);
    return ok;
}

static const struct {
    const char *header;
    bool (*write)(point_rows *rows);
} tables[ENSEMBLE_TABLES] = {
    {POINT_COLUMNS "seed,lifetime,period,population\n", write_soups},
    {POINT_COLUMNS "soups,unsettled,lifetime_mean,lifetime_se,period_mean,period_se,"
                   "population_mean,population_se\n",
     write_summary},
    {POINT_COLUMNS "generation,density_mean,density_se\n", write_stats},
};

static int64_t rows_of_point(const ensemble_spec *spec, ensemble_table table)
{
    return table == TABLE_SOUPS   ? spec_count(spec, LIST_SEEDS)
           : table == TABLE_STATS ? max64(1, spec_samples(spec))
                                  : 1;
}

static double cell_bytes(double largest)
{
    return 2 + floor(log10(fmax(largest, 1)));
}

// From up to a thousand items of each list.
static double prefix_bytes(const ensemble_spec *spec)
{
    double bytes = sizeof "torus";
    for (spec_list list = LIST_RULES; list < LIST_SEEDS; list++) {
        const int64_t count = spec_count(spec, list), tried = min64(count, 1000);
        double sum = 0;
        for (int64_t i = 0; i < tried; i++) {
            const int64_t place = i * count / tried;
            char text[RULE_NAME_SIZE];
            if (list == LIST_RULES)
                rule_name(spec_rule(spec, place), text);
            else if (list == LIST_SIZES)
                sprintf(text, "%" PRId64 ",%" PRId64, spec_size(spec, place).rows,
                        spec_size(spec, place).cols);
            else
                sprintf(text, "%s", number_exact(spec_density(spec, place)).text);
            sum += (double)strlen(text) + 1;
        }
        bytes += sum / (double)tried;
    }
    return bytes;
}

double tables_bytes(const chunk_layout *layout, ensemble_table table)
{
    const ensemble_spec *spec = layout->spec;
    const board_size largest = spec_size(spec, layout->sizes[0].size);
    const int64_t seeds = spec_count(spec, LIST_SEEDS);
    const double last_seed = fmax((double)spec_seed(spec, 0), (double)spec_seed(spec, seeds - 1));
    const double generations = (double)spec->generations, mean = 12, share = 16;
    const double cells[] = {
        cell_bytes(last_seed) + cell_bytes(fmin(generations, 1e4)) + cell_bytes(10) +
            cell_bytes((double)(largest.rows * largest.cols)),
        2 * cell_bytes((double)seeds) + 6 * mean,
        cell_bytes(generations) + 2 * share,
    };
    return (prefix_bytes(spec) + cells[table]) * (double)spec_points(spec) *
           (double)rows_of_point(spec, table);
}

typedef struct {
    const record_store *store;
    ensemble_table table;
    int64_t rows, block_rows;
    int (*interrupted)(void);
} table_writer;

static void begin_point(point_rows *rows, int64_t point, char rule[RULE_NAME_SIZE])
{
    const ensemble_spec *spec = rows->store->layout->spec;
    const point_places places = layout_point(rows->store->layout, point);
    if (!*rule || places.rule != rows->point.rule) rule_name(spec_rule(spec, places.rule), rule);
    rows->point = places;
    const board_size size = spec_size(spec, places.size);
    rows->prefix_size = sprintf(rows->prefix, "%s,%" PRId64 ",%" PRId64 ",%s,%s,", rule, size.rows,
                                size.cols, spec->torus ? "torus" : "dead",
                                number_exact(spec_density(spec, places.density)).text);
}

static int64_t write_block(const void *context, int64_t block, char *text, halolife_error *error)
{
    const table_writer *writer = context;
    const int64_t of_point = rows_of_point(writer->store->layout->spec, writer->table);
    const int64_t end = min64(writer->rows, (block + 1) * writer->block_rows);
    point_rows rows = {writer->store, .error = error};
    rows.next = text;
    char rule[RULE_NAME_SIZE] = "";
    bool ok = !writer->interrupted() || error_failed(error, "a signal stopped the writing");
    for (int64_t row = block * writer->block_rows; ok && row < end; row += rows.count) {
        begin_point(&rows, row / of_point, rule);
        rows.first = row % of_point;
        rows.count = min64(end - row, of_point - rows.first);
        ok = tables[writer->table].write(&rows);
    }
    return ok ? rows.next - text : -1;
}

bool tables_write(const record_store *store, ensemble_table table, const char *path, FILE *out,
                  int threads, int (*interrupted)(void), halolife_error *error)
{
    const chunk_layout *layout = store->layout;
    const int64_t reads = table == TABLE_SOUPS ? 1 : layout->sizes[0].parts;
    const table_writer writer = {store, table,
                                 spec_points(layout->spec) * rows_of_point(layout->spec, table),
                                 max64(1, min64(BLOCK_ROWS, BLOCK_READS / reads)), interrupted};
    const ordered_text text = {tables[table].header, divide_up(writer.rows, writer.block_rows),
                               writer.block_rows * ROW_BYTES, write_block, &writer};
    return ordered_write(store->comm, path, out, &text, threads, error);
}
