// For tests of the readers: a file with a given text, which lasts as long as the test's process.
#pragma once

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

typedef struct {
    char path[32];
} text_file;

static inline text_file text_file_create(const char *text)
{
    const int descriptor = memfd_create("text", 0);
    cr_assert_eq(write(descriptor, text, strlen(text)), (ssize_t)strlen(text));
    text_file file;
    snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", descriptor);
    return file;
}
