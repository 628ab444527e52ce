// The table of operation names in MLIR bytecode, and the role that Lua gives each.
#include "kernel/walk.h"
#include "script/glue.h"

// The policy's roles and the dialect's prefix are on top of Lua's stack.
static OperationKind read_kind(Walk *walk, Digest dialect, uint64_t number) {
  lua_State *lua = walk->lua;
  bool is_flagged = walk->version >= SINCE_PROPERTIES;
  uint64_t name = number >> is_flagged;
  OperationKind kind = {.digest = digest_pair(dialect, tables_digest(walk->tables, 'S', name)),
                        .is_registered = is_flagged && number & 1};
  lua_pushvalue(lua, -1);
  script_push_span(lua, tables_entry(walk->tables, 'S', name)->bytes);
  lua_concat(lua, 2);
  lua_pushvalue(lua, -1);
  lua_rawseti(lua, WALK_KIND_NAMES, (lua_Integer)walk->kind_count + 1);
  if (lua_gettable(lua, -3) == LUA_TSTRING) {
    kind.is_ignored = span_is(script_check_span(lua, -1), "ignored");
    kind.is_named = span_is(script_check_span(lua, -1), "named");
  }
  lua_pop(lua, 1);
  return kind;
}

void walk_read_kinds(Walk *walk) {
  lua_State *lua = walk->lua;
  Cursor cursor = cursor_over(lua, script_check_span(lua, WALK_OPERATIONS));
  if (walk->version >= SINCE_OPTIONAL_LOCATIONS)
    cursor_number(&cursor); // their count
  // Each takes a byte or more.
  walk->kinds = lua_newuserdatauv(lua, cursor_left(&cursor) * sizeof *walk->kinds, 0);
  lua_getfield(lua, WALK_POLICY, "roles");
  while (cursor_left(&cursor)) {
    lua_getfield(lua, WALK_POLICY, "prefix");
    Digest dialect = digest_span(tables_push_dialect(walk->tables, cursor_number(&cursor)));
    lua_call(lua, 1, 1);
    for (uint64_t left = cursor_count(&cursor); left > 0; left--, walk->kind_count++)
      walk->kinds[walk->kind_count] = read_kind(walk, dialect, cursor_number(&cursor));
    lua_pop(lua, 1);
  }
  lua_pop(lua, 1);
}
