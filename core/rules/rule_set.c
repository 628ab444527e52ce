#include "rules/rule_set.h"

#include <lauxlib.h>

static Span copy_string(RuleSet *rules, lua_State *lua, int index) {
  Span text = {};
  text.data = lua_type(lua, index) == LUA_TSTRING ? lua_tolstring(lua, index, &text.size) : nullptr;
  return text.data ? arena_copy_span(&rules->arena, text) : text;
}

static Span read_string(RuleSet *rules, lua_State *lua, const char *key) {
  lua_getfield(lua, -1, key);
  Span text = copy_string(rules, lua, -1);
  lua_pop(lua, 1);
  return text;
}

static Spans read_strings(RuleSet *rules, lua_State *lua, const char *key) {
  uint32_t count = lua_getfield(lua, -1, key) == LUA_TTABLE ? (uint32_t)lua_rawlen(lua, -1) : 0;
  Span *items = ARENA_NEW(&rules->arena, Span, count);
  for (uint32_t i = 0; i < count; i++) {
    lua_rawgeti(lua, -1, i + 1);
    items[i] = copy_string(rules, lua, -1);
    lua_pop(lua, 1);
  }
  lua_pop(lua, 1);
  return (Spans){items, count};
}

static ConditionKind kind_of(Spans path) {
  Span key = path.items[0];
  if (path.count > 1)
    return span_is(key, "module") ? ON_MODULE : span_is(key, "computation") ? ON_COMPUTATION : ON_ATTRIBUTE;
  return span_is(key, "opcode")  ? ON_OPCODE
         : span_is(key, "shape") ? ON_SHAPE
         : span_is(key, "name")  ? ON_NAME
                                 : ON_ATTRIBUTE;
}

static void read_conditions(RuleSet *rules, lua_State *lua, Binding *binding) {
  uint32_t count = lua_getfield(lua, -1, "where") == LUA_TTABLE ? (uint32_t)lua_rawlen(lua, -1) : 0;
  Condition *conditions = ARENA_NEW(&rules->arena, Condition, count);
  for (uint32_t i = 0; i < count; i++) {
    lua_rawgeti(lua, -1, i + 1);
    Condition condition = {.path = read_strings(rules, lua, "path"),
                           .values = read_strings(rules, lua, "values")};
    if (condition.path.count == 0)
      luaL_error(lua, "%s: a condition needs a path", binding->origin);
    condition.kind = kind_of(condition.path);
    bool on_opcode = condition.kind == ON_OPCODE;
    conditions[i] = on_opcode ? conditions[0] : condition;
    conditions[on_opcode ? 0 : i] = condition;
    lua_pop(lua, 1);
  }
  lua_pop(lua, 1);
  binding->conditions = conditions;
  binding->condition_count = count;
}

static bool has_key(lua_State *lua, const char *key) {
  lua_getfield(lua, -1, key);
  bool present = lua_toboolean(lua, -1);
  lua_pop(lua, 1);
  return present;
}

static Binding read_binding(RuleSet *rules, lua_State *lua) {
  Binding binding = {.script = LUA_NOREF, .known = has_key(lua, "known")};
  binding.origin = read_string(rules, lua, "origin").data;
  binding.origin = binding.origin ? binding.origin : "a rule";
  binding.pool = read_string(rules, lua, "renumber");
  binding.unseen = read_string(rules, lua, "unseen");
  read_conditions(rules, lua, &binding);
  if (binding.pool.data) {
    binding.action = ACTION_RENUMBER;
  } else if (!has_key(lua, "drop")) {
    binding.action = has_key(lua, "rewrite") ? ACTION_REWRITE : ACTION_INSTRUCTION;
    lua_getfield(lua, -1, binding.action == ACTION_REWRITE ? "rewrite" : "instruction");
    binding.script = luaL_ref(lua, LUA_REGISTRYINDEX);
  }
  return binding;
}

static uint64_t size_bit(Span key) {
  return (uint64_t)1 << key.size % 64;
}

static PathNode *child_named(const PathNode *parent, Span key) {
  PathNode *child = parent->key_sizes & size_bit(key) ? parent->first_child : nullptr;
  while (child && !span_equal(child->key, key))
    child = child->next_sibling;
  return child;
}

static PathNode *child_for(RuleSet *rules, PathNode *parent, Span key) {
  PathNode *child = child_named(parent, key);
  if (child)
    return child;
  child = ARENA_NEW(&rules->arena, PathNode, 1);
  *child = (PathNode){.key = key, .any_run = span_is(key, "**"), .next_sibling = parent->first_child};
  parent->key_sizes |= size_bit(key);
  if (span_is(key, "*"))
    parent->any_key_child = child;
  if (child->any_run)
    parent->any_run_child = child;
  VECTOR_PUSH(rules->nodes, child);
  return parent->first_child = child;
}

static PathNode *node_for(RuleSet *rules, Spans path) {
  Scope scope = SCOPE_INSTRUCTION;
  if (path.count > 1 && span_is(path.items[0], "module"))
    scope = SCOPE_MODULE;
  else if (path.count > 1 && span_is(path.items[0], "computation"))
    scope = SCOPE_COMPUTATION;
  PathNode *node = &rules->roots[scope];
  for (uint32_t i = scope == SCOPE_INSTRUCTION ? 0 : 1; i < path.count; i++)
    node = child_for(rules, node, path.items[i]);
  return node;
}

void rule_set_build(RuleSet *rules, lua_State *lua, int list) {
  pthread_mutex_init(&rules->lock, nullptr);
  for (uint32_t i = 0; i < lua_rawlen(lua, list); i++) {
    lua_rawgeti(lua, list, i + 1);
    Binding binding = read_binding(rules, lua);
    VECTOR_PUSH(rules->bindings, binding);
    Spans path = read_strings(rules, lua, "path");
    if (binding.action != ACTION_INSTRUCTION && path.count == 0)
      luaL_error(lua, "%s: the binding needs a path", binding.origin);
    IndexVector *bound = binding.action == ACTION_INSTRUCTION ? &rules->instruction_bindings
                                                              : &node_for(rules, path)->bindings;
    VECTOR_PUSH(*bound, i);
    lua_pop(lua, 1);
  }
}

void rule_set_free(RuleSet *rules, lua_State *lua) {
  for (size_t i = 0; i < rules->bindings.count; i++)
    luaL_unref(lua, LUA_REGISTRYINDEX, rules->bindings.items[i].script);
  for (size_t i = 0; i < rules->nodes.count; i++)
    VECTOR_FREE(rules->nodes.items[i]->bindings);
  VECTOR_FREE(rules->bindings);
  VECTOR_FREE(rules->nodes);
  VECTOR_FREE(rules->instruction_bindings);
  VECTOR_FREE(rules->answers);
  digest_map_free(&rules->answered);
  arena_free(&rules->answer_arena);
  arena_free(&rules->arena);
}

// Reaching a node reaches any `**` below it too, since a run of keys may be empty.
static void reach(PathNodes *nodes, const PathNode *node, Arena *arena) {
  for (uint32_t i = 0; i < nodes->count; i++)
    if (nodes->items[i] == node)
      return;
  if ((nodes->count & (nodes->count - 1)) == 0) {
    const PathNode **larger = ARENA_NEW(arena, const PathNode *, nodes->count ? (size_t)nodes->count * 2 : 1);
    nodes->items = nodes->count ? memcpy(larger, nodes->items, nodes->count * sizeof(PathNode *)) : larger;
  }
  nodes->items[nodes->count++] = node;
  if (node->any_run_child)
    reach(nodes, node->any_run_child, arena);
}

PathNodes path_nodes_step(PathNodes nodes, Span key, Arena *arena) {
  PathNodes next = {};
  for (uint32_t i = 0; i < nodes.count; i++) {
    const PathNode *node = nodes.items[i], *named = key.data ? child_named(node, key) : nullptr;
    if (node->any_run)
      reach(&next, node, arena);
    if (node->any_key_child)
      reach(&next, node->any_key_child, arena);
    if (named && !named->any_run)
      reach(&next, named, arena);
  }
  return next;
}

PathNodes rule_set_nodes(const RuleSet *rules, Scope scope, Span key, Arena *arena) {
  PathNodes roots = {};
  reach(&roots, &rules->roots[scope], arena);
  return path_nodes_step(roots, key, arena);
}

static bool is_consulted(const RuleSet *rules, Span key) {
  for (size_t i = 0; i < rules->bindings.count; i++)
    for (uint32_t k = 0; k < rules->bindings.items[i].condition_count; k++)
      if (span_equal(rules->bindings.items[i].conditions[k].path.items[0], key))
        return true;
  return false;
}

bool rule_set_always_drops(const RuleSet *rules, Scope scope, Span key) {
  const PathNode *node = child_named(&rules->roots[scope], key);
  for (size_t i = 0; node && i < node->bindings.count; i++) {
    const Binding *binding = &rules->bindings.items[node->bindings.items[i]];
    if (binding->action == ACTION_DROP && binding->condition_count == 0 && !binding->unseen.data)
      return !is_consulted(rules, key);
  }
  return false;
}
