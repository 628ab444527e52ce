// What native modules share. Lua errors jump, so memory that must survive one belongs to a userdata.
#pragma once

#include <lauxlib.h>
#include <lua.h>

#include "base/text.h"
#include "canon/dump.h"

#define MODULE_USERDATA "hlorules.Module"
#define RULES_USERDATA "hlorules.RuleSet"

// The argument that came from native.hlo.load.
static inline Dump *script_check_dump(lua_State *lua, int argument) {
  return luaL_checkudata(lua, argument, MODULE_USERDATA);
}

static inline Span script_check_span(lua_State *lua, int argument) {
  Span span;
  span.data = luaL_checklstring(lua, argument, &span.size);
  return span;
}

static inline void script_push_span(lua_State *lua, Span span) {
  lua_pushlstring(lua, span.data, span.size);
}

// Pushes the text and frees it.
void script_push_text(lua_State *lua, Text *text);
void script_push_digest(lua_State *lua, Digest digest);

// Raise a Trouble (lua/trouble.lua). The format is lua_pushfstring's. The second frees the message.
[[noreturn]] void script_raise(lua_State *lua, const char *format, ...);
[[noreturn]] void script_raise_text(lua_State *lua, Text *message);

// Pushes a zeroed userdata with the named metatable, whose `collect` runs when it is closed or collected.
void *script_new_object(lua_State *lua, size_t size, const char *type, lua_CFunction collect);

// These set a key of the table on top of the stack.
void script_set_integer(lua_State *lua, const char *key, lua_Integer value);
void script_set_number(lua_State *lua, const char *key, double value);
void script_set_boolean(lua_State *lua, const char *key, bool value);
void script_set_span(lua_State *lua, const char *key, Span value);
// Pops a value onto the end of the list below it.
void script_append(lua_State *lua);

// These read a key of the table at `table`, which may be absent. A string lives as long as the table holds
// it.
bool script_get_boolean(lua_State *lua, int table, const char *key);
lua_Integer script_get_integer(lua_State *lua, int table, const char *key, lua_Integer otherwise);
Span script_get_span(lua_State *lua, int table, const char *key); // its data is null when there is none
