#include "ensemble/sums.h"

#include "base/integer.h"

#include <math.h>

static void add_value(power_sums *sums, uint64_t value)
{
    sums->values += value;
    sums->squares += (wide_sum)value * value;
}

void sums_add_outcome(point_sums *sums, soup_outcome outcome)
{
    add_value(&sums->lifetime, outcome.lifetime);
    add_value(&sums->period, outcome.period);
    add_value(&sums->population, outcome.population);
    sums->soups++;
    sums->settled += outcome.period > 0;
}

static void add_sums(power_sums *sums, power_sums more)
{
    sums->values += more.values;
    sums->squares += more.squares;
}

void sums_add(point_sums *sums, const point_sums *more)
{
    add_sums(&sums->lifetime, more->lifetime);
    add_sums(&sums->period, more->period);
    add_sums(&sums->population, more->population);
    sums->soups += more->soups;
    sums->settled += more->settled;
}

double sums_mean(power_sums sums, uint64_t count)
{
    return count ? (double)sums.values / (double)count : NAN;
}

// The squares are first taken about the whole part of the mean, in integers, so nothing cancels.
double sums_standard_error(power_sums sums, uint64_t count)
{
    if (count < 2) return NAN;
    const wide_sum whole = sums.values / count, rest = sums.values % count;
    const double n = (double)count,
                 about_whole = (double)(sums.squares - whole * (sums.values + rest));
    return sqrt(fmax(0, about_whole - (double)rest * (double)rest / n) / (n - 1) / n);
}

// To that sample and to every second one after it. The sums wrap around, which undoes itself.
static void add_from(population_tally tally, int64_t sample, uint64_t value, uint64_t square)
{
    if (sample >= tally.count) return;
    tally.samples[sample].values += value;
    tally.samples[sample].squares += square;
}

static void add_one(population_tally tally, int64_t sample, uint64_t population)
{
    add_from(tally, sample, population, population * population);
    add_from(tally, sample + 2, -population, -(population * population));
}

void tally_add(population_tally tally, int64_t generation, uint64_t population)
{
    if (tally.every == 1)
        add_one(tally, generation, population);
    else if (generation % tally.every == 0)
        add_one(tally, generation / tally.every, population);
}

void tally_add_periodic(population_tally tally, int64_t generation, int64_t period,
                        uint64_t population)
{
    const int64_t common = gcd64(period, tally.every), apart = period / common;
    const int64_t last = (tally.count - 1) * tally.every;
    if (generation % common) return;
    while (generation <= last && generation % tally.every) generation += period;
    if (generation > last) return;
    const int64_t first = generation / tally.every;
    for (int64_t sample = first; apart <= 2 && sample < first + 2; sample += apart)
        add_from(tally, sample, population, population * population);
    for (int64_t sample = first; apart > 2 && sample < tally.count; sample += apart)
        add_one(tally, sample, population);
}

void tally_finish(population_tally tally)
{
    for (int64_t i = 2; i < tally.count; i++)
        add_from(tally, i, tally.samples[i - 2].values, tally.samples[i - 2].squares);
}
