#include "script/state.h"

#include <lualib.h>
#include <stdio.h>

#include "base/memory.h"
#include "rules/heap.h"
#include "script/embedded.h"

// Start-up takes less than this, and frees nearly none of it.
constexpr int KILOBYTES_BEFORE_COLLECTING = 1024;

static int compare_with_file(const void *path, const void *file) {
  return strcmp(path, ((const EmbeddedFile *)file)->path);
}

const EmbeddedFile *embedded_file(const char *path) {
  return bsearch(path, embedded_files, embedded_file_count, sizeof(EmbeddedFile), compare_with_file);
}

static void push_loader(lua_State *lua, const char *name) {
  for (const luaL_Reg *native = embedded_natives; native->name; native++) {
    if (strcmp(native->name, name) == 0) {
      lua_pushcfunction(lua, native->func);
      return;
    }
  }
  const char *path = lua_pushfstring(lua, "lua/%s.lua", luaL_gsub(lua, name, ".", "/"));
  const EmbeddedFile *code = embedded_file(path);
  if (!code)
    luaL_error(lua, "no module '%s' is embedded", name);
  else if (luaL_loadbufferx(lua, (const char *)code->bytes, code->size, path, "b") != LUA_OK)
    lua_error(lua);
}

// Lua's own would read the machine's files, and brings in dlopen, which a static binary cannot use.
static int require_embedded(lua_State *lua) {
  const char *name = luaL_checkstring(lua, 1);
  lua_pushvalue(lua, 1);
  if (lua_rawget(lua, lua_upvalueindex(1)) == LUA_TNIL) {
    push_loader(lua, name);
    lua_call(lua, 0, 1);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, lua_upvalueindex(1), name);
  }
  return 1;
}

static void open_libraries(lua_State *lua) {
  static const luaL_Reg libraries[] = {
      {LUA_GNAME, luaopen_base},        {LUA_COLIBNAME, luaopen_coroutine}, {LUA_DBLIBNAME, luaopen_debug},
      {LUA_IOLIBNAME, luaopen_io},      {LUA_MATHLIBNAME, luaopen_math},    {LUA_OSLIBNAME, luaopen_os},
      {LUA_STRLIBNAME, luaopen_string}, {LUA_TABLIBNAME, luaopen_table},    {LUA_UTF8LIBNAME, luaopen_utf8},
  };
  for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++)
    luaL_requiref(lua, libraries[i].name, libraries[i].func, true);
  luaL_getsubtable(lua, LUA_REGISTRYINDEX, LUA_LOADED_TABLE); // where tracebacks look for functions' names
  lua_pushcclosure(lua, require_embedded, 1);
  lua_setglobal(lua, "require");
  lua_settop(lua, 0);
}

lua_State *script_open() {
  lua_State *lua = lua_newstate(heap_allocate, nullptr);
  if (!lua)
    memory_exhausted();
  lua_gc(lua, LUA_GCSTEP, -KILOBYTES_BEFORE_COLLECTING);
  open_libraries(lua);
  return lua;
}

static int run_main(lua_State *lua) {
  lua_getglobal(lua, "require");
  lua_pushliteral(lua, "main");
  lua_call(lua, 1, 1);
  lua_insert(lua, 1);
  lua_call(lua, 1, 1);
  return 1;
}

int script_main(lua_State *lua, int argument_count, char **arguments) {
  lua_pushcfunction(lua, run_main);
  lua_createtable(lua, argument_count, 0);
  for (int i = 0; i < argument_count; i++) {
    lua_pushstring(lua, arguments[i]);
    lua_rawseti(lua, -2, i);
  }
  if (lua_pcall(lua, 1, 1, 0) != LUA_OK || !lua_isinteger(lua, -1)) {
    fprintf(stderr, "hlorules: internal error: %s\n", luaL_tolstring(lua, -1, nullptr));
    return 2;
  }
  return (int)lua_tointeger(lua, -1);
}
