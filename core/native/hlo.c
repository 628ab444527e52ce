// native.hlo: see lua/types/native/hlo.lua.
#include "base/failure.h"
#include "canon/batch.h"
#include "canon/print.h"
#include "rules/budget.h"
#include "rules/scripts.h"
#include "script/glue.h"

static int free_rules(lua_State *lua) {
  rule_set_free(lua_touserdata(lua, 1), lua);
  return 0;
}

static int compile_rules(lua_State *lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  RuleSet *rules = script_new_object(lua, sizeof *rules, RULES_USERDATA, free_rules);
  // Scripts get a Lua stack of their own, as they are called from the middle of other C functions.
  rules->lua = lua_newthread(lua);
  lua_setiuservalue(lua, -2, 1);
  rule_set_build(rules, lua, 1);
  return 1;
}

// The value must stay on the stack, or in a table that is, for as long as the source is used.
static Source check_source(lua_State *lua, int index) {
  if (lua_type(lua, index) == LUA_TSTRING)
    return (Source){.path = lua_tostring(lua, index)};
  Source source = {script_get_span(lua, index, "name").data, script_get_span(lua, index, "text")};
  if (!source.path || !source.text.data)
    luaL_error(lua, "a source is a path, or a table with name and text");
  return source;
}

static void push_unseen(lua_State *lua, const Dump *dump, const RuleSet *rules) {
  lua_Integer elided = (lua_Integer)dump->module.elided_count;
  lua_newtable(lua);
  if (elided) {
    lua_pushfstring(lua, elided == 1 ? "%I constant is elided" : "%I constants are elided", elided);
    script_append(lua);
  }
  for (uint32_t i = 0; rules && i < rules->bindings.count; i++) {
    lua_Integer count = (lua_Integer)rule_run_unseen_count(dump->canon.run, i);
    if (count) {
      lua_pushfstring(lua, "%s (%I)", rules->bindings.items[i].unseen.data, count);
      script_append(lua);
    }
  }
}

static void push_summary(lua_State *lua, const Dump *dump, const RuleSet *rules) {
  const Module *module = &dump->module;
  lua_newtable(lua);
  script_set_span(lua, "name", module->name);
  script_set_boolean(lua, "has_entry", module->has_entry);
  script_set_boolean(lua, "scheduled", module->scheduled);
  script_set_integer(lua, "computations", (lua_Integer)module->computation_count);
  script_set_integer(lua, "instructions", (lua_Integer)module->instruction_count);
  script_set_boolean(lua, "compact", module->compact);
  script_set_integer(lua, "elided", (lua_Integer)module->elided_count);
  push_unseen(lua, dump, rules);
  lua_setfield(lua, -2, "unseen");
  lua_newtable(lua);
  Spans notes = rules ? rule_run_notes(dump->canon.run) : (Spans){};
  for (uint32_t i = 0; i < notes.count; i++) {
    script_push_span(lua, notes.items[i]);
    script_append(lua);
  }
  lua_setfield(lua, -2, "notes");
  if (!rules)
    return;
  script_push_digest(lua, dump->canon.digest.whole);
  lua_setfield(lua, -2, "hash");
  script_push_digest(lua, dump->canon.digest.graph);
  lua_setfield(lua, -2, "graph_hash");
}

static int free_module(lua_State *lua) {
  dump_free(lua_touserdata(lua, 1));
  return 0;
}

// Lua sees only a small userdata, so tell its collector of the rest, once that is worth a step.
static void account_for(lua_State *lua, const Module *module) {
  constexpr int WORTH_A_STEP = 16 << 20;
  static size_t untold;
  untold += module->arena.total + module->instruction_count * sizeof(Instruction);
  if (untold > WORTH_A_STEP) {
    lua_gc(lua, LUA_GCSTEP, (int)(untold >> 10));
    untold = 0;
  }
}

// Reads the list of sources at `sources` with the rules at `rules_index`, which may be nil.
// Pushes a list of modules and a list of summaries.
static void read_dumps(lua_State *lua, int sources, int rules_index, DumpOptions options) {
  size_t count = lua_rawlen(lua, sources);
  options.rules = lua_isnil(lua, rules_index) ? nullptr : luaL_checkudata(lua, rules_index, RULES_USERDATA);
  DumpJob *jobs = lua_newuserdatauv(lua, count * sizeof *jobs, 0);
  lua_newtable(lua);
  for (size_t i = 0; i < count; i++) {
    lua_rawgeti(lua, sources, (lua_Integer)i + 1);
    jobs[i] = (DumpJob){.source = check_source(lua, -1)};
    lua_pop(lua, 1);
    jobs[i].dump = script_new_object(lua, sizeof(Dump), MODULE_USERDATA, free_module);
    lua_pushvalue(lua, rules_index);
    lua_setiuservalue(lua, -2, 1);
    script_append(lua);
  }
  dumps_read(jobs, count, options);

  DumpJob *failed = nullptr;
  for (size_t i = count; i-- > 0;) {
    if (!jobs[i].read && failed)
      VECTOR_FREE(failed->message);
    failed = jobs[i].read ? failed : &jobs[i];
  }
  if (failed)
    script_raise_text(lua, &failed->message);
  lua_newtable(lua);
  for (size_t i = 0; i < count; i++) {
    push_summary(lua, jobs[i].dump, options.rules);
    script_append(lua);
    if (options.keep_graph)
      account_for(lua, &jobs[i].dump->module);
    else
      dump_free(jobs[i].dump);
  }
}

static int summarize(lua_State *lua) {
  luaL_checkudata(lua, 1, RULES_USERDATA);
  luaL_checktype(lua, 2, LUA_TTABLE);
  read_dumps(lua, 2, 1, (DumpOptions){});
  return 1;
}

static int load_all(lua_State *lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  lua_settop(lua, 2);
  if (lua_istable(lua, 2))
    lua_getfield(lua, 2, "rules");
  lua_settop(lua, 3);
  read_dumps(lua, 1, 3,
             (DumpOptions){.keep_graph = true,
                           .partial = script_get_boolean(lua, 2, "partial"),
                           .unmarked_entry = script_get_boolean(lua, 2, "unmarked_entry")});
  return 2;
}

static int load(lua_State *lua) {
  lua_settop(lua, 2);
  lua_newtable(lua);
  lua_pushvalue(lua, 1);
  script_append(lua);
  lua_replace(lua, 1);
  load_all(lua);
  lua_rawgeti(lua, -2, 1);
  lua_rawgeti(lua, -2, 1);
  return 2;
}

typedef struct {
  lua_State *lua;
  const Canon *canon;
  Text text;
  bool write_failed; // its error is on the stack
} Printing;

static void write_piece(void *context, Text *text) {
  Printing *printing = context;
  if (!printing->write_failed) {
    lua_pushvalue(printing->lua, 2);
    script_push_span(printing->lua, text_span(text));
    printing->write_failed = lua_pcall(printing->lua, 1, 0, 0) != LUA_OK;
  }
  text->count = 0;
}

static void print_canon(void *context) {
  Printing *printing = context;
  canon_print(printing->canon, &printing->text, write_piece, printing);
}

static int normalize(lua_State *lua) {
  Printing printing = {.lua = lua, .canon = &script_check_dump(lua, 1)->canon};
  luaL_argcheck(lua, printing.canon->run, 1, "the module was loaded without rules");
  luaL_checktype(lua, 2, LUA_TFUNCTION);
  Text message = {};
  bool printed = attempt(print_canon, &printing, &message);
  VECTOR_FREE(printing.text);
  if (!printed)
    script_raise_text(lua, &message);
  return printing.write_failed ? lua_error(lua) : 0;
}

typedef struct {
  Input *input;
  Text text;
} Reading;

static void read_all(void *context) {
  Reading *reading = context;
  input_read_all(reading->input, &reading->text);
}

static int read_text(lua_State *lua) {
  Reading reading = {.input = input_new(check_source(lua, 1))};
  Text message = {};
  bool read = attempt(read_all, &reading, &message);
  input_free(reading.input);
  if (!read) {
    VECTOR_FREE(reading.text);
    script_raise_text(lua, &message);
  }
  script_push_text(lua, &reading.text);
  return 1;
}

static int guarded(lua_State *lua) {
  const char *origin = luaL_checkstring(lua, 1);
  luaL_checkany(lua, 2);
  Text message = {};
  if (!budget_call(lua, lua_gettop(lua) - 2, LUA_MULTRET, origin, "", &message))
    script_raise_text(lua, &message);
  return lua_gettop(lua) - 1;
}

int luaopen_native_hlo(lua_State *lua) {
  static const luaL_Reg functions[] = {
      {"compile_rules", compile_rules},
      {"summarize", summarize},
      {"load", load},
      {"load_all", load_all},
      {"normalize", normalize},
      {"read", read_text},
      {"guarded", guarded},
      {nullptr, nullptr},
  };
  luaL_newlib(lua, functions);
  lua_pushlightuserdata(lua, (void *)&script_absent);
  lua_setfield(lua, -2, "ABSENT");
  return 1;
}
