#include <halolife/version.h>

const char *halolife_version(void)
{
    return HALOLIFE_VERSION;
}
