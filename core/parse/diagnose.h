// The usual reasons why a file is not HLO, in words that name the way out. Each gives null when it knows
// none.
#pragma once

#include <stdint.h>

#include "base/span.h"

const char *diagnose_format(Span start_of_file);
const char *diagnose_line(Span from_start_of_line);
// For text that stops too soon.
const char *diagnose_cut(uint32_t last_line);
