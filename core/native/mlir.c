// native.mlir: see lua/types/native/mlir.lua.
#include <lauxlib.h>

#include "kernel/kernel.h"

int luaopen_native_mlir(lua_State *lua) {
  static const luaL_Reg functions[] = {
      {"unpack", kernel_unpack}, {"tables", kernel_tables}, {nullptr, nullptr}};
  luaL_newlib(lua, functions);
  return 1;
}
