#include "query/lua_values.h"

#include "query/trail.h"

constexpr int PRINTED_VALUE_LIMIT = 200;

void set_amount(lua_State *lua, const char *key, double amount) {
  if (amount < 0x1p53)
    script_set_integer(lua, key, (lua_Integer)amount);
  else
    script_set_number(lua, key, amount);
}

void append_site(lua_State *lua, Site site) {
  lua_pushinteger(lua, site_id(site));
  script_append(lua);
}

static void set_array_parts(lua_State *lua, const Shape *shape) {
  script_set_span(lua, "dtype", shape->type_name);
  script_set_boolean(lua, "is_float", element_type_table[shape->type].family == FAMILY_FLOAT);
  script_set_integer(lua, "memory_space", shape_layout_detail(shape, 'S'));
  lua_createtable(lua, (int)shape->rank, 0);
  for (uint32_t i = 0; i < shape->rank; i++) {
    lua_pushinteger(lua, shape->dimensions[i].size);
    script_append(lua);
  }
  lua_setfield(lua, -2, "dims");
}

void push_shape(lua_State *lua, Index *index, const Shape *shape, int made) {
  luaL_checkstack(lua, 4, "the shape nests too deeply");
  if (lua_rawgetp(lua, made, shape) != LUA_TNIL)
    return;
  lua_pop(lua, 1);
  Size size = size_of(&index->sizes, shape);
  Text text = {};
  lua_createtable(lua, 0, 8);
  lua_pushvalue(lua, -1);
  lua_rawsetp(lua, made, shape);
  shape_print(&text, shape, false);
  script_push_text(lua, &text);
  lua_setfield(lua, -2, "text");
  script_set_span(lua, "with_layout", shape->text);
  set_amount(lua, "bytes", size.bytes);
  set_amount(lua, "elements", size.elements);
  if (shape->kind == SHAPE_ARRAY) {
    set_array_parts(lua, shape);
  } else if (shape->kind != SHAPE_OMITTED) {
    lua_newtable(lua);
    for (uint32_t i = 0; i < shape->element_count; i++) {
      push_shape(lua, index, shape->elements[i], made);
      script_append(lua);
    }
    lua_setfield(lua, -2, "parts");
  }
}

void push_field(lua_State *lua, const Field *field) {
  luaL_checkstack(lua, 4, "the field nests too deeply");
  if (!field) {
    lua_pushnil(lua);
  } else if (field->kind != FIELD_GROUP && field->kind != FIELD_LIST) {
    script_push_span(lua, field->text);
  } else {
    lua_newtable(lua);
    for (uint32_t i = 0; i < field->child_count; i++) {
      if (field->kind == FIELD_LIST)
        lua_pushinteger(lua, (lua_Integer)i + 1);
      else
        script_push_span(lua, field->children[i].key);
      push_field(lua, &field->children[i]);
      lua_rawset(lua, -3);
    }
  }
}

static void push_unless_empty(lua_State *lua, Span text) {
  if (text.size)
    script_push_span(lua, text);
  else
    lua_pushnil(lua);
}

static void push_operands(lua_State *lua, Index *index, Site site, bool follow) {
  lua_newtable(lua);
  for (uint32_t i = 0; i < site.instruction->operand_count; i++) {
    Trail trail = {.site = site_operand(site, i)};
    while (follow && trail_advance(index, &trail)) {
    }
    if (trail.lost)
      trail_refuse(lua, index, site_operand(site, i));
    append_site(lua, trail.site);
  }
}

static void push_users(lua_State *lua, Index *index, Site site) {
  Users users = index_users(index, site.computation);
  uint32_t own = instruction_index(site.computation, site.instruction);
  lua_newtable(lua);
  for (uint32_t i = users.first[own]; i < users.first[own + 1]; i++)
    if (i == users.first[own] || users.users[i] != users.users[i - 1])
      append_site(lua, site_at(site.computation, users.users[i]));
}

static void push_callees(lua_State *lua, Site site) {
  AttributeList attributes = instruction_attributes(site.computation, site.instruction);
  lua_newtable(lua);
  for (uint32_t a = 0; a < attributes.count; a++) {
    for (uint32_t c = 0; c < attributes.items[a]->callee_count; c++) {
      lua_pushinteger(lua, attributes.items[a]->callees[c]);
      script_append(lua);
    }
  }
}

static void push_result_shape(lua_State *lua, Index *index, Site site) {
  lua_newtable(lua);
  push_shape(lua, index, operation_result(site.instruction), lua_gettop(lua));
  lua_remove(lua, -2);
}

typedef struct {
  uint64_t number; // one that is malformed comes last
  uint32_t instruction;
} Numbered;

static int compare_numbered(const void *first, const void *second) {
  const Numbered *a = first, *b = second;
  return a->number != b->number ? THREE_WAY(a->number, b->number) : THREE_WAY(a->instruction, b->instruction);
}

void push_parameters(lua_State *lua, Index *index, const Computation *computation) {
  arena_reset(&index->scratch);
  size_t count = 0;
  for (uint32_t i = 0; i < computation->instruction_count; i++)
    count += site_opcode(site_at(computation, i)) == OP_PARAMETER;
  Numbered *found = ARENA_NEW(&index->scratch, Numbered, count + 1), *next = found;
  for (uint32_t i = 0; i < computation->instruction_count; i++)
    if (site_opcode(site_at(computation, i)) == OP_PARAMETER)
      *next++ = (Numbered){(uint64_t)site_integer(site_at(computation, i), "parameter_number"), i};
  qsort(found, count, sizeof *found, compare_numbered);
  lua_newtable(lua);
  for (size_t i = 0; i < count; i++)
    append_site(lua, site_at(computation, found[i].instruction));
}

static void push_line(lua_State *lua, const Index *index, Site site) {
  Text text = {};
  instruction_print(&text, index->module, site.computation, site.instruction, PRINTED_VALUE_LIMIT);
  script_push_text(lua, &text);
}

bool push_instruction_property(lua_State *lua, Index *index, Site site, Span name) {
  if (span_is(name, "opcode"))
    script_push_span(lua, instruction_opcode_name(index->module, site.instruction));
  else if (span_is(name, "name"))
    lua_pushstring(lua, site_name(site));
  else if (span_is(name, "shape"))
    push_result_shape(lua, index, site);
  else if (span_is(name, "operands") || span_is(name, "inputs"))
    push_operands(lua, index, site, span_is(name, "inputs"));
  else if (span_is(name, "users"))
    push_users(lua, index, site);
  else if (span_is(name, "callees"))
    push_callees(lua, site);
  else if (span_is(name, "op_name"))
    push_unless_empty(lua, index_place(index, site)->op_name);
  else if (span_is(name, "source"))
    push_unless_empty(lua, index_source(index, site));
  else if (span_is(name, "target"))
    push_unless_empty(lua, operation_target(site));
  else if (span_is(name, "async"))
    lua_pushboolean(lua, index_is_async(index, site));
  else if (span_is(name, "line"))
    lua_pushinteger(lua, site.instruction->line);
  else if (span_is(name, "text"))
    push_line(lua, index, site);
  else
    return false;
  return true;
}
