#include "files/purpose.h"

#include "files/lock.h"

bool purpose_check_output(named_file output, const char *trace, halolife_error *error)
{
    if (lock_covers(LOCK_TRACE, trace, output.path))
        return error_invalid(error, "--trace and %s both name %s; give each its own", output.option,
                             output.path);
    return identity_check_distinct((named_file){"standard output", "/dev/stdout"}, output, error) &&
           identity_check_distinct((named_file){"standard error", "/dev/stderr"}, output, error) &&
           identity_check_distinct((named_file){"--trace", trace}, output, error);
}
