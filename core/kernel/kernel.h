// The per-byte and per-operation work of the MLIR reader in lua/lib/mlir/. See lua/types/native/mlir.lua.
#pragma once

#include <lua.h>

int kernel_unpack(lua_State *lua);
int kernel_tables(lua_State *lua);

// Methods of what kernel_tables makes.
int kernel_walk(lua_State *lua);
int kernel_location(lua_State *lua);
int kernel_is_all_explained(lua_State *lua);
