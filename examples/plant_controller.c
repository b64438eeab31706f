// A heated tank and its thermostat, as two simulators with different steps, joined by ports.
//
//     mpicc plant_controller.c $(pkg-config --cflags --libs halolife)
//     ./a.out 5          # the max delay in ms
//     mpirun -np 2 ./a.out 2000
//
// The sensor's delay is part of the model. The max delay and the ranks only change the speed.
#include <halolife/sync.h>
#include <stdio.h>
#include <stdlib.h>

enum { // microseconds
    PLANT_STEP = 2000,
    CONTROLLER_STEP = 5000,
    SENSOR_DELAY = 10000,
    CORE_STEP = 1000,
    SECOND = 1000000,
};

static const double ambient = 20, wanted = 60; // degrees Celsius

typedef struct {
    double heating;     // input, in degrees per second
    double temperature; // output
} plant;

typedef struct {
    double measured; // input
    double heating;  // output
    double integral;
} controller;

static halolife_sync_outcome plant_step(void *context, int64_t time, halolife_error *error)
{
    plant *p = context;
    p->temperature += (p->heating - 0.5 * (p->temperature - ambient)) * PLANT_STEP / SECOND;
    if (time % SECOND == 0) printf("%2d s  %.17g C\n", (int)(time / SECOND), p->temperature);
    if (p->temperature < 100) return HALOLIFE_SYNC_CONTINUE;
    snprintf(error->message, sizeof error->message, "the tank boils");
    return HALOLIFE_SYNC_FAILED;
}

static halolife_sync_outcome controller_step(void *context, int64_t time, halolife_error *error)
{
    (void)time, (void)error;
    controller *c = context;
    const double shortfall = wanted - c->measured;
    c->integral += shortfall * CONTROLLER_STEP / SECOND;
    c->heating = 2 * shortfall + 1.5 * c->integral;
    return HALOLIFE_SYNC_CONTINUE;
}

static bool simulate(int64_t max_delay, int rank, int ranks, halolife_error *error)
{
    static plant tank = {.temperature = ambient};
    static controller thermostat;
    const bool has_tank = rank == 0, has_thermostat = rank == ranks - 1;

    halolife_sync_asset assets[2];
    int count = 0;
    if (has_tank)
        assets[count++] = (halolife_sync_asset){"tank", PLANT_STEP, &tank, .on_step = plant_step};
    if (has_thermostat)
        assets[count++] = (halolife_sync_asset){"thermostat", CONTROLLER_STEP, &thermostat,
                                                .on_step = controller_step};
    const halolife_sync_config config = {.max_delay = max_delay, .core_step = CORE_STEP};
    halolife_sync *sync = halolife_sync_create(MPI_COMM_WORLD, &config, assets, count, error);
    if (!sync) return false;

    const size_t size = sizeof(double);
    if (has_tank) {
        halolife_sync_input(sync, 0, "tank.heating", "double", &tank.heating, size);
        halolife_sync_output(sync, 0, "tank.temperature", "double", &tank.temperature, size);
    }
    if (has_thermostat) {
        const int last = count - 1;
        halolife_sync_input(sync, last, "thermostat.measured", "double", &thermostat.measured,
                            size);
        halolife_sync_output(sync, last, "thermostat.heating", "double", &thermostat.heating, size);
    }
    halolife_sync_connect(sync, "tank.temperature", "thermostat.measured", SENSOR_DELAY);
    halolife_sync_connect(sync, "thermostat.heating", "tank.heating", 0);

    const bool ok =
        halolife_sync_start(sync, INT64_C(10) * SECOND, error) && halolife_sync_wait(sync, error);
    halolife_sync_destroy(sync);
    return ok;
}

int main(int argc, char **argv)
{
    int thread_level, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &thread_level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    halolife_error error;
    const bool ok =
        simulate(1000 * (argc > 1 ? strtol(argv[1], NULL, 10) : 20), rank, ranks, &error);
    if (!ok && rank == 0) fprintf(stderr, "%s\n", error.message);
    MPI_Finalize();
    return ok ? 0 : 1;
}
