// What the program needs of a time sync beyond the public interface.
#pragma once

#include "sync/clock.h"

#include <halolife/sync.h>

sync_clock *sync_own_clock(const halolife_sync *sync);
