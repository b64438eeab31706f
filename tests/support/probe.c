// An FMU that has every type, misbehaves on request, and aborts if the master breaks the standard's
// state machine. It is compiled for VERSION 2 or 3, against the standard's own headers from FMPy.
// tests/support/fmus.py has its description.
#ifndef VERSION
#define VERSION 3
#endif
#if VERSION == 2
#include <fmi2Functions.h>
#else
#include <fmi3Functions.h>
#endif

#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

// Value references. The input and the output of a type are at INPUTS and OUTPUTS plus its number.
enum { TIME, GAIN, OFFSET, KEEP, AT, NAP, ACT, RESOURCE, ROWS, GRID_IN, GRID_OUT };
enum { TOLERANCE = GRID_OUT + 1, STOP, STEPS, DRAWN };
enum { INPUTS = 20, OUTPUTS = 40, VARIABLES = 60, MOST_CELLS = 64 };
enum { FLOAT32, FLOAT64, BOOLEAN = 10, ENUMERATION, TYPES };
enum { OK, WARNING, DISCARD, ERROR, FATAL };
enum { CREATED = 1, CONFIGURING = 2, INITIALISING = 4, STEPPING = 8, OVER = 16, BROKEN = 32 };

typedef struct {
    long double v[VARIABLES];
    double grid_in[MOST_CELLS], grid_out[MOST_CELLS];
    char act[64];
    int state;
    bool logging, set_up, was_set, wants_to_end;
    pthread_t thread;
    unsigned seed;
    void *environment;
#if VERSION == 2
    fmi2CallbackLogger log;
#else
    fmi3LogMessageCallback log;
#endif
} probe;

static bool corrupt, chatty, fragile;
static int steps; // of all instances that share this library

__attribute__((destructor)) static void unload(void)
{
    if (chatty) puts("farewell");
    if (fragile) abort();
}

#define insist(condition)                                                                          \
    ((condition) ? (void)0 : (fprintf(stderr, "probe: not %s\n", #condition), abort()))

static int say(const probe *self, int status, const char *text)
{
    void *environment = strcmp(self->act, "own-pointer") == 0 ? (void *)1 : self->environment;
#if VERSION == 2
    self->log(environment, "probe", status, "test", "%s", text);
#else
    self->log(environment, status, "test", text);
#endif
    return status;
}

static void enter(probe *self, const char *function, int states, int next)
{
    if (self->logging) say(self, OK, function);
    if (!(self->state & states)) fprintf(stderr, "probe: %s in state %d\n", function, self->state);
    insist(self->state & states);
    insist(pthread_equal(self->thread, pthread_self()));
    if (next) self->state = next;
}

static bool acts(const probe *self, const char *act)
{
    return strcmp(self->act, act) == 0;
}

__attribute__((noinline)) static void use_stack(void)
{
    __attribute__((unused)) volatile char frame[7 << 20];
    for (long at = sizeof frame - 1; at >= 0; at -= 4096) frame[at] = 1;
}

static bool map_memory(void)
{
    return mmap(NULL, 16 << 20, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
}

__attribute__((noinline)) static void use_deep_stack(int megabytes)
{
    volatile char frame[1 << 20];
    for (long at = sizeof frame - 1; at >= 0; at -= 4096) frame[at] = 1;
    if (megabytes > frame[4095]) use_deep_stack(megabytes - 1);
    frame[0] = 0;
}

// As the FMUs do that wrap a server: it leaves our session, and writes temporary files.
// It also leaves TMPDIR, or its shell could find that removed, and complain.
static void start_daemon(void)
{
    // NOLINTNEXTLINE(cert-env33-c)
    insist(
        system(
            "cd \"$TMPDIR\"; mkdir -p probe/a/b; echo >probe/a/b/file; chmod 0 probe/a/b probe/a;"
            "chmod 500 probe; cd /; setsid sh -c 'sleep 600 & sleep 600' &") == 0);
}

static void log_with_fork(const probe *self)
{
    const pid_t child = fork();
    for (int i = 0; i < 200; i++) say(self, OK, "twin");
    if (child == 0) _exit(0);
    waitpid(child, NULL, 0);
}

static void *log_for_ever(void *self)
{
    for (;; usleep(100)) say(self, OK, "background");
    return NULL;
}

static int fail(probe *self, int status)
{
    self->state = status == DISCARD ? OVER : BROKEN;
    if (status == FATAL) corrupt = true;
    return say(self, status, VERSION == 2 ? "#r1# is\nno good" : "#1# is\nno good");
}

static probe *create(const char *name, const char *token, const char *resources, bool logging)
{
    const char *lock = getenv("PROBE_LOCK"); // which finds two that start at once
    insist(!lock || (mkdir(lock, 0700) == 0 && usleep(2000) == 0 && rmdir(lock) == 0));
    insist(strcmp(token, "probe") == 0);
    if (strcmp(name, "unborn") == 0) return NULL;
    probe *self = malloc(sizeof *self);
    *self =
        (probe){.state = CREATED, .logging = logging, .thread = pthread_self(), .seed = getpid()};
    self->v[GAIN] = self->v[INPUTS + ENUMERATION] = 1;
    self->v[ROWS] = 2;
    char path[4096], text[32] = "";
    snprintf(path, sizeof path, "%.4000sdeep/number.txt", resources ? resources : "/nowhere/");
    FILE *file = fopen(path, "r");
    if (file && fgets(text, sizeof text, file)) self->v[RESOURCE] = strtod(text, NULL);
    if (file) fclose(file);
    return self;
}

static void destroy(probe *self)
{
    insist(!corrupt);
    enter(self, "FreeInstance", ~STEPPING, 0);
    if (!acts(self, "background")) free(self);
}

static void compute(probe *self, bool stepped)
{
    const long double *in = self->v + INPUTS;
    long double *out = self->v + OUTPUTS;
    const double kept = stepped ? (double)self->v[KEEP] * (double)out[FLOAT64] : 0;
    for (int type = 0; type < TYPES; type++) out[type] = in[type];
    out[FLOAT64] = (double)self->v[GAIN] * (double)in[FLOAT64] + (double)self->v[OFFSET] + kept;
    for (int i = 0; i < MOST_CELLS; i++) self->grid_out[i] = self->grid_in[i] + stepped * (i + 1);
    if (!stepped) return;
    out[FLOAT32] = (float)in[FLOAT32] + 0.1F;
    for (int type = FLOAT64 + 1; type < BOOLEAN; type++) out[type] += in[type] > 100 ? -7 : 3;
    out[BOOLEAN] = in[BOOLEAN] == 0;
    out[ENUMERATION] = (int)in[ENUMERATION] % 3 + 1;
}

static void check_get(probe *self)
{
    enter(self, "Get", INITIALISING | STEPPING | OVER, 0);
    insist(!self->was_set);
    if (self->state == INITIALISING) compute(self, false);
}

static void check_set(probe *self, unsigned reference)
{
    const bool input = reference >= INPUTS || reference == GRID_IN;
    insist(reference < OUTPUTS && reference != GRID_OUT);
    enter(self, "Set",
          reference == ROWS ? CONFIGURING
          : input           ? (VERSION == 3) * CREATED | INITIALISING | STEPPING
                            : CREATED | INITIALISING,
          0);
    self->was_set = self->state == STEPPING;
}

static int end_initialisation(probe *self)
{
    enter(self, "ExitInitializationMode", INITIALISING, STEPPING);
    compute(self, false);
    if (acts(self, "chdir")) insist(chdir("/") == 0);
    if (acts(self, "locale")) insist(setlocale(LC_ALL, "") && *localeconv()->decimal_point == ',');
    // NOLINTNEXTLINE(cert-env33-c): from another process, as Slurm sends it
    if (acts(self, "init-signal")) insist(system("kill -USR1 $PPID") == 0);
    if (acts(self, "init-crash")) raise(SIGBUS);
    if (acts(self, "daemon")) start_daemon();
    if (acts(self, "background")) pthread_create(&(pthread_t){0}, NULL, log_for_ever, self);
    if (acts(self, "init-hang")) say(self, OK, "hanging"), sleep(600);
    return acts(self, "init-error") ? fail(self, ERROR) : OK;
}

static int terminate(probe *self)
{
    enter(self, "Terminate", STEPPING | OVER, OVER);
    if (acts(self, "terminate-hang")) sleep(600);
    fragile = acts(self, "unload-crash");
    return acts(self, "terminate-error") ? fail(self, ERROR) : OK;
}

static int step(probe *self, double time, double seconds)
{
    enter(self, "DoStep", STEPPING, 0);
    insist(fabs(time - (double)self->v[TIME]) < 1e-9 && seconds > 0 && !self->wants_to_end);
    insist(self->v[STOP] == -1 || time + seconds <= self->v[STOP]);
    self->was_set = false;
    self->v[STEPS] = ++steps;
    self->v[DRAWN] = (double)random();
    if (self->v[NAP] > 0 && rand_r(&self->seed) % 8 == 0) usleep((unsigned)(8e6 * self->v[NAP]));
    compute(self, true);
    self->v[TIME] = time + seconds;
    if (self->v[AT] <= time + 1e-9 || self->v[AT] > time + seconds + 1e-9) return OK;
    if (acts(self, "allocate")) insist(map_memory());
    if (acts(self, "stack")) use_stack();
    if (acts(self, "deep")) use_deep_stack(40);
    if (acts(self, "crash")) raise(SIGSEGV);
    if (acts(self, "killed")) raise(SIGKILL);
    if (acts(self, "terminated")) kill(getpid(), SIGTERM);
    if (acts(self, "abort")) say(self, ERROR, "last words"), abort();
    if (acts(self, "hang")) say(self, OK, "hanging"), sleep(600);
    if (acts(self, "print")) puts("chatter"), chatty = true;
    if (acts(self, "fork")) log_with_fork(self);
    if (acts(self, "exit")) exit(0);
    if (acts(self, "chdir")) insist(chdir("/") == 0);
    if (acts(self, "warning") || acts(self, "own-pointer")) return say(self, WARNING, "100% warm");
    if (acts(self, "error")) return fail(self, ERROR);
    if (acts(self, "fatal")) return fail(self, FATAL);
    if (acts(self, "discard") || acts(self, "status-error")) return fail(self, DISCARD);
    if (!acts(self, "end")) return OK;
    self->wants_to_end = true;
    self->v[TIME] = self->v[AT];
    return VERSION == 2 ? DISCARD : OK;
}

static int set_up(probe *self, bool has_tolerance, double tolerance, double start, bool has_stop,
                  double stop)
{
    self->v[TOLERANCE] = has_tolerance ? tolerance : -1;
    self->v[TIME] = start;
    self->v[STOP] = has_stop ? stop : -1;
    return OK;
}

static int set_text(probe *self, unsigned reference, const char *text)
{
    check_set(self, reference);
    snprintf(self->act, sizeof self->act, "%s", text);
    return OK;
}

// NOLINTBEGIN(misc-unused-parameters, clang-diagnostic-unused-parameter, readability-*)
#if VERSION == 2

#define ACCESS(Type)                                                                               \
    fmi2Status fmi2Get##Type(fmi2Component c, const fmi2ValueReference vr[], size_t n,             \
                             fmi2##Type value[])                                                   \
    {                                                                                              \
        check_get(c);                                                                              \
        for (size_t i = 0; i < n; i++) value[i] = (fmi2##Type)((probe *)c)->v[vr[i]];              \
        return fmi2OK;                                                                             \
    }                                                                                              \
    fmi2Status fmi2Set##Type(fmi2Component c, const fmi2ValueReference vr[], size_t n,             \
                             const fmi2##Type value[])                                             \
    {                                                                                              \
        for (size_t i = 0; i < n; i++) check_set(c, vr[i]), ((probe *)c)->v[vr[i]] = value[i];     \
        return fmi2OK;                                                                             \
    }
ACCESS(Real);
ACCESS(Integer);
ACCESS(Boolean);

fmi2Component fmi2Instantiate(fmi2String name, fmi2Type type, fmi2String guid, fmi2String uri,
                              const fmi2CallbackFunctions *master, fmi2Boolean visible,
                              fmi2Boolean logging)
{
    insist(type == fmi2CoSimulation && strncmp(uri, "file:///", 8) == 0 && !strchr(uri, ' '));
    master->freeMemory(master->allocateMemory(1, 1));
    char path[4096] = "", *end = path;
    for (const char *c = uri + 7; *c; c += *c == '%' ? 3 : 1)
        *end++ = (char)(*c == '%' ? strtol((char[]){c[1], c[2], 0}, NULL, 16) : *c);
    *end = '/';
    probe *self = create(name, guid, path, logging);
    if (self) self->log = master->logger, self->environment = master->componentEnvironment;
    return self;
}

fmi2Status fmi2SetupExperiment(fmi2Component c, fmi2Boolean has_tolerance, fmi2Real tolerance,
                               fmi2Real start, fmi2Boolean has_stop, fmi2Real stop)
{
    enter(c, "SetupExperiment", CREATED, 0);
    ((probe *)c)->set_up = true;
    return set_up(c, has_tolerance, tolerance, start, has_stop, stop);
}

fmi2Status fmi2EnterInitializationMode(fmi2Component c)
{
    insist(((probe *)c)->set_up);
    enter(c, "EnterInitializationMode", CREATED, INITIALISING);
    return fmi2OK;
}

fmi2Status fmi2GetRealStatus(fmi2Component c, const fmi2StatusKind kind, fmi2Real *value)
{
    *value = (double)((probe *)c)->v[TIME];
    return kind == fmi2LastSuccessfulTime ? fmi2OK : fmi2Discard;
}

fmi2Status fmi2GetBooleanStatus(fmi2Component c, const fmi2StatusKind kind, fmi2Boolean *value)
{
    if (acts(c, "status-error")) return fail(c, ERROR);
    *value = ((probe *)c)->wants_to_end;
    return kind == fmi2Terminated ? fmi2OK : fmi2Discard;
}

// clang-format off
fmi2Status fmi2ExitInitializationMode(fmi2Component c) { return end_initialisation(c); }
fmi2Status fmi2Terminate(fmi2Component c) { return terminate(c); }
void fmi2FreeInstance(fmi2Component c) { destroy(c); }
fmi2Status fmi2DoStep(fmi2Component c, fmi2Real time, fmi2Real seconds, fmi2Boolean final)
{ return step(c, time, seconds); }
fmi2Status fmi2SetString(fmi2Component c, const fmi2ValueReference vr[], size_t n, const fmi2String text[])
{ return set_text(c, *vr, *text); }
// clang-format on

#else

static size_t cells(const probe *self, unsigned reference)
{
    return reference == GRID_IN || reference == GRID_OUT ? 3 * (size_t)self->v[ROWS] : 1;
}

#define ACCESS(Type)                                                                               \
    fmi3Status fmi3Get##Type(fmi3Instance c, const fmi3ValueReference vr[], size_t n,              \
                             fmi3##Type value[], size_t count)                                     \
    {                                                                                              \
        probe *self = c;                                                                           \
        check_get(self);                                                                           \
        for (size_t i = 0; i < n; i++)                                                             \
            for (size_t k = 0; k < cells(self, vr[i]); k++, count--)                               \
                *value++ = (fmi3##Type)(vr[i] == GRID_OUT  ? self->grid_out[k]                     \
                                        : vr[i] == GRID_IN ? self->grid_in[k]                      \
                                                           : self->v[vr[i]]);                      \
        return count == 0 ? fmi3OK : fmi3Error;                                                    \
    }                                                                                              \
    fmi3Status fmi3Set##Type(fmi3Instance c, const fmi3ValueReference vr[], size_t n,              \
                             const fmi3##Type value[], size_t count)                               \
    {                                                                                              \
        probe *self = c;                                                                           \
        for (size_t i = 0; i < n; i++) {                                                           \
            check_set(self, vr[i]);                                                                \
            if (vr[i] != GRID_IN) self->v[vr[i]] = *value++, count--;                              \
            for (size_t k = 0; vr[i] == GRID_IN && k < cells(self, GRID_IN); k++, count--)         \
                self->grid_in[k] = (double)*value++;                                               \
        }                                                                                          \
        return count == 0 ? fmi3OK : fmi3Error;                                                    \
    }
ACCESS(Float32);
ACCESS(Float64);
ACCESS(Int8);
ACCESS(UInt8);
ACCESS(Int16);
ACCESS(UInt16);
ACCESS(Int32);
ACCESS(UInt32);
ACCESS(Int64);
ACCESS(UInt64);
ACCESS(Boolean);

fmi3Instance fmi3InstantiateCoSimulation(fmi3String name, fmi3String token, fmi3String resources,
                                         fmi3Boolean visible, fmi3Boolean logging,
                                         fmi3Boolean events, fmi3Boolean early,
                                         const fmi3ValueReference wanted[], size_t count,
                                         fmi3InstanceEnvironment environment,
                                         fmi3LogMessageCallback log,
                                         fmi3IntermediateUpdateCallback update)
{
    insist(!events && !early && count == 0 && (!resources || *resources == '/'));
    probe *self = create(name, token, resources, logging);
    if (self) self->log = log, self->environment = environment;
    return self;
}

fmi3Status fmi3EnterInitializationMode(fmi3Instance c, fmi3Boolean has_tolerance,
                                       fmi3Float64 tolerance, fmi3Float64 start,
                                       fmi3Boolean has_stop, fmi3Float64 stop)
{
    enter(c, "EnterInitializationMode", CREATED, INITIALISING);
    return set_up(c, has_tolerance, tolerance, start, has_stop, stop);
}

fmi3Status fmi3DoStep(fmi3Instance c, fmi3Float64 time, fmi3Float64 seconds, fmi3Boolean final,
                      fmi3Boolean *event, fmi3Boolean *ends, fmi3Boolean *early,
                      fmi3Float64 *reached)
{
    const int status = step(c, time, seconds);
    *event = *early = false;
    *ends = ((probe *)c)->wants_to_end;
    *reached = (double)((probe *)c)->v[TIME];
    return status;
}

// clang-format off
fmi3Status fmi3EnterConfigurationMode(fmi3Instance c)
{ return enter(c, "EnterConfigurationMode", CREATED, CONFIGURING), fmi3OK; }
fmi3Status fmi3ExitConfigurationMode(fmi3Instance c)
{ return enter(c, "ExitConfigurationMode", CONFIGURING, CREATED), fmi3OK; }
fmi3Status fmi3ExitInitializationMode(fmi3Instance c) { return end_initialisation(c); }
fmi3Status fmi3Terminate(fmi3Instance c) { return terminate(c); }
void fmi3FreeInstance(fmi3Instance c) { destroy(c); }
fmi3Status fmi3SetString(fmi3Instance c, const fmi3ValueReference vr[], size_t n, const fmi3String text[], size_t count)
{ return set_text(c, *vr, *text); }
// clang-format on

#endif
// NOLINTEND(misc-unused-parameters, clang-diagnostic-unused-parameter, readability-*)
