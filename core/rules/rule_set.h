// All the bindings of a profile, as one table: a tree of field paths with the bindings at its nodes.
#pragma once

#include <lua.h>
#include <pthread.h>

#include "base/arena.h"
#include "base/digest_map.h"
#include "base/vector.h"

typedef struct {
  const Span *items;
  uint32_t count;
} Spans;

typedef enum { ON_ATTRIBUTE, ON_OPCODE, ON_SHAPE, ON_NAME, ON_MODULE, ON_COMPUTATION } ConditionKind;

typedef struct {
  Spans path, values;
  ConditionKind kind;
} Condition;

typedef enum { ACTION_DROP, ACTION_REWRITE, ACTION_RENUMBER, ACTION_INSTRUCTION } Action;

typedef struct {
  const char *origin;
  Action action;
  const Condition *conditions; // any on the opcode comes first
  uint32_t condition_count;
  int script; // a reference in Lua's registry
  Span pool;
  bool known;
  Span unseen;
} Binding;

typedef struct PathNode {
  Span key;
  bool any_run; // it is `**`
  struct PathNode *first_child, *next_sibling;
  const struct PathNode *any_key_child, *any_run_child; // `*` and `**`
  uint64_t key_sizes;                                   // a bit for that of each child, modulo 64
  IndexVector bindings;                                 // those whose path ends here
} PathNode;

// The nodes that one field's path has reached.
typedef struct {
  const PathNode **items;
  uint32_t count;
} PathNodes;

typedef enum { SCOPE_INSTRUCTION, SCOPE_COMPUTATION, SCOPE_MODULE, SCOPE_COUNT } Scope;

typedef struct ScriptResult ScriptResult;

typedef struct RuleSet {
  Arena arena;
  VECTOR(Binding) bindings;
  VECTOR(PathNode *) nodes;
  PathNode roots[SCOPE_COUNT];
  IndexVector instruction_bindings;
  // Threads share the scripts and what these have answered, under the lock.
  pthread_mutex_t lock;
  lua_State *lua;
  DigestMap answered;
  VECTOR(ScriptResult *) answers;
  Arena answer_arena;
} RuleSet;

// Fills a zeroed rule set from the list of CompiledBinding at `list`. Scripts will run on `lua`.
void rule_set_build(RuleSet *rules, lua_State *lua, int list);
void rule_set_free(RuleSet *rules, lua_State *lua);

// The nodes for a child of the field that reached `nodes`. A list's item has a key whose data is null.
PathNodes path_nodes_step(PathNodes nodes, Span key, Arena *arena);
PathNodes rule_set_nodes(const RuleSet *rules, Scope scope, Span key, Arena *arena);

// Whether no field of this key can matter.
bool rule_set_always_drops(const RuleSet *rules, Scope scope, Span key);
