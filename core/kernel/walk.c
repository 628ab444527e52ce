// Digests the blocks and operations of MLIR bytecode, without locations. Lua says what else is left out.
#include "kernel/walk.h"

#include "kernel/kernel.h"
#include "script/glue.h"

// What an operation's mask says it has.
enum {
  ATTRIBUTES = 1,
  RESULTS = 2,
  OPERANDS = 4,
  SUCCESSORS = 8,
  REGIONS = 16,
  USE_ORDERS = 32,
  PROPERTIES = 64
};
constexpr int NESTED_SECTION = 4;

// No number can be taken for one of another part.
typedef enum { MARK_REGIONS = 1, MARK_BLOCKS, MARK_VALUES, MARK_ARGUMENT, MARK_END_OF_BLOCK } Mark;

static void add(Walk *walk, Digest digest) {
  walk->digest = digest_pair(walk->digest, digest);
}

static uint64_t add_number(Walk *walk, Mark mark, uint64_t number) {
  add(walk, (Digest){number, mark});
  return number;
}

// The order of a value's uses is bookkeeping, which MLIR's own printing leaves out too.
static void skip_use_orders(Cursor *cursor, uint64_t values) {
  for (uint64_t orders = values > 1 ? cursor_count(cursor) : 1; orders > 0; orders--) {
    if (values > 1)
      cursor_number(cursor);
    for (uint64_t left = cursor_number(cursor) >> 1; left > 0; left--)
      cursor_number(cursor);
  }
}

static void walk_block(Walk *walk, Cursor *cursor, int depth);

static void walk_regions(Walk *walk, Cursor *cursor, int depth) {
  uint64_t head = add_number(walk, MARK_REGIONS, cursor_number(cursor));
  Cursor section;
  if (head & 1 && walk->version >= SINCE_NESTED_SECTIONS) {
    if (cursor_byte(cursor) != NESTED_SECTION)
      kernel_unreadable(walk->lua, "a region is missing");
    section = cursor_over(walk->lua, cursor_take(cursor, cursor_count(cursor)));
    cursor = &section;
  }
  for (uint64_t regions = head >> 1; regions > 0; regions--) {
    uint64_t blocks = add_number(walk, MARK_BLOCKS, cursor_count(cursor));
    if (blocks > 0)
      add_number(walk, MARK_VALUES, cursor_number(cursor));
    for (; blocks > 0; blocks--)
      walk_block(walk, cursor, depth + 1);
  }
  if (cursor == &section)
    cursor_expect_end(cursor);
}

// An operation, as its visitor gets it.
typedef struct {
  uint64_t kind, location, dictionary, properties;
  unsigned mask;
  Digest content;
  Span operands;
} Visited;

static void visit(const Walk *walk, Visited operation, int depth) {
  lua_State *lua = walk->lua;
  walk_begin_call(walk, "visit", operation.kind);
  lua_createtable(lua, 0, 8);
  script_set_span(lua, "content", (Span){(const char *)&operation.content, sizeof operation.content});
  script_set_span(lua, "operands", operation.operands);
  script_set_integer(lua, "location", (lua_Integer)operation.location);
  if (operation.mask & ATTRIBUTES)
    script_set_integer(lua, "dictionary", (lua_Integer)operation.dictionary);
  if (operation.mask & PROPERTIES) {
    script_set_integer(lua, "properties", (lua_Integer)operation.properties);
    script_set_boolean(lua, "is_registered", walk->kinds[operation.kind].is_registered);
  }
  lua_pushinteger(lua, depth);
  lua_call(lua, 3, 0);
}

static unsigned known_parts(const Walk *walk) {
  return ATTRIBUTES | RESULTS | OPERANDS | SUCCESSORS | REGIONS |
         (walk->version >= SINCE_USE_ORDERS ? USE_ORDERS : 0) |
         (walk->version >= SINCE_PROPERTIES ? PROPERTIES : 0);
}

static void walk_operation(Walk *walk, Cursor *cursor, int depth) {
  uint64_t kind = cursor_number(cursor);
  unsigned mask = cursor_byte(cursor);
  uint64_t location = cursor_number(cursor);
  if (kind >= walk->kind_count || mask & ~known_parts(walk) || location >= walk->tables->attributes.count)
    kernel_unreadable(walk->lua, "an operation is malformed");
  uint64_t dictionary = mask & ATTRIBUTES ? cursor_number(cursor) : 0;
  // One that has values or regions is more than a mark.
  if (walk->kinds[kind].is_ignored && !(mask & ~ATTRIBUTES))
    return;
  walk->operation_count++;
  Digest content = digest_with(walk->kinds[kind].digest, mask & ~USE_ORDERS);
  if (mask & ATTRIBUTES)
    content = digest_pair(content, walk_dictionary(walk, kind, dictionary));
  uint64_t properties = mask & PROPERTIES ? cursor_number(cursor) : 0;
  if (mask & PROPERTIES)
    content = digest_pair(content, walk_properties(walk, kind, properties));
  uint64_t results = mask & RESULTS ? cursor_count(cursor) : 0;
  for (uint64_t i = 0; i < results; i++)
    content = digest_pair(content, tables_digest(walk->tables, 'T', cursor_number(cursor)));
  add(walk, content);
  Span operands = mask & OPERANDS ? cursor_list(cursor) : SPAN("");
  if (mask & OPERANDS)
    add(walk, digest_span(operands));
  if (mask & SUCCESSORS)
    add(walk, digest_span(cursor_list(cursor)));
  if (walk->is_visited)
    visit(walk, (Visited){kind, location, dictionary, properties, mask, content, operands}, depth);
  if (mask & USE_ORDERS)
    skip_use_orders(cursor, results);
  if (mask & REGIONS)
    walk_regions(walk, cursor, depth);
}

static void walk_arguments(Walk *walk, Cursor *cursor) {
  bool is_flagged = walk->version >= SINCE_OPTIONAL_LOCATIONS;
  uint64_t count = cursor_count(cursor);
  for (uint64_t i = 0; i < count; i++) {
    uint64_t type = cursor_number(cursor);
    add_number(walk, MARK_ARGUMENT, i);
    add(walk, tables_digest(walk->tables, 'T', type >> is_flagged));
    if (!is_flagged || type & 1)
      cursor_number(cursor); // its location
  }
  if (walk->version >= SINCE_USE_ORDERS && cursor_byte(cursor))
    skip_use_orders(cursor, count);
}

static void walk_block(Walk *walk, Cursor *cursor, int depth) {
  if (depth > KERNEL_MAX_DEPTH)
    kernel_unreadable(walk->lua, "it nests too deep");
  uint64_t head = cursor_number(cursor);
  if (head & 1)
    walk_arguments(walk, cursor);
  for (uint64_t operations = head >> 1; operations > 0; operations--)
    walk_operation(walk, cursor, depth);
  add_number(walk, MARK_END_OF_BLOCK, 0);
}

int kernel_walk(lua_State *lua) {
  Cursor cursor = cursor_over(lua, script_check_span(lua, WALK_IR));
  Walk walk = {.lua = lua, .version = luaL_checkinteger(lua, WALK_VERSION)};
  luaL_checktype(lua, WALK_POLICY, LUA_TTABLE);
  lua_settop(lua, WALK_POLICY);
  for (int place = WALK_NAMES; place <= WALK_KIND_NAMES; place++)
    lua_newtable(lua);
  walk.tables = tables_check(lua);
  walk.is_visited = script_get_boolean(lua, WALK_POLICY, "visit");
  lua_getfield(lua, WALK_POLICY, "name_key");
  walk.name_key = script_check_span(lua, -1);
  walk_read_kinds(&walk);
  walk_block(&walk, &cursor, 0);
  cursor_expect_end(&cursor);
  lua_pushlstring(lua, (const char *)&walk.digest, sizeof walk.digest);
  lua_pushvalue(lua, WALK_NAMES);
  return 2;
}
