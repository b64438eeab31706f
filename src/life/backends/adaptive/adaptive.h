// The adaptive back end: each strip is a dense or a tiled one, whichever costs less at the time.
#pragma once

#include "life/backend.h"

extern const strip_backend backend_adaptive;
