// Telling the formats apart by their first lines, since files' endings can't be trusted.
#pragma once

#include "formats/reader.h"

// `text` is the file's start, from its first character that isn't white space.
format_reader *recognise_format(const char *text);

// NULL, or what the file is and what to do about it, if it isn't a pattern at all.
const char *recognise_foreign(const char *text);
