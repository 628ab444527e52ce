// The attributes of MLIR bytecode that are source locations. Lua says which those are.
#include "kernel/kernel.h"
#include "kernel/tables.h"
#include "script/glue.h"

// The argument of both methods.
constexpr int LAYOUTS = 2;

typedef struct {
  uint64_t code, reference_count;
  Cursor fields; // at the first reference
} Location;

static bool open_location(Tables *tables, uint64_t attribute, Location *location) {
  lua_State *lua = tables->lua;
  location->code = tables_open(tables, attribute, &location->fields);
  bool is_location = lua_rawgeti(lua, LAYOUTS, (lua_Integer)location->code) == LUA_TSTRING;
  location->reference_count = 0;
  for (const char *letter = is_location ? lua_tostring(lua, -1) : ""; *letter; letter++)
    location->reference_count += *letter == 'a' ? cursor_count(&location->fields) : 1;
  lua_pop(lua, 1);
  return is_location;
}

int kernel_location(lua_State *lua) {
  luaL_checktype(lua, LAYOUTS, LUA_TTABLE);
  uint64_t attribute = (uint64_t)luaL_checkinteger(lua, 3);
  Location location;
  if (!open_location(tables_check(lua), attribute, &location))
    return 0;
  lua_pushinteger(lua, (lua_Integer)location.code);
  cursor_push_numbers(&location.fields, location.reference_count);
  script_push_span(lua, cursor_take(&location.fields, cursor_left(&location.fields)));
  return 3;
}

int kernel_is_all_explained(lua_State *lua) {
  luaL_checktype(lua, LAYOUTS, LUA_TTABLE);
  Tables *tables = tables_check(lua);
  uint64_t count = tables->attributes.count;
  char *explained = memset(lua_newuserdatauv(lua, count, 0), false, count);
  for (uint64_t i = 0; i < count; i++) {
    const Entry *entry = tables_entry(tables, 'A', i);
    Location location = {};
    if (entry->is_digested || entry->is_opened || open_location(tables, i, &location))
      explained[i] = true;
    for (; location.reference_count > 0; location.reference_count--) {
      uint64_t reference = cursor_number(&location.fields);
      if (reference < count)
        explained[reference] = true;
    }
  }
  lua_pushboolean(lua, !memchr(explained, false, count));
  return 1;
}
