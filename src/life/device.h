// OpenCL devices: those that a rank sees, and the one that it takes.
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

#define DEVICE_KERNEL "opencl" // what the command line calls the back end

enum { DEVICE_MOST = 64, DEVICE_NAME_SIZE = 128 };
enum { DEVICE_IN_TURN = -1, DEVICE_NONE = -2 }; // for a rank to ask for, in place of a number

typedef enum { DEVICE_GPU, DEVICE_ACCELERATOR, DEVICE_CPU } device_kind;
typedef enum { VENDOR_OTHER, VENDOR_NVIDIA, VENDOR_AMD } device_vendor;

typedef struct {
    char name[DEVICE_NAME_SIZE];
    int number; // in the rank's list
    device_kind kind;
    device_vendor vendor;
    int units, megahertz;
    int sub_group; // the work items to run together, or 0 to leave it to the driver
    double memory_bytes, buffer_bytes; // in all, and the most in one piece
    bool shares_memory;                // with the host
    int sort;                          // less is better; ranks take those of the best sort in turn
    uint64_t identity;                 // the same in all ranks of a node, whatever its number there
    void *handle;
} device_info;

typedef struct {
    int count;
    device_info of[DEVICE_MOST]; // GPUs first
} device_list;

// Loads OpenCL. False if there is no device, with the reason in words that follow a rank's name.
bool device_find_all(device_list *list, halolife_error *reason);

typedef struct {
    device_info info;
    int sharers;                           // the ranks that have it, with this one
    bool leads;                            // this is the first of them
    int choices;                           // the devices that this rank would take in turn
    char label[2 * DEVICE_NAME_SIZE + 64]; // for messages: which device of which rank and host
} device_choice;
