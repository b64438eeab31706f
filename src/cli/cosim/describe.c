#include "cli/cosim/describe.h"

#include "cli/cosim/describe_forms.h"

bool describe_fmu(const char *path, bool json, halolife_error *error)
{
    fmi_archive archive;
    fmi_contents contents;
    const bool ok = archive_inspect(&archive, path, &contents, error);
    if (ok)
        (json ? describe_as_json : describe_as_text)(&archive, &contents);
    else
        describe_make_plain(error->message);
    archive_free(&archive);
    return ok;
}
