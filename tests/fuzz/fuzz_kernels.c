// The readers that rules use: MLIR bytecode, compiled Triton calls, shardings and replica groups. Much of
// them is Lua, so the lines that run are reported to libFuzzer as counters. kernels.lua holds the promises.
#include <lauxlib.h>

#include "fuzz/target.h"
#include "script/state.h"

#ifdef __linux__
[[gnu::section("__libfuzzer_extra_counters")]]
#endif
static uint8_t lines_run[1 << 14];

static void count_line(lua_State *lua, lua_Debug *event) {
  lua_getinfo(lua, "S", event);
  lines_run[(event->srclen * 521 + (size_t)event->currentline) % sizeof lines_run]++;
}

static void require_success(lua_State *lua, int status) {
  require(status == LUA_OK, status == LUA_OK ? "" : luaL_tolstring(lua, -1, nullptr));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static lua_State *lua;
  if (!lua) {
    lua = script_open();
    require_success(lua, luaL_dofile(lua, "tests/fuzz/kernels.lua"));
    lua_sethook(lua, count_line, LUA_MASKLINE, 0);
  }
  lua_pushvalue(lua, 1);
  lua_pushlstring(lua, (const char *)data, size);
  require_success(lua, lua_pcall(lua, 1, 0, 0));
  return 0;
}
