// native.match: see lua/types/native/match.lua.
#include "base/failure.h"
#include "match/push.h"

// Entries beyond these are only counted. Nobody reads that far, and describing one takes time.
constexpr int MOST_ENTRIES = 200;
constexpr int MOST_FOLLOWERS = 50;

typedef struct {
  Match match;
  Entries entries;
  Pusher pusher;
  const Dump *dumps[SIDES];
  bool partial;
} Work;

static int free_work(lua_State *lua) {
  Work *work = lua_touserdata(lua, 1);
  entries_free(&work->entries);
  match_free(&work->match);
  VECTOR_FREE(work->pusher.text);
  return 0;
}

static void match_and_fold(void *context) {
  Work *work = context;
  match_dumps(&work->match, work->dumps[SIDE_A], work->dumps[SIDE_B], work->partial);
  entries_fold(&work->entries, &work->match);
}

// Sets the followers of one top entry, which start at `next`. Returns where the next entry's start.
static size_t set_followers(Pusher *pusher, uint32_t parent, size_t next) {
  const Entries *entries = pusher->entries;
  lua_Integer left_out = 0;
  lua_newtable(pusher->lua);
  for (size_t first = next; next < entries->list.count && entries->list.items[next].parent == parent;
       next++) {
    if (next - first < MOST_FOLLOWERS) {
      push_change(pusher, &entries->list.items[next]);
      script_append(pusher->lua);
    } else {
      left_out += entries->list.items[next].count;
    }
  }
  lua_setfield(pusher->lua, -2, "downstream");
  script_set_integer(pusher->lua, "more_downstream", left_out);
  return next;
}

// The header speaks of the entry's parameters by number, and a reader knows them by name.
static void set_parameters(lua_State *lua, Match *match, int side) {
  Version *version = &match->versions[side];
  const Computation *entry = module_computation(version->module, version->module->entry);
  lua_newtable(lua);
  // In a file that is cut off before its entry, another computation stands in for that.
  bool known = !match->partial || version->module->has_entry;
  for (uint32_t number = 0, index; known && (index = version_parameter(version, entry, number)) != NO_INDEX;
       number++) {
    const Instruction *parameter = &entry->instructions[index];
    Span op_name = source_place(&version->tables, &version->scratch, entry, parameter).op_name;
    script_push_span(lua, op_name.size ? op_name : span_of(instruction_name(entry, parameter)));
    lua_rawseti(lua, -2, number);
  }
  lua_setfield(lua, -2, side_keys[side]);
}

static void push_result(Work *work) {
  lua_State *lua = work->pusher.lua;
  const Entries *entries = &work->entries;
  size_t shown = entries->top_count < MOST_ENTRIES ? entries->top_count : MOST_ENTRIES;
  lua_newtable(lua);
  lua_newtable(lua);
  for (size_t i = 0, follower = entries->top_count; i < shown; i++) {
    push_change(&work->pusher, &entries->list.items[i]);
    follower = set_followers(&work->pusher, (uint32_t)i, follower);
    script_append(lua);
  }
  lua_setfield(lua, -2, "changes");
  lua_newtable(lua);
  if (work->match.edits.count && work->match.edits.items[0].kind == EDIT_HEADER)
    for (int side = 0; side < SIDES; side++)
      set_parameters(lua, &work->match, side);
  lua_setfield(lua, -2, "parameters");
  script_set_integer(lua, "omitted", (lua_Integer)(entries->top_count - shown));
  script_set_integer(lua, "paired", (lua_Integer)match_paired_count(&work->match));
  if (work->match.drifted)
    script_set_span(lua, "drifted", work->match.drifted->name);
  script_set_integer(lua, "computations", (lua_Integer)work->match.compared_computations);
  script_set_integer(lua, "instructions", (lua_Integer)work->match.compared_instructions);
}

static int changes(lua_State *lua) {
  const Dump *a = script_check_dump(lua, 1), *b = script_check_dump(lua, 2);
  luaL_argcheck(lua, a->canon.run && b->canon.run, 1, "modules must be loaded with rules");
  bool partial = lua_toboolean(lua, 3);
  Work *work = script_new_object(lua, sizeof *work, "hlorules.Match", free_work);
  lua_toclose(lua, -1);
  *work = (Work){.pusher = {lua, &work->match, &work->entries, {}}, .dumps = {a, b}, .partial = partial};
  Text message = {};
  if (!attempt(match_and_fold, work, &message))
    script_raise_text(lua, &message);
  push_result(work);
  return 1;
}

int luaopen_native_match(lua_State *lua) {
  static const luaL_Reg functions[] = {{"changes", changes}, {nullptr, nullptr}};
  luaL_newlib(lua, functions);
  return 1;
}
