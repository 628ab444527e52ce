#include <math.h>

#include "query/selector.h"
#include "script/glue.h"

// Pushes the list at the key, and gives its length.
static uint32_t push_list(lua_State *lua, const char *key) {
  return lua_getfield(lua, -1, key) == LUA_TTABLE ? (uint32_t)lua_rawlen(lua, -1) : 0;
}

static Globs read_globs(lua_State *lua, const char *key, Arena *arena) {
  uint32_t count = push_list(lua, key);
  Span *items = ARENA_NEW(arena, Span, count);
  for (uint32_t i = 0; i < count; i++) {
    lua_rawgeti(lua, -1, i + 1);
    items[i] = arena_copy_span(arena, script_check_span(lua, -1));
    lua_pop(lua, 1);
  }
  lua_pop(lua, 1);
  return (Globs){items, count};
}

static bool is_named(Globs names, Span name) {
  for (uint32_t i = 0; i < names.count; i++)
    if (span_equal(names.items[i], name))
      return true;
  return false;
}

static bool is_matmul(Opcode opcode) {
  return opcode == OP_DOT || opcode == OP_DOT_GENERAL || opcode == OP_CONVOLUTION ||
         opcode == OP_RAGGED_DOT || opcode == OP_SCALED_DOT;
}

// Of an opcode that is newer than the binary, only its name can tell.
static bool sounds_collective(Span name) {
  return span_starts_with(name, "all-") || span_starts_with(name, "collective-");
}

static void read_opcodes(lua_State *lua, Index *index, Arena *arena, Selector *selector) {
  Globs names = read_globs(lua, "opcode", arena);
  if (names.count == 0)
    return;
  bool *chosen = ARENA_NEW(arena, bool, OP_UNKNOWN + index->module->unknown_opcodes.count);
  bool collectives = is_named(names, SPAN("collective")), matmuls = is_named(names, SPAN("matmul"));
  for (Opcode opcode = 0; opcode < OP_UNKNOWN; opcode++)
    chosen[opcode] = is_named(names, opcode_table[opcode].name) ||
                     is_named(names, opcode_table[operation_kind(opcode)].name) ||
                     (collectives && opcode_has(opcode, TRAIT_COLLECTIVE)) || (matmuls && is_matmul(opcode));
  for (size_t i = 0; i < index->module->unknown_opcodes.count; i++) {
    Span name = index->module->unknown_opcodes.items[i];
    chosen[OP_UNKNOWN + i] = is_named(names, name) || (collectives && sounds_collective(name));
  }
  selector->any_call = chosen[OP_CUSTOM_CALL];
  selector->matmuls = matmuls;
  chosen[OP_CUSTOM_CALL] |= matmuls;
  for (Opcode opcode = 0; opcode < OP_UNKNOWN; opcode++)
    chosen[OP_CUSTOM_CALL] |= chosen[opcode] && opcode_has(opcode, TRAIT_COLLECTIVE);
  selector->opcodes = chosen;
  selector->hopeless = !index_has_any_opcode(index, chosen);
}

static Demand read_demand(lua_State *lua, const char *key) {
  Demand demand = lua_getfield(lua, -1, key) == LUA_TNIL ? EITHER
                  : lua_toboolean(lua, -1)               ? MUST_BE
                                                         : MUST_NOT_BE;
  lua_pop(lua, 1);
  return demand;
}

static double read_bound(lua_State *lua, const char *key, double otherwise, Selector *selector) {
  bool given = lua_getfield(lua, -1, key) == LUA_TNUMBER;
  double bound = given ? lua_tonumber(lua, -1) : otherwise;
  lua_pop(lua, 1);
  selector->tests_size |= given;
  return bound;
}

static void read_fields(lua_State *lua, Arena *arena, Selector *selector) {
  selector->field_count = push_list(lua, "fields");
  FieldTest *fields = ARENA_NEW(arena, FieldTest, selector->field_count);
  for (uint32_t i = 0; i < selector->field_count; i++) {
    lua_rawgeti(lua, -1, i + 1);
    fields[i].path = arena_copy_span(arena, script_get_span(lua, lua_gettop(lua), "path"));
    fields[i].values = read_globs(lua, "values", arena);
    lua_pop(lua, 1);
  }
  lua_pop(lua, 1);
  selector->fields = fields;
}

static Selectors read_selectors(lua_State *lua, const char *key, Index *index, Arena *arena) {
  luaL_checkstack(lua, 8, "selectors nest too deeply");
  uint32_t count = push_list(lua, key);
  Selector *items = ARENA_NEW(arena, Selector, count);
  for (uint32_t i = 0; i < count; i++) {
    lua_rawgeti(lua, -1, i + 1);
    items[i] = selector_read(lua, index, arena);
    lua_pop(lua, 1);
  }
  lua_pop(lua, 1);
  return (Selectors){items, count};
}

Selector selector_read(lua_State *lua, Index *index, Arena *arena) {
  Selector selector = {};
  read_opcodes(lua, index, arena, &selector);
  selector.in_loop = read_demand(lua, "in_loop");
  selector.in_fusion = read_demand(lua, "in_fusion");
  selector.in_entry = read_demand(lua, "in_entry");
  selector.async = read_demand(lua, "async");
  selector.min_bytes = read_bound(lua, "min_bytes", 0, &selector);
  selector.max_bytes = read_bound(lua, "max_bytes", INFINITY, &selector);
  selector.min_elements = read_bound(lua, "min_elements", 0, &selector);
  selector.max_elements = read_bound(lua, "max_elements", INFINITY, &selector);
  selector.dtype = read_globs(lua, "dtype", arena);
  selector.operand_dtype = read_globs(lua, "operand_dtype", arena);
  selector.shape = read_globs(lua, "shape", arena);
  selector.target = read_globs(lua, "target", arena);
  selector.name = read_globs(lua, "name", arena);
  selector.op_name = read_globs(lua, "op_name", arena);
  selector.source = read_globs(lua, "source", arena);
  read_fields(lua, arena, &selector);
  selector.operands = read_selectors(lua, "operands", index, arena);
  selector.operand = read_selectors(lua, "operand", index, arena);
  selector.unless = read_selectors(lua, "unless", index, arena);
  return selector;
}
