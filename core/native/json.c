// native.json: Lua values to and from jansson. See lua/types/native/json.lua.
#include <jansson.h>
#include <math.h>

#include "script/glue.h"

constexpr int MAX_DEPTH = 100;

// Pushes the string at `index` with U+FFFD for each byte that Lua's utf8.len rejects.
static Span push_valid_utf8(lua_State *lua, int index) {
  index = lua_absindex(lua, index);
  Span text = script_check_span(lua, index);
  Text valid = {};
  for (size_t start = 0; start < text.size;) {
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_pushvalue(lua, index);
    lua_pushinteger(lua, (lua_Integer)start + 1);
    lua_call(lua, 2, 2);
    size_t end = lua_isnil(lua, -2) ? (size_t)lua_tointeger(lua, -1) - 1 : text.size;
    lua_pop(lua, 2);
    text_append(&valid, (Span){text.data + start, end - start});
    text_add(&valid, end < text.size ? "\xEF\xBF\xBD" : "");
    start = end + 1;
  }
  script_push_text(lua, &valid);
  return script_check_span(lua, -1);
}

static json_t *to_json(lua_State *lua, int depth);

static json_t *table_to_json(lua_State *lua, int depth) {
  if (depth > MAX_DEPTH || !lua_checkstack(lua, 8))
    return json_null();
  lua_Integer length = (lua_Integer)lua_rawlen(lua, -1);
  json_t *json = length ? json_array() : nullptr;
  for (lua_Integer i = 1; i <= length; i++) {
    lua_rawgeti(lua, -1, i);
    json_array_append_new(json, to_json(lua, depth + 1));
  }
  if (json)
    return json;
  for (lua_pushnil(lua); lua_next(lua, -2);) {
    json_t *value = to_json(lua, depth + 1);
    luaL_tolstring(lua, -1, nullptr);
    json = json ? json : json_object();
    json_object_set_new(json, push_valid_utf8(lua, -1).data, value);
    lua_pop(lua, 2);
  }
  return json ? json : json_array();
}

// Pops the value.
static json_t *to_json(lua_State *lua, int depth) {
  json_t *json = json_null();
  if (lua_isinteger(lua, -1)) {
    json = json_integer(lua_tointeger(lua, -1));
  } else if (lua_type(lua, -1) == LUA_TNUMBER && isfinite(lua_tonumber(lua, -1))) {
    json = json_real(lua_tonumber(lua, -1));
  } else if (lua_isboolean(lua, -1)) {
    json = json_boolean(lua_toboolean(lua, -1));
  } else if (lua_istable(lua, -1)) {
    json = table_to_json(lua, depth);
  } else if (lua_type(lua, -1) == LUA_TSTRING) {
    Span text = push_valid_utf8(lua, -1);
    json = json_stringn(text.data, text.size);
    lua_pop(lua, 1);
  }
  lua_pop(lua, 1);
  return json;
}

static int add_piece(const char *piece, size_t size, void *text) {
  text_append(text, (Span){piece, size});
  return 0;
}

static int encode(lua_State *lua) {
  size_t indent = (size_t)luaL_optinteger(lua, 2, 0);
  lua_settop(lua, 1);
  json_t *json = to_json(lua, 0);
  Text text = {};
  // ASCII, so that no control character of a dump reaches a terminal.
  size_t flags = JSON_SORT_KEYS | JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_INDENT(indent);
  if (json_dump_callback(json, add_piece, &text, flags) != 0)
    memory_exhausted();
  json_decref(json);
  script_push_text(lua, &text);
  return 1;
}

static void push_json(lua_State *lua, json_t *json) {
  luaL_checkstack(lua, 4, nullptr);
  switch (json_typeof(json)) {
  case JSON_OBJECT:
    lua_newtable(lua);
    for (void *item = json_object_iter(json); item; item = json_object_iter_next(json, item)) {
      push_json(lua, json_object_iter_value(item));
      lua_setfield(lua, -2, json_object_iter_key(item));
    }
    break;
  case JSON_ARRAY:
    lua_newtable(lua);
    for (size_t i = 0; i < json_array_size(json); i++) {
      push_json(lua, json_array_get(json, i));
      script_append(lua);
    }
    break;
  case JSON_STRING: lua_pushlstring(lua, json_string_value(json), json_string_length(json)); break;
  case JSON_INTEGER: lua_pushinteger(lua, json_integer_value(json)); break;
  case JSON_REAL: lua_pushnumber(lua, json_real_value(json)); break;
  case JSON_NULL: lua_pushnil(lua); break;
  default: lua_pushboolean(lua, json_is_true(json));
  }
}

static int decode(lua_State *lua) {
  Span text = script_check_span(lua, 1);
  const char *name = luaL_checkstring(lua, 2);
  size_t mark = span_starts_with(text, "\xEF\xBB\xBF") ? 3 : 0;
  json_error_t error;
  json_t *json = json_loadb(text.data + mark, text.size - mark, JSON_DECODE_ANY | JSON_ALLOW_NUL, &error);
  if (!json)
    script_raise(lua, "%s:%d:%d: not JSON: %s", name, error.line, error.column, error.text);
  push_json(lua, json);
  json_decref(json);
  return 1;
}

int luaopen_native_json(lua_State *lua) {
  static const luaL_Reg functions[] = {{"encode", encode}, {"decode", decode}, {nullptr, nullptr}};
  luaL_newlibtable(lua, functions);
  lua_getglobal(lua, "utf8");
  lua_getfield(lua, -1, "len");
  lua_remove(lua, -2);
  luaL_setfuncs(lua, functions, 1);
  return 1;
}
