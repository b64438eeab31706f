// A heated tank and its thermostat, as two simulators with different steps under one clock.
//
//     mpicc plant_controller.c $(pkg-config --cflags --libs halolife) && ./a.out
//
// When an asset steps to time t, every other has got to t - MAX_DELAY at least. Each reads only
// what the other wrote that long ago, so they need no lock, and every run gives the same result.
#include <halolife/sync.h>
#include <stdio.h>

enum { // microseconds
    PLANT_STEP = 2000,
    CONTROLLER_STEP = 5000,
    MAX_DELAY = 20000,
    DURATION = 10000000,
};

static const double ambient = 20, wanted = 60; // degrees Celsius

// Each has one value per step of its writer.
typedef struct {
    double temperature[DURATION / PLANT_STEP + 1];
    double heating[DURATION / CONTROLLER_STEP + 1]; // degrees per second
    double integral;                                // the controller's own state
} tank;

// The newest value of an asset with this step that is sure to be there at `time`.
static double delayed(const double *values, int64_t step, int64_t time)
{
    return values[time > MAX_DELAY ? (time - MAX_DELAY) / step : 0];
}

static bool plant_initialise(void *context, halolife_error *error)
{
    (void)error;
    ((tank *)context)->temperature[0] = ambient;
    return true;
}

static halolife_sync_outcome plant_step(void *context, int64_t time, halolife_error *error)
{
    tank *t = context;
    double *now = &t->temperature[time / PLANT_STEP];
    double loss = 0.5 * (now[-1] - ambient);
    *now = now[-1] + (delayed(t->heating, CONTROLLER_STEP, time) - loss) * PLANT_STEP * 1e-6;
    if (*now < 100) return HALOLIFE_SYNC_CONTINUE;
    snprintf(error->message, sizeof error->message, "the tank boils");
    return HALOLIFE_SYNC_FAILED;
}

static halolife_sync_outcome controller_step(void *context, int64_t time, halolife_error *error)
{
    (void)error;
    tank *t = context;
    double shortfall = wanted - delayed(t->temperature, PLANT_STEP, time);
    t->integral += shortfall * CONTROLLER_STEP * 1e-6;
    t->heating[time / CONTROLLER_STEP] = 2 * shortfall + 1.5 * t->integral;
    return HALOLIFE_SYNC_CONTINUE;
}

int main(int argc, char **argv)
{
    int thread_level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_level);

    static tank state;
    const halolife_sync_asset assets[] = {
        {"plant", PLANT_STEP, &state, .on_initialise = plant_initialise, .on_step = plant_step},
        {"controller", CONTROLLER_STEP, &state, .on_step = controller_step},
    };
    const halolife_sync_config config = {.max_delay = MAX_DELAY};

    halolife_error error;
    halolife_sync *sync = halolife_sync_create(MPI_COMM_SELF, &config, assets, 2, &error);
    bool ok =
        sync && halolife_sync_start(sync, DURATION, &error) && halolife_sync_wait(sync, &error);
    if (ok) {
        for (int second = 0; second <= DURATION / 1000000; second++)
            printf("%2d s  %.6f C\n", second, state.temperature[second * 1000000 / PLANT_STEP]);
        halolife_sync_stats stats = halolife_sync_measure(sync);
        printf("%lld steps, %lld violations\n", (long long)stats.steps,
               (long long)stats.violations);
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    halolife_sync_destroy(sync);
    MPI_Finalize();
    return ok ? 0 : 1;
}
