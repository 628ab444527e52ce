// The Lua state that commands and rules run in.
#pragma once

#include <lua.h>

// `require` finds the native modules, LPeg and the embedded lua/, and nothing on the machine.
lua_State *script_open();

// Runs lua/main.lua on the arguments, and gives the exit status.
int script_main(lua_State *lua, int argument_count, char **arguments);
