// native.noise: see lua/types/native/noise.lua.
#include "base/failure.h"
#include "noise/differences.h"
#include "script/glue.h"

#define ALIGNMENT_USERDATA "hlorules.Alignment"

typedef struct {
  Alignment alignment;
  Match match;
  const Dump *dumps[SIDES];
  // The call in progress:
  lua_State *lua;
  RuleSet *rules;
  Differences differences;
  int attribute_texts; // a table on the stack
} Work;

static int free_work(lua_State *lua) {
  Work *work = lua_touserdata(lua, 1);
  VECTOR_FREE(work->alignment.partners);
  match_free(&work->match);
  differences_free(&work->differences);
  return 0;
}

static void run_or_raise(lua_State *lua, void (*action)(void *), Work *work) {
  Text message = {};
  work->lua = lua;
  bool done = attempt(action, work, &message);
  differences_free(&work->differences);
  if (!done)
    script_raise_text(lua, &message);
}

static void find_alignment(void *context) {
  Work *work = context;
  alignment_find(&work->alignment, &work->match, work->dumps[SIDE_A], work->dumps[SIDE_B]);
}

static int align(lua_State *lua) {
  Work *work = script_new_object(lua, sizeof *work, ALIGNMENT_USERDATA, free_work);
  lua_newtable(lua);
  for (int side = 0; side < SIDES; side++) {
    work->dumps[side] = script_check_dump(lua, 1 + side);
    luaL_argcheck(lua, work->dumps[side]->canon.run, 1 + side, "must be loaded with rules");
    lua_pushvalue(lua, 1 + side);
    script_append(lua);
  }
  lua_setiuservalue(lua, -2, 1); // keeps the modules from the collector
  run_or_raise(lua, find_alignment, work);
  return 1;
}

static Work *check_work(lua_State *lua) {
  Work *work = luaL_checkudata(lua, 1, ALIGNMENT_USERDATA);
  differences_free(&work->differences);
  work->differences.alignment = &work->alignment;
  for (int side = 0; side < SIDES; side++) {
    luaL_argcheck(lua, work->dumps[side]->canon.run, 1, "its modules are closed");
    work->differences.readings[side].dump = work->dumps[side];
  }
  return work;
}

// The arguments are an alignment and a rule set. The action pushes the result.
static int under_rules(lua_State *lua, void (*action)(void *)) {
  Work *work = check_work(lua);
  work->rules = luaL_checkudata(lua, 2, RULES_USERDATA);
  run_or_raise(lua, action, work);
  return 1;
}

static void push_count(void *context) {
  Work *work = context;
  lua_pushinteger(work->lua, (lua_Integer)differences_count(&work->differences, work->rules));
}

static int count(lua_State *lua) {
  return under_rules(lua, push_count);
}

static int renamed(lua_State *lua) {
  lua_pushinteger(lua, (lua_Integer)differences_in_names(&check_work(lua)->differences));
  return 1;
}

static int binds_names(lua_State *lua) {
  const RuleSet *rules = luaL_checkudata(lua, 1, RULES_USERDATA);
  Arena arena = {};
  bool bound = false;
  for (Scope scope = SCOPE_INSTRUCTION; scope <= SCOPE_COMPUTATION; scope++) {
    PathNodes nodes = rule_set_nodes(rules, scope, SPAN("name"), &arena);
    for (uint32_t i = 0; i < nodes.count; i++)
      bound |= nodes.items[i]->bindings.count > 0;
  }
  arena_free(&arena);
  lua_pushboolean(lua, bound);
  return 1;
}

// Appends the keys to the list on the stack, and returns the first.
static Span append_keys(lua_State *lua, const FieldPath *path) {
  Span first = path->parent ? append_keys(lua, path->parent) : path->key;
  script_push_span(lua, path->key.data ? path->key : SPAN("*"));
  script_append(lua);
  return first;
}

// Many fields of one long attribute may differ, and they share its text.
static void set_attribute(Work *work, const Attribute *attribute) {
  lua_State *lua = work->lua;
  if (lua_rawgetp(lua, work->attribute_texts, attribute) == LUA_TNIL) {
    lua_pop(lua, 1);
    script_push_span(lua, attribute->value);
    lua_pushvalue(lua, -1);
    lua_rawsetp(lua, work->attribute_texts, attribute);
  }
  lua_setfield(lua, -2, "attribute");
}

static void set_value(Work *work, int side, Span attribute_key, const Field *field) {
  lua_State *lua = work->lua;
  const Attribute *attribute =
      attribute_named(differences_attributes(&work->differences, side), attribute_key);
  lua_newtable(lua);
  if (attribute)
    set_attribute(work, attribute);
  if (field) {
    script_set_span(lua, "text", field->text);
    script_set_boolean(lua, "empty",
                       (field->kind == FIELD_GROUP || field->kind == FIELD_LIST) && !field->child_count);
    script_set_boolean(lua, "has_keys", field->kind == FIELD_GROUP && field->child_count);
  }
  lua_setfield(lua, -2, side == SIDE_A ? "a" : "b");
}

static void set_instruction(Work *work, const Instruction *instruction) {
  const Attribute *target =
      attribute_named(differences_attributes(&work->differences, SIDE_A), SPAN("custom_call_target"));
  script_set_span(work->lua, "opcode", instruction_opcode_name(&work->dumps[SIDE_A]->module, instruction));
  script_set_integer(work->lua, "operands", instruction->operand_count);
  if (target)
    script_set_span(work->lua, "target",
                    field_parse(&work->differences.scratch, target->key, target->value).text);
}

static void append_one(void *context, const FieldPath *path, const Field *a, const Field *b) {
  Work *work = context;
  lua_State *lua = work->lua;
  lua_newtable(lua);
  lua_newtable(lua);
  Span attribute_key = append_keys(lua, path);
  lua_setfield(lua, -2, "path");
  const Instruction *instruction = differences_instruction(&work->differences, SIDE_A);
  if (instruction)
    set_instruction(work, instruction);
  else
    script_set_span(lua, "scope", work->differences.partners ? SPAN("computation") : SPAN("module"));
  set_value(work, SIDE_A, attribute_key, a);
  set_value(work, SIDE_B, attribute_key, b);
  script_append(lua);
}

static void push_differences(void *context) {
  Work *work = context;
  lua_newtable(work->lua);
  work->attribute_texts = lua_gettop(work->lua);
  lua_newtable(work->lua);
  differences_visit(&work->differences, work->rules, append_one, work);
}

static int differences(lua_State *lua) {
  return under_rules(lua, push_differences);
}

static void mark_keys(lua_State *lua, int table, AttributeList attributes) {
  lua_pushvalue(lua, table);
  for (uint32_t i = 0; i < attributes.count; i++) {
    script_push_span(lua, attributes.items[i]->key);
    lua_pushboolean(lua, !attributes.items[i]->calls);
    lua_rawset(lua, -3);
  }
  lua_pop(lua, 1);
}

static int keys(lua_State *lua) {
  const Module *module = &script_check_dump(lua, 1)->module;
  lua_settop(lua, 1);
  lua_newtable(lua);
  lua_newtable(lua);
  mark_keys(lua, 3, module->attributes);
  for (uint32_t i = 0; i < module->computations.count; i++) {
    const Computation *computation = module_computation(module, i);
    for (uint32_t j = 0; j < computation->instruction_count; j++)
      mark_keys(lua, 2, instruction_attributes(computation, &computation->instructions[j]));
  }
  return 2;
}

int luaopen_native_noise(lua_State *lua) {
  static const luaL_Reg functions[] = {{"align", align},
                                       {"count", count},
                                       {"differences", differences},
                                       {"renamed", renamed},
                                       {"binds_names", binds_names},
                                       {"keys", keys},
                                       {nullptr, nullptr}};
  luaL_newlib(lua, functions);
  return 1;
}
