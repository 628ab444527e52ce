// An operation's own attributes, from its dictionary or its properties, with its name set apart.
#include "kernel/walk.h"
#include "script/glue.h"

typedef struct {
  Digest digest;
  bool has_name;
  uint64_t name; // an attribute
} Attributes;

typedef Attributes AttributeReader(Walk *walk, uint64_t kind, uint64_t index);

static void add_attribute(Walk *walk, uint64_t kind, Attributes *attributes, Span key, uint64_t value) {
  Digest digest = tables_digest(walk->tables, 'A', value);
  if (walk->kinds[kind].is_named && !attributes->has_name && span_equal(key, walk->name_key) &&
      tables_string(walk->tables, value)) {
    attributes->has_name = true;
    attributes->name = value;
  } else {
    attributes->digest = digest_pair(attributes->digest, digest_pair(digest_span(key), digest));
  }
}

static Attributes read_dictionary(Walk *walk, uint64_t kind, uint64_t index) {
  Tables *tables = walk->tables;
  if (!walk->kinds[kind].is_named)
    return (Attributes){.digest = tables_digest(tables, 'A', index)};
  Cursor items;
  if (tables_open(tables, index, &items) != DICTIONARY_CODE)
    kernel_unreadable(walk->lua, "a dictionary is missing");
  tables_entry(tables, 'A', index)->is_opened = true;
  Attributes attributes = {};
  for (uint64_t left = cursor_count(&items); left > 0; left--) {
    uint64_t key = cursor_number(&items);
    const Entry *text = tables_string(tables, key);
    if (!text)
      kernel_unreadable(walk->lua, "a key is no string");
    tables_digest(tables, 'A', key); // marks it as part of the program
    add_attribute(walk, kind, &attributes, text->bytes, cursor_number(&items));
  }
  cursor_expect_end(&items);
  return attributes;
}

static Attributes read_properties(Walk *walk, uint64_t kind, uint64_t index) {
  lua_State *lua = walk->lua;
  walk_begin_call(walk, "properties", kind);
  lua_pushinteger(lua, (lua_Integer)index);
  lua_pushboolean(lua, walk->kinds[kind].is_registered);
  lua_call(lua, 3, 2);
  int list = lua_gettop(lua) - 1;
  if (lua_isinteger(lua, list))
    return read_dictionary(walk, kind, (uint64_t)lua_tointeger(lua, list));
  if (!lua_istable(lua, list) || !lua_isstring(lua, list + 1))
    luaL_error(lua, "properties must be an attribute, or a list of them and a text");
  Attributes attributes = {.digest = digest_span(script_check_span(lua, list + 1))};
  for (lua_Integer i = 1; lua_rawgeti(lua, list, i) == LUA_TTABLE; i++, lua_settop(lua, list)) {
    lua_Integer value = script_get_integer(lua, -1, "value", -1);
    lua_getfield(lua, -1, "name");
    add_attribute(walk, kind, &attributes, script_check_span(lua, -1), (uint64_t)value);
  }
  return attributes;
}

// Many operations share their attributes, so each is read once, and kept under `group` and `index`.
static Digest read_once(Walk *walk, AttributeReader *read, uint64_t group, uint64_t kind, uint64_t index) {
  lua_State *lua = walk->lua;
  if (index > UINT32_MAX)
    kernel_unreadable(lua, "an index is out of range");
  int top = lua_gettop(lua);
  lua_Integer key = (lua_Integer)(group << 32 | index);
  if (lua_rawgeti(lua, WALK_KNOWN, key) == LUA_TNIL) {
    Attributes fresh = read(walk, kind, index);
    *(Attributes *)lua_newuserdatauv(lua, sizeof fresh, 0) = fresh;
    lua_pushvalue(lua, -1);
    lua_rawseti(lua, WALK_KNOWN, key);
  }
  Attributes attributes = *(Attributes *)lua_touserdata(lua, -1);
  if (attributes.has_name) {
    lua_pushvalue(lua, WALK_NAMES);
    lua_createtable(lua, 0, 2);
    script_set_integer(lua, "attribute", (lua_Integer)attributes.name);
    script_set_integer(lua, "operation", walk->operation_count);
    script_append(lua);
  }
  lua_settop(lua, top);
  return attributes.digest;
}

Digest walk_dictionary(Walk *walk, uint64_t kind, uint64_t attribute) {
  return walk->kinds[kind].is_named ? read_once(walk, read_dictionary, 0, kind, attribute)
                                    : read_dictionary(walk, kind, attribute).digest;
}

Digest walk_properties(Walk *walk, uint64_t kind, uint64_t index) {
  return read_once(walk, read_properties, kind + 1, kind, index);
}
