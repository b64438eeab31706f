// Keeping the data of different threads off each other's cache lines.
#pragma once

enum { CACHE_LINES = 128 }; // in bytes: two lines, because CPUs fetch them in pairs
