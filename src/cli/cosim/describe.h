// halolife info MODEL.fmu
#pragma once

#include "base/error.h"

// Prints from this rank. Also describes an FMU that cosim would refuse.
bool describe_fmu(const char *path, bool json, halolife_error *error);
