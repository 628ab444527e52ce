#include "script/glue.h"

#include <inttypes.h>
#include <stdio.h>

void script_push_text(lua_State *lua, Text *text) {
  script_push_span(lua, text_span(text));
  VECTOR_FREE(*text);
}

void script_push_digest(lua_State *lua, Digest digest) {
  char hex[33];
  snprintf(hex, sizeof hex, "%016" PRIx64 "%016" PRIx64, digest.high, digest.low);
  lua_pushstring(lua, hex);
}

[[noreturn]] static void raise_top(lua_State *lua) {
  lua_newtable(lua);
  lua_insert(lua, -2);
  lua_setfield(lua, -2, "trouble");
  lua_error(lua);
  abort();
}

void script_raise(lua_State *lua, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  lua_pushvfstring(lua, format, arguments);
  va_end(arguments);
  raise_top(lua);
}

void script_raise_text(lua_State *lua, Text *message) {
  script_push_text(lua, message);
  raise_top(lua);
}

void *script_new_object(lua_State *lua, size_t size, const char *type, lua_CFunction collect) {
  void *object = memset(lua_newuserdatauv(lua, size, 1), 0, size);
  if (luaL_newmetatable(lua, type)) {
    const luaL_Reg endings[] = {{"__gc", collect}, {"__close", collect}, {nullptr, nullptr}};
    luaL_setfuncs(lua, endings, 0);
  }
  lua_setmetatable(lua, -2);
  return object;
}

void script_set_integer(lua_State *lua, const char *key, lua_Integer value) {
  lua_pushinteger(lua, value);
  lua_setfield(lua, -2, key);
}

void script_set_number(lua_State *lua, const char *key, double value) {
  lua_pushnumber(lua, value);
  lua_setfield(lua, -2, key);
}

void script_set_boolean(lua_State *lua, const char *key, bool value) {
  lua_pushboolean(lua, value);
  lua_setfield(lua, -2, key);
}

void script_set_span(lua_State *lua, const char *key, Span value) {
  script_push_span(lua, value);
  lua_setfield(lua, -2, key);
}

void script_append(lua_State *lua) {
  lua_rawseti(lua, -2, (lua_Integer)lua_rawlen(lua, -2) + 1);
}

static void push_key(lua_State *lua, int table, const char *key) {
  if (lua_istable(lua, table))
    lua_getfield(lua, table, key);
  else
    lua_pushnil(lua);
}

bool script_get_boolean(lua_State *lua, int table, const char *key) {
  push_key(lua, table, key);
  bool value = lua_toboolean(lua, -1);
  lua_pop(lua, 1);
  return value;
}

lua_Integer script_get_integer(lua_State *lua, int table, const char *key, lua_Integer otherwise) {
  push_key(lua, table, key);
  lua_Integer value = lua_isinteger(lua, -1) ? lua_tointeger(lua, -1) : otherwise;
  lua_pop(lua, 1);
  return value;
}

Span script_get_span(lua_State *lua, int table, const char *key) {
  push_key(lua, table, key);
  Span value = lua_type(lua, -1) == LUA_TSTRING ? script_check_span(lua, -1) : (Span){};
  lua_pop(lua, 1);
  return value;
}
