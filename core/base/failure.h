// Giving up on bad input from deep inside a stage. What an action allocates must be reachable from its
// context.
#pragma once

#include "base/text.h"

// Runs the action. If it calls fail(), adds the reason to `message` and returns false.
bool attempt(void (*action)(void *), void *context, Text *message);

// Leaves for this thread's innermost attempt(). With none, ends the process with exit status 2.
[[noreturn, gnu::format(printf, 1, 2)]] void fail(const char *format, ...);
