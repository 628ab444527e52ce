// The time and memory that a project's scripts may use. Only one thread at a time may be inside a script.
#pragma once

#include <lua.h>

#include "base/text.h"

constexpr int BUDGET_SECONDS = 5;
constexpr int BUDGET_MEGABYTES = 512;

// Like lua_pcall, within the budget. On failure it leaves nothing on the stack and adds `file:line: cause` to
// `message`, then `subject`. `origin` is the place to blame when the error names none.
bool budget_call(lua_State *lua, int argument_count, int result_count, const char *origin,
                 const char *subject, Text *message);
