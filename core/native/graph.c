// native.graph: reading and searching a loaded module from Lua. Instructions and computations are integers.
#include "cost/donation.h"
#include "query/glob.h"
#include "query/lua_values.h"
#include "query/selector.h"
#include "query/trail.h"

#define GRAPH_USERDATA "hlorules.Graph"

// A Lua error may end a search at any point, so what a search allocates belongs here.
typedef struct {
  Index index;
  Search search;
  Arena selector_arena;
} Graph;

static int close_graph(lua_State *lua) {
  Graph *graph = luaL_checkudata(lua, 1, GRAPH_USERDATA);
  search_free(&graph->search);
  arena_free(&graph->selector_arena);
  index_close(&graph->index);
  return 0;
}

static Graph *check_graph(lua_State *lua) {
  Graph *graph = luaL_checkudata(lua, 1, GRAPH_USERDATA);
  if (!graph->index.module || graph->index.module->computations.count == 0)
    script_raise(lua, "a stale handle: its module is closed");
  return graph;
}

static const Computation *computation_numbered(lua_State *lua, const Graph *graph, lua_Integer number) {
  if (number < 0 || (size_t)number >= graph->index.module->computations.count)
    luaL_error(lua, "no such computation");
  return module_computation(graph->index.module, (uint32_t)number);
}

static Site check_site(lua_State *lua, const Graph *graph, int argument) {
  lua_Integer id = luaL_checkinteger(lua, argument);
  const Computation *computation = computation_numbered(lua, graph, id >> 32);
  luaL_argcheck(lua, (uint32_t)id < computation->instruction_count, argument, "no such instruction");
  return site_at(computation, (uint32_t)id);
}

static int open_graph(lua_State *lua) {
  const Module *module = &script_check_dump(lua, 1)->module;
  luaL_argcheck(lua, module->computations.count > 0, 1, "the module is closed or empty");
  Graph *graph = script_new_object(lua, sizeof *graph, GRAPH_USERDATA, close_graph);
  lua_pushvalue(lua, 1);
  lua_setiuservalue(lua, -2, 1);
  index_open(&graph->index, module);
  lua_newtable(lua);
  script_set_span(lua, "name", module->name);
  script_set_boolean(lua, "scheduled", module->scheduled);
  script_set_integer(lua, "entry", module->entry);
  script_set_integer(lua, "computations", (lua_Integer)module->computations.count);
  return 2;
}

static Selector begin_search(lua_State *lua, Graph *graph) {
  luaL_checktype(lua, 2, LUA_TTABLE);
  search_free(&graph->search);
  graph->search = (Search){.index = &graph->index};
  arena_reset(&graph->selector_arena);
  lua_pushvalue(lua, 2);
  Selector selector = selector_read(lua, &graph->index, &graph->selector_arena);
  lua_pop(lua, 1);
  return selector;
}

static void end_search(lua_State *lua, const Graph *graph) {
  if (graph->search.lost.instruction)
    trail_refuse(lua, &graph->index, graph->search.lost);
  Site site = graph->search.shapeless;
  if (site.instruction)
    script_raise(lua, "%s:%d:%d: the shape of %s is left out, and a selector needs it",
                 graph->index.module->path, (int)site.instruction->line, (int)site.instruction->column,
                 site_name(site));
}

static int find(lua_State *lua) {
  Graph *graph = check_graph(lua);
  lua_settop(lua, 3);
  Selector selector = begin_search(lua, graph);
  lua_Integer only = script_get_integer(lua, 3, "computation", -1), count = 0;
  lua_Integer listed = script_get_integer(lua, 3, "listed", LUA_MAXINTEGER);
  lua_Integer enough = script_get_integer(lua, 3, "enough", LUA_MAXINTEGER);
  lua_Integer end = only < 0 ? (lua_Integer)graph->index.module->computations.count : only + 1;
  lua_newtable(lua);
  for (lua_Integer number = only < 0 ? 0 : only; number < end && count < enough && !selector.hopeless;
       number++) {
    const Computation *computation = computation_numbered(lua, graph, number);
    for (uint32_t i = 0;
         count < enough && (i = selector_next(&graph->search, &selector, computation, i)) != NO_INDEX; i++)
      if (count++ < listed)
        append_site(lua, site_at(computation, i));
  }
  end_search(lua, graph);
  lua_pushinteger(lua, count);
  return 2;
}

static int matches(lua_State *lua) {
  Graph *graph = check_graph(lua);
  Site site = check_site(lua, graph, 3);
  Selector selector = begin_search(lua, graph);
  lua_pushboolean(lua, selector_matches(&graph->search, &selector, site));
  end_search(lua, graph);
  return 1;
}

static int property(lua_State *lua) {
  Graph *graph = check_graph(lua);
  if (!push_instruction_property(lua, &graph->index, check_site(lua, graph, 2), script_check_span(lua, 3)))
    luaL_argerror(lua, 3, "no such property");
  return 1;
}

static int field(lua_State *lua) {
  Graph *graph = check_graph(lua);
  AttributeList attributes = graph->index.module->attributes;
  if (!lua_isnil(lua, 2)) {
    Site site = check_site(lua, graph, 2);
    attributes = instruction_attributes(site.computation, site.instruction);
  }
  Span path = script_check_span(lua, 3);
  const Attribute *attribute = path_attribute(attributes, path);
  push_field(lua, attribute ? index_field(&graph->index, attribute, path) : nullptr);
  return 1;
}

static int computation(lua_State *lua) {
  Graph *graph = check_graph(lua);
  const Computation *found = computation_numbered(lua, graph, luaL_checkinteger(lua, 2));
  lua_newtable(lua);
  script_set_span(lua, "name", found->name);
  script_set_integer(lua, "root", site_id(site_at(found, found->root)));
  script_set_boolean(lua, "in_loop", graph->index.uses[found->index].in_loop);
  script_set_boolean(lua, "in_fusion", graph->index.uses[found->index].in_fusion);
  return 1;
}

static int callers(lua_State *lua) {
  Graph *graph = check_graph(lua);
  Callers found = index_callers(&graph->index, computation_numbered(lua, graph, luaL_checkinteger(lua, 2)));
  lua_newtable(lua);
  for (uint32_t i = 0; i < found.count; i++)
    if (i == 0 || found.items[i].site.instruction != found.items[i - 1].site.instruction)
      append_site(lua, found.items[i].site);
  return 1;
}

static int parameters(lua_State *lua) {
  Graph *graph = check_graph(lua);
  push_parameters(lua, &graph->index, computation_numbered(lua, graph, luaL_checkinteger(lua, 2)));
  return 1;
}

static int shapes(lua_State *lua) {
  Graph *graph = check_graph(lua);
  luaL_checktype(lua, 2, LUA_TTABLE);
  lua_settop(lua, 2);
  lua_newtable(lua); // the shapes that are made already
  lua_newtable(lua);
  for (lua_Integer i = 1; lua_rawgeti(lua, 2, i) != LUA_TNIL; i++) {
    Site site = check_site(lua, graph, 5);
    lua_pop(lua, 1);
    push_shape(lua, &graph->index, operation_result(site.instruction), 3);
    script_append(lua);
  }
  lua_pop(lua, 1);
  return 1;
}

static int donations(lua_State *lua) {
  Graph *graph = check_graph(lua);
  Donations found = donations_read(graph->index.module, &graph->index.scratch);
  size_t count = found.count;
  const Donation *items = arena_copy(&graph->index.scratch, found.items, count * sizeof *items);
  VECTOR_FREE(found);
  lua_newtable(lua);
  for (size_t i = 0; i < count; i++) {
    lua_pushinteger(lua, items[i].parameter);
    for (uint32_t depth = 0; depth < items[i].path.count; depth++) {
      lua_pushfstring(lua, ".%I", (lua_Integer)items[i].path.items[depth]);
      lua_concat(lua, 2);
    }
    lua_pushboolean(lua, true);
    lua_rawset(lua, -3);
  }
  return 1;
}

static int glob(lua_State *lua) {
  lua_pushboolean(lua, glob_matches(script_check_span(lua, 1), script_check_span(lua, 2)));
  return 1;
}

static int match_array(lua_State *lua) {
  lua_pushboolean(lua, array_matches(script_check_span(lua, 1), script_check_span(lua, 2)));
  return 1;
}

static void set_names(lua_State *lua) {
  lua_newtable(lua);
  for (Opcode opcode = 0; opcode < OP_UNKNOWN; opcode++)
    script_set_boolean(lua, opcode_table[opcode].name.data, true);
  lua_setfield(lua, -2, "opcodes");
  lua_newtable(lua);
  for (ElementType type = 0; type < TYPE_UNKNOWN; type++)
    script_set_boolean(lua, element_type_table[type].name, true);
  lua_setfield(lua, -2, "dtypes");
}

int luaopen_native_graph(lua_State *lua) {
  const luaL_Reg functions[] = {
      {"open", open_graph},
      {"close", close_graph},
      {"find", find},
      {"matches", matches},
      {"property", property},
      {"field", field},
      {"computation", computation},
      {"callers", callers},
      {"parameters", parameters},
      {"shapes", shapes},
      {"donations", donations},
      {"glob", glob},
      {"array_matches", match_array},
      {nullptr, nullptr},
  };
  luaL_newlib(lua, functions);
  set_names(lua);
  return 1;
}
