// A step of a strip on a device.
//
// The main queue advances the interior, which loses a row at each open side in each generation.
// The rows that it loses are advanced apart, on the other queue, in the rim: a copy of the strip
// with its middle cut out, and with the halos around it. So the edges travel while the interior
// runs, and the host has queued the next step before this one is done. A pass of the interior can
// take all of a device's registers, and the rim's passes then run where its work groups end.
#pragma once

#include "life/backends/opencl/field.h"

// What the steps of a rank need, whichever rows it has.
typedef struct {
    device_session *session;
    device_buffer tallies[QUEUES];
    device_field rim[2];           // these two only if the strip has a neighbour
    device_buffer edges, halos;    // each has plain rows for the top, and then for the bottom
    cl_event latest[2], before[2]; // the interior of the last two steps, for session_time
    double busy_seconds;           // in the interiors before those, until the caller takes it
    double swept;                  // in the last step, as in step_work
} device_stepper;

void stepper_init(device_stepper *stepper, device_session *session, const backend_spec *spec);
void stepper_free(device_stepper *stepper);

typedef struct {
    device_field pair[2]; // the cells, and room for the next pass
    bool open[2];         // it has a neighbour there
} device_strip;

// As export_edges, sweep_interior and finish_edges of backend.h. But the first already starts the
// interior, so that the device has work while the edges are read.
void step_begin(device_stepper *stepper, device_strip *strip, const strip_step *step,
                edge_box boxes[2]);
void step_keep_pace(device_stepper *stepper);
void step_end(device_stepper *stepper, device_strip *strip, const strip_step *step,
              const strip_edge *const halos[2]);

// Waits until all steps are done.
void step_drain(device_stepper *stepper);
