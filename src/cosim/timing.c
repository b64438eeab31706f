#include "cosim/resolve.h"

#include "base/integer.h"
#include "base/text/number.h"

#include <assert.h>
#include <fnmatch.h>
#include <halolife/sync.h>
#include <math.h>
#include <stdio.h>

enum { USUAL_STEPS = 500 }; // at least, for an FMU that suggests no step

// The times that a scenario has to have.
typedef struct {
    duration_fraction start, duration;
    duration_fraction single_step;
} run_times;

int64_t timing_ticks(const cosim_system *system, duration_fraction span, bool up)
{
    if (!span.per) return 0;
    const __int128 ticks =
        ((__int128)span.count * system->ticks_per_second + (up ? span.per - 1 : 0)) / span.per;
    return ticks > HALOLIFE_SYNC_MAX_TIME ? HALOLIFE_SYNC_MAX_TIME : (int64_t)ticks;
}

// Takes a time from the FMU's default experiment, unless the user gave it or the FMU has none. A
// number such as pi is rounded to nine digits, so that the times have a common tick.
static bool suggest(const char *name, double seconds, duration_kind kind, duration_fraction *time,
                    halolife_error *error)
{
    if (time->per || isnan(seconds)) return true;
    char text[sizeof(number_words) + 1];
    snprintf(text, sizeof text, "%ss", number_exact(seconds).text);
    if (!duration_read(name, text, kind, time, error)) return false;
    snprintf(text, sizeof text, "%.9gs", seconds);
    return time->per <= 100000 || 1000000000 % time->per == 0 ||
           duration_read(name, text, kind, time, error);
}

static bool is_multiple(double step, double of)
{
    return fabs(step / of - round(step / of)) <= 1e-6 * step / of;
}

// The largest step up to `most` that is 1, 2 or 5 times a power of ten.
static double round_step(double most)
{
    const double exponent = floor(log10(most) + 1e-9), first = most / pow(10, exponent) + 1e-9;
    const double digit = first >= 5 ? 5 : first >= 2 ? 2 : 1;
    return exponent < 0 ? digit / pow(10, -exponent) : digit * pow(10, exponent);
}

static double usual_step(const fmi_description *fmu, double duration)
{
    if (!isnan(fmu->fixed_step) && !is_multiple(fmu->experiment.step, fmu->fixed_step))
        return fmu->fixed_step;
    return isnan(fmu->experiment.step) ? round_step(duration / USUAL_STEPS) : fmu->experiment.step;
}

// Leaves the time alone unless the fraction is positive, and fits.
static void take_fraction(duration_fraction *time, __int128 count, __int128 per)
{
    if (count > 0 && count <= INT64_MAX && per <= INT64_MAX)
        *time = (duration_fraction){(int64_t)count, (int64_t)per};
}

static bool take_default_experiment(const cosim_system *system, run_times *times,
                                    halolife_error *error)
{
    const fmi_description *fmu = system_description(system, 0);
    const bool own_stop = !times->duration.per;
    duration_fraction stop = {0};
    if (!suggest("its startTime", fmu->experiment.start, DURATION_SIGNED, &times->start, error) ||
        (own_stop && !suggest("its stopTime", fmu->experiment.stop, DURATION_SIGNED, &stop, error)))
        return false;
    const duration_fraction start = times->start.per ? times->start : (duration_fraction){0, 1};
    take_fraction(&times->duration,
                  (__int128)stop.count * start.per - (__int128)start.count * stop.per,
                  (__int128)stop.per * start.per);
    if (!times->duration.per)
        return error_invalid(error, "%s suggests no stop time after its start; give --duration%s",
                             system->fmus[0].path,
                             times->single_step.per ? "" : ", and perhaps --step");
    duration_fraction *step = &times->single_step;
    if (!suggest("its step", usual_step(fmu, duration_seconds(times->duration)), DURATION_POSITIVE,
                 step, error))
        return false;

    // Rounding must not cost the last step.
    const double steps = duration_seconds(times->duration) / duration_seconds(*step);
    if (own_stop && steps < 1e9 && ceil(steps) - steps < fmin(1e-7 * steps, 0.1))
        take_fraction(&times->duration, (__int128)ceil(steps) * step->count, step->per);
    return true;
}

static duration_fraction step_of(const cosim_system *system, const run_times *times, int asset)
{
    return system->scenario->single_fmu ? times->single_step : system->scenario->assets[asset].step;
}

// Makes the tick fine enough for the time to be a whole number of them.
static bool admit(cosim_system *system, duration_fraction time, halolife_error *error)
{
    if (!time.per) return true;
    const int64_t finer = time.per / gcd64(time.per, system->ticks_per_second);
    if (finer > HALOLIFE_SYNC_MAX_TIME / system->ticks_per_second)
        return error_invalid(error,
                             "%s and the other times have no common tick of 1e-18s or more; "
                             "round some of them",
                             duration_text(time).text);
    system->ticks_per_second *= finer;
    return true;
}

static bool to_ticks(const cosim_system *system, duration_fraction time, int64_t *ticks,
                     halolife_error *error)
{
    const __int128 exact =
        time.per ? (__int128)time.count * system->ticks_per_second / time.per : 0;
    *ticks = (int64_t)exact;
    return (exact <= HALOLIFE_SYNC_MAX_TIME && -exact <= HALOLIFE_SYNC_MAX_TIME) ||
           error_invalid(error,
                         "the steps need a tick of %s, and %s is over the limit of 1e18 ticks",
                         duration_text(system_span(system, 1)).text, duration_text(time).text);
}

static bool count_ticks(cosim_system *system, const run_times *times, halolife_error *error)
{
    const duration_fraction every = system->scenario->record_every;
    system->ticks_per_second = 1000000;
    system->smallest_step = INT64_MAX;
    bool ok = admit(system, times->start, error) && admit(system, every, error);
    for (int i = 0; ok && i < system->asset_count; i++)
        ok = admit(system, step_of(system, times, i), error);
    for (int i = 0; ok && i < system->asset_count; i++) {
        ok = to_ticks(system, step_of(system, times, i), &system->assets[i].step, error);
        system->smallest_step = min64(system->smallest_step, system->assets[i].step);
    }
    ok = ok && to_ticks(system, times->start, &system->start, error) &&
         to_ticks(system, times->duration, &system->duration, error) &&
         to_ticks(system, every, &system->record_every, error);
    if (!every.per) system->record_every = system->smallest_step;
    return ok;
}

// An FMU with a fixed step that gets another one stays behind or runs ahead, or fails.
static bool check_step(cosim_system *system, int asset, halolife_error *error)
{
    const fmi_description *fmu = system_description(system, asset);
    const cosim_asset *own = &system->assets[asset];
    const duration_fraction step = system_span(system, own->step);
    if (own->step > system->duration)
        system_warn(system, "%s takes no step: its step of %s is longer than the run of %s",
                    own->name, duration_text(step).text,
                    duration_text(system_span(system, system->duration)).text);
    const double fixed =
        isnan(fmu->fixed_step) && fmu->says_fixed_steps ? fmu->experiment.step : fmu->fixed_step;
    if (isnan(fixed) || is_multiple(duration_seconds(step), fixed) ||
        system->scenario->assets[asset].any_step)
        return true;
    if (!fmu->says_variable_steps)
        return error_invalid(error,
                             "%s can't take a step of %s: its FMU has a fixed step of %ss, so use "
                             "a multiple of that",
                             own->name, duration_text(step).text, number_exact(fixed).text);
    system_warn(system, "the step of %s, %s, is no multiple of its FMU's own, %ss", own->name,
                duration_text(step).text, number_exact(fixed).text);
    return true;
}

// Some FMUs of OpenModelica 1.13 take their first step all the way to the stop time, if told one.
static bool leaps_to_stop(const fmi_description *fmu)
{
    return fmu->exporter && fnmatch("OpenModelica*[ v]1.13.*", fmu->exporter, 0) == 0;
}

// An FMU may refuse a last step that ends a rounding error after the stop time.
static double stop_time(const cosim_system *system, const run_times *times, int64_t step)
{
    assert(step > 0);
    const int64_t end = timing_ticks(system, times->duration, true);
    const int64_t last = (system->duration / step - 1) * step;
    return fmax(duration_seconds(system_time(system, end)),
                duration_seconds(system_time(system, last)) +
                    duration_seconds(system_span(system, step)));
}

static fmi_experiment plan_experiment(const cosim_system *system, const run_times *times, int asset)
{
    const scenario_experiment *terms = &system->scenario->assets[asset].terms;
    const fmi_description *fmu = system_description(system, asset);
    fmi_experiment told = {NAN, duration_seconds(system_time(system, 0)), NAN};
    if (isnan(terms->tolerance)) told.tolerance = fmu->experiment.tolerance;
    if (terms->tolerance > 0) told.tolerance = terms->tolerance;
    if (terms->stop_time && !leaps_to_stop(fmu))
        told.stop = stop_time(system, times, system->assets[asset].step);
    return told;
}

// Warns of an input whose times miss the run, as a logger's seconds since 1970 do.
static void check_overlap(cosim_system *system, const cosim_asset *asset)
{
    const signal_table *table = &asset->signals->table;
    const duration_fraction start = system_time(system, 0),
                            end = system_time(system, system->duration);
    if (table->row_count > 1 &&
        (table->first_time > duration_seconds(end) || table->last_time < duration_seconds(start)))
        system_warn(system,
                    "the rows of %s are from %ss to %ss and the run is from %s to %s, so its "
                    "values are constant",
                    table->path, number_exact(table->first_time).text,
                    number_exact(table->last_time).text, duration_text(start).text,
                    duration_text(end).text);
}

bool timing_resolve(cosim_system *system, halolife_error *error)
{
    const cosim_scenario *scenario = system->scenario;
    run_times times = {scenario->start, scenario->duration, scenario->request->step};
    if (scenario->single_fmu && !take_default_experiment(system, &times, error)) return false;
    if (!times.duration.per)
        return error_invalid(error, "it has no \"duration\"; add one, or give --duration");
    if (!count_ticks(system, &times, error)) return false;
    for (int i = 0; i < system->asset_count; i++) {
        if (!check_step(system, i, error)) return false;
        system->assets[i].experiment = plan_experiment(system, &times, i);
        if (system->assets[i].signals) check_overlap(system, &system->assets[i]);
    }
    return true;
}
