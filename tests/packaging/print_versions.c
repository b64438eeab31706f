// Prints the version as the header's numbers, its string and the shared library give it.
#include <halolife/version.h>
#include <stdio.h>

int main(void)
{
    printf("%d.%d.%d %s %s\n", HALOLIFE_VERSION_MAJOR, HALOLIFE_VERSION_MINOR,
           HALOLIFE_VERSION_PATCH, HALOLIFE_VERSION, halolife_version());
}
