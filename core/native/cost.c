// native.cost: the cost model, as the table that reports show.
#include "cost/cost.h"

#include "query/lua_values.h"

static void set_collectives(lua_State *lua, const Cost *cost) {
  lua_newtable(lua);
  for (int i = 0; i < COLLECTIVE_KINDS; i++) {
    if (cost->collectives[i] == 0)
      continue;
    lua_newtable(lua);
    script_set_span(lua, "kind", opcode_table[collective_kind(i)].name);
    set_amount(lua, "count", (double)cost->collectives[i]);
    set_amount(lua, "runs", cost->work.of[WORK_COLLECTIVE_RUNS + i]);
    set_amount(lua, "bytes", cost->work.of[WORK_COLLECTIVE_BYTES + i]);
    script_append(lua);
  }
  lua_setfield(lua, -2, "collectives");
}

// Sets the gap's count, and adds a sentence on it to the list below the table.
static void set_gap(lua_State *lua, const char *key, Gap gap, const char *what, const char *consequence) {
  set_amount(lua, key, (double)gap.count);
  if (gap.count == 0)
    return;
  Text note = {};
  text_format(&note, "%s: %s", what, site_name(gap.first));
  if (gap.count > 1)
    text_format(&note, " and %zu more", gap.count - 1);
  text_format(&note, " (%s)", consequence);
  lua_pushvalue(lua, -2);
  script_push_text(lua, &note);
  script_append(lua);
  lua_pop(lua, 1);
}

static int measure(lua_State *lua) {
  const Module *module = &script_check_dump(lua, 1)->module;
  luaL_argcheck(lua, module->computations.count > 0, 1, "the module is closed or empty");
  double trips = limited(larger(luaL_optnumber(lua, 2, 1), 0));
  Cost cost = cost_measure(module, trips);
  lua_newtable(lua); // the notes
  lua_newtable(lua);
  set_amount(lua, "computations", (double)module->computation_count);
  set_amount(lua, "instructions", (double)module->instruction_count);
  set_amount(lua, "flops", cost.work.of[WORK_FLOPS]);
  set_amount(lua, "transcendentals", cost.work.of[WORK_TRANSCENDENTALS]);
  set_amount(lua, "bytes_accessed", cost.work.of[WORK_BYTES]);
  set_amount(lua, "peak_memory", cost.memory.peak);
  set_amount(lua, "argument_bytes", cost.memory.arguments);
  set_amount(lua, "output_bytes", cost.memory.outputs);
  set_amount(lua, "donated_bytes", cost.memory.donated);
  set_amount(lua, "constant_bytes", cost.memory.constants);
  set_amount(lua, "fusions", (double)cost.fusions);
  set_amount(lua, "kernels", (double)cost.kernels);
  set_amount(lua, "copies", (double)cost.copies);
  set_amount(lua, "loops", (double)cost.loops);
  set_collectives(lua, &cost);
  set_gap(lua, "unknown_loops", cost.unknown_loops, "trip count unknown",
          trips == 1 ? "counted as one trip" : "counted as assumed");
  set_gap(lua, "unpriced", cost.unpriced, "FLOPs unknown", "counted as none");
  set_gap(lua, "unsized", cost.unsized, "size unknown", "omitted or unbounded shape");
  lua_pushvalue(lua, -2);
  lua_setfield(lua, -2, "notes");
  return 1;
}

int luaopen_native_cost(lua_State *lua) {
  const luaL_Reg functions[] = {{"measure", measure}, {nullptr, nullptr}};
  luaL_newlib(lua, functions);
  lua_newtable(lua);
  for (int i = 0; i < COLLECTIVE_KINDS; i++) {
    script_push_span(lua, opcode_table[collective_kind(i)].name);
    script_append(lua);
  }
  lua_setfield(lua, -2, "collective_kinds");
  return 1;
}
