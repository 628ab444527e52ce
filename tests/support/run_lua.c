// `run_lua FILE` runs a Lua test inside the product's Lua state. The file returns a table of named test
// functions.
#include <lauxlib.h>
#include <stdio.h>

#include "script/state.h"

int main(int argc, char **argv) {
  if (argc != 2)
    return 2;
  lua_State *lua = script_open();
  lua_pushstring(lua, argv[1]);
  lua_setglobal(lua, "TEST_FILE");
  int status = luaL_dofile(lua, "tests/support/run_tests.lua");
  if (status != LUA_OK)
    fprintf(stderr, "%s\n", luaL_tolstring(lua, -1, nullptr));
  lua_close(lua);
  return status;
}
