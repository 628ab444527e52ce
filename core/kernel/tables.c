// The strings, attributes and types of an MLIR bytecode file, and their digests. The layouts come from Lua.
#include "kernel/tables.h"

#include <ctype.h>

#include "kernel/kernel.h"
#include "script/glue.h"

#define TABLES_USERDATA "hlorules.MlirTables"

constexpr int TYPE_CODES = 1000;
// The arguments of kernel_tables, which the userdata keeps as its user values.
enum { STRINGS = 1, SIZES, CONTENTS, DIALECTS, LAYOUTS };

// The list of dialects is at `list` on Lua's stack.
static Span push_dialect(lua_State *lua, int list, uint64_t dialect) {
  if (dialect >= UINT32_MAX || lua_rawgeti(lua, list, (lua_Integer)dialect + 1) != LUA_TSTRING)
    kernel_unreadable(lua, "an index is out of range");
  return script_check_span(lua, -1);
}

Span tables_push_dialect(const Tables *tables, uint64_t dialect) {
  lua_getiuservalue(tables->lua, 1, DIALECTS);
  Span name = push_dialect(tables->lua, -1, dialect);
  lua_remove(tables->lua, -2);
  return name;
}

Entry *tables_entry(Tables *tables, char kind, uint64_t index) {
  lua_State *lua = tables->lua;
  Entries entries = kind == 'S' ? tables->strings : kind == 'T' ? tables->types : tables->attributes;
  if (index >= entries.count)
    kernel_unreadable(lua, "an index is out of range");
  Entry *entry = &entries.items[index];
  if (!entry->is_text && !entry->is_builtin) {
    const char *dialect = tables_push_dialect(tables, entry->dialect).data;
    kernel_unreadable(lua, lua_pushfstring(lua, "the dialect %s has an encoding of its own", dialect));
  }
  return entry;
}

static Digest entry_digest(Tables *tables, char kind, uint64_t index, int depth);

static Digest field_of(Cursor *cursor, Tables *tables, char letter, int depth) {
  if (letter == '*' || letter == 'B')
    return digest_span(cursor_take(cursor, letter == 'B' ? 1 : cursor_left(cursor)));
  if (letter == '#')
    return (Digest){++tables->distinct, 0};
  uint64_t number = cursor_number(cursor);
  if (letter == 'V')
    return (Digest){number, 0};
  tables_entry(tables, letter, number)->names_symbol |= letter == 'N';
  return entry_digest(tables, letter, number, depth + 1);
}

static Digest fields_of(Cursor *cursor, Tables *tables, const char *layout, Digest digest, int depth) {
  for (; *layout; layout++) {
    char letter = *layout;
    uint64_t count = 1;
    if (islower((unsigned char)letter)) {
      count = letter == 's' ? UINT64_MAX : cursor_count(cursor) * (letter == 'd' ? 2 : 1);
      letter = (char)(letter == 'd' ? 'A' : toupper((unsigned char)letter));
      digest = digest_with(digest, count);
    }
    for (; count > 0 && (*layout != 's' || cursor_left(cursor)); count--)
      digest = digest_pair(digest, field_of(cursor, tables, letter, depth));
  }
  cursor_expect_end(cursor);
  return digest;
}

static Digest entry_digest(Tables *tables, char kind, uint64_t index, int depth) {
  lua_State *lua = tables->lua;
  Entry *entry = tables_entry(tables, kind, index);
  if (entry->is_digested)
    return entry->digest;
  if (depth > KERNEL_MAX_DEPTH)
    kernel_unreadable(lua, "it nests too deep");
  if (entry->is_text) {
    entry->digest = digest_span(entry->bytes);
  } else {
    Cursor cursor = cursor_over(lua, entry->bytes);
    uint64_t code = cursor_number(&cursor);
    lua_getiuservalue(lua, 1, LAYOUTS);
    lua_rawgeti(lua, -1, code < TYPE_CODES ? (lua_Integer)code + (kind == 'T' ? TYPE_CODES : 0) : -1);
    // The table keeps the string alive.
    const char *layout = lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : "";
    lua_pop(lua, 2);
    entry->digest = fields_of(&cursor, tables, layout, (Digest){code, kind == 'T'}, depth);
  }
  entry->is_digested = true;
  return entry->digest;
}

Digest tables_digest(Tables *tables, char kind, uint64_t index) {
  return entry_digest(tables, kind, index, 0);
}

uint64_t tables_open(Tables *tables, uint64_t attribute, Cursor *fields) {
  const Entry *entry = tables_entry(tables, 'A', attribute);
  *fields = cursor_over(tables->lua, entry->bytes);
  return entry->is_text ? UINT64_MAX : cursor_number(fields);
}

const Entry *tables_string(Tables *tables, uint64_t attribute) {
  Cursor fields;
  bool is_string = tables_open(tables, attribute, &fields) == STRING_CODE;
  return is_string ? tables_entry(tables, 'S', cursor_number(&fields)) : nullptr;
}

Tables *tables_check(lua_State *lua) {
  Tables *tables = luaL_checkudata(lua, 1, TABLES_USERDATA);
  tables->lua = lua;
  return tables;
}

static Entry *check_entry(lua_State *lua) {
  return tables_entry(tables_check(lua), *luaL_checkstring(lua, 2), (uint64_t)luaL_checkinteger(lua, 3));
}

static int get_digest(lua_State *lua) {
  Digest digest =
      tables_digest(tables_check(lua), *luaL_checkstring(lua, 2), (uint64_t)luaL_checkinteger(lua, 3));
  lua_pushlstring(lua, (const char *)&digest, sizeof digest);
  return 1;
}

static int get_string(lua_State *lua) {
  uint64_t attribute = (uint64_t)luaL_checkinteger(lua, 2);
  Tables *tables = tables_check(lua);
  const Entry *string = tables_string(tables, attribute);
  if (!string)
    return 0;
  script_push_span(lua, string->bytes);
  lua_pushinteger(lua, string - tables->strings.items);
  return 2;
}

static int get_bytes(lua_State *lua) {
  const Entry *entry = check_entry(lua);
  script_push_span(lua, entry->bytes);
  lua_pushboolean(lua, entry->is_text);
  return 2;
}

static int is_digested(lua_State *lua) {
  lua_pushboolean(lua, check_entry(lua)->is_digested);
  return 1;
}

static int get_references(lua_State *lua) {
  Tables *tables = tables_check(lua);
  lua_newtable(lua);
  for (uint64_t i = 0; i < tables->attributes.count + tables->types.count; i++) {
    const Entry *entry = &tables->attributes.items[i];
    if (entry->is_digested && entry->is_text && memchr(entry->bytes.data, '@', entry->bytes.size)) {
      script_push_span(lua, entry->bytes);
      script_append(lua);
    } else if (entry->names_symbol) {
      lua_pushinteger(lua, (lua_Integer)i);
      script_append(lua);
    }
  }
  return 1;
}

// The lengths come last string first, and count a final NUL.
static void read_strings(Cursor *cursor, Entries strings) {
  for (uint64_t i = strings.count; i-- > 0;)
    strings.items[i] = (Entry){.bytes.size = cursor_number(cursor), .is_text = true};
  for (uint64_t i = 0; i < strings.count; i++) {
    Span bytes = cursor_take(cursor, strings.items[i].bytes.size);
    if (bytes.size == 0 || bytes.data[--bytes.size] != '\0')
      kernel_unreadable(cursor->lua, "a string has no end");
    strings.items[i].bytes = bytes;
  }
  cursor_expect_end(cursor);
}

// The sizes come in groups, one for each dialect.
static void read_entries(Cursor *sizes, Cursor *contents, Entry *entry, uint64_t left) {
  lua_State *lua = sizes->lua;
  while (cursor_left(sizes)) {
    uint64_t dialect = cursor_number(sizes), count = cursor_count(sizes);
    if (count > left)
      kernel_unreadable(lua, "an index is out of range");
    bool is_builtin = span_is(push_dialect(lua, DIALECTS, dialect), "builtin");
    lua_pop(lua, 1);
    for (left -= count; count > 0; count--) {
      uint64_t size = cursor_number(sizes);
      *entry++ = (Entry){.bytes = cursor_take(contents, size >> 1),
                         .dialect = (uint32_t)dialect,
                         .is_text = !(size & 1),
                         .is_builtin = is_builtin};
    }
  }
  if (left)
    kernel_unreadable(lua, "the entries do not match their count");
  cursor_expect_end(contents);
}

static void set_methods(lua_State *lua) {
  static const luaL_Reg methods[] = {{"digest", get_digest},
                                     {"bytes", get_bytes},
                                     {"is_digested", is_digested},
                                     {"references", get_references},
                                     {"string", get_string},
                                     {"location", kernel_location},
                                     {"is_all_explained", kernel_is_all_explained},
                                     {"walk", kernel_walk},
                                     {nullptr, nullptr}};
  if (luaL_getmetatable(lua, TABLES_USERDATA) == LUA_TNIL) {
    lua_pop(lua, 1);
    luaL_newmetatable(lua, TABLES_USERDATA);
    luaL_newlib(lua, methods);
    lua_setfield(lua, -2, "__index");
  }
  lua_setmetatable(lua, -2);
}

int kernel_tables(lua_State *lua) {
  Cursor strings = cursor_over(lua, script_check_span(lua, STRINGS));
  Cursor sizes = cursor_over(lua, script_check_span(lua, SIZES));
  Cursor contents = cursor_over(lua, script_check_span(lua, CONTENTS));
  luaL_checktype(lua, DIALECTS, LUA_TTABLE);
  luaL_checktype(lua, LAYOUTS, LUA_TTABLE);
  uint64_t string_count = cursor_count(&strings), attribute_count = cursor_count(&sizes);
  uint64_t type_count = cursor_count(&sizes);
  size_t room = (string_count + attribute_count + type_count) * sizeof(Entry);
  Tables *tables = lua_newuserdatauv(lua, sizeof *tables + room, LAYOUTS);
  tables->distinct = 0;
  tables->strings = (Entries){tables->room, string_count};
  tables->attributes = (Entries){tables->room + string_count, attribute_count};
  tables->types = (Entries){tables->attributes.items + attribute_count, type_count};
  read_strings(&strings, tables->strings);
  read_entries(&sizes, &contents, tables->attributes.items, attribute_count + type_count);
  for (int argument = STRINGS; argument <= LAYOUTS; argument++) {
    lua_pushvalue(lua, argument);
    lua_setiuservalue(lua, -2, argument);
  }
  set_methods(lua);
  lua_pushinteger(lua, (lua_Integer)string_count);
  lua_pushinteger(lua, (lua_Integer)attribute_count);
  return 3;
}
