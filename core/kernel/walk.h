// One pass over the operations of MLIR bytecode: what walk.c, kinds.c and attributes.c share.
#pragma once

#include "kernel/tables.h"

// Places on Lua's stack: the arguments of kernel_walk, then the tables that it fills.
enum { WALK_IR = 2, WALK_VERSION, WALK_OPERATIONS, WALK_POLICY, WALK_NAMES, WALK_KNOWN, WALK_KIND_NAMES };
// The versions of the bytecode that brought these.
enum { SINCE_NESTED_SECTIONS = 2, SINCE_USE_ORDERS, SINCE_OPTIONAL_LOCATIONS, SINCE_PROPERTIES };

typedef struct {
  Digest digest; // of its dialect and name
  bool is_registered, is_ignored, is_named;
} OperationKind;

typedef struct {
  lua_State *lua;
  Tables *tables;
  lua_Integer version;
  Span name_key;
  bool is_visited; // the policy has a `visit`
  OperationKind *kinds;
  uint64_t kind_count;
  lua_Integer operation_count; // so far, without the ignored ones
  Digest digest;               // of all so far
} Walk;

// Pushes one of the policy's functions, and an operation's name as its first argument.
static inline void walk_begin_call(const Walk *walk, const char *function, uint64_t kind) {
  lua_getfield(walk->lua, WALK_POLICY, function);
  lua_rawgeti(walk->lua, WALK_KIND_NAMES, (lua_Integer)kind + 1);
}

// Fills `kinds`, whose memory stays on Lua's stack, and WALK_KIND_NAMES.
void walk_read_kinds(Walk *walk);

// The digests of the current operation's attributes. Its name is left out of them, and added to WALK_NAMES.
Digest walk_dictionary(Walk *walk, uint64_t kind, uint64_t attribute);
Digest walk_properties(Walk *walk, uint64_t kind, uint64_t index);
