// Values of a buffer type, b(...), which are updated in place.
#pragma once

#include "verify/check.h"

// Fails when the focus has or takes a buffer, and may not.
void buffers_check_place(Check *check);
// Reports each instruction that writes a buffer after another has.
void buffers_check_writers(Check *check, const Computation *computation);
