#include "files/offset.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool offset_read(int fd, const char *path, void *bytes, int64_t size, int64_t offset,
                 halolife_error *error)
{
    for (int64_t done = 0, part; done < size; done += part) {
        part = TEMP_FAILURE_RETRY(pread(fd, (char *)bytes + done, size - done, offset + done));
        if (part <= 0)
            return error_invalid(error, "can't read %s: %s", path,
                                 part ? strerror(errno) : "it is cut off");
    }
    return true;
}

bool offset_write(int fd, const char *path, const void *bytes, int64_t size, int64_t offset,
                  halolife_error *error)
{
    const char *next = bytes;
    for (int64_t done = 0, part; done < size; done += part) {
        part = TEMP_FAILURE_RETRY(pwrite(fd, next + done, size - done, offset + done));
        if (part < 0) return error_cant_write(error, path);
    }
    return true;
}

bool offset_write_through(int fd, const char *path, const void *bytes, int64_t size, int64_t offset,
                          halolife_error *error)
{
    if (!offset_write(fd, path, bytes, size, offset, error)) return false;
    if (size > 0) sync_file_range(fd, offset, size, SYNC_FILE_RANGE_WRITE);
    return true;
}
