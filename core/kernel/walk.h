// One pass over the operations of MLIR bytecode: what walk.c and attributes.c share.
#pragma once

#include "kernel/tables.h"

// Places on Lua's stack: the arguments of kernel_walk, then the two tables that it fills.
enum { WALK_IR = 2, WALK_VERSION, WALK_OPERATIONS, WALK_POLICY, WALK_NAMES, WALK_KNOWN };

typedef struct {
  Digest digest; // of its full name
  bool is_ignored, is_named;
} OperationKind;

typedef struct {
  lua_State *lua;
  Tables *tables;
  lua_Integer version;
  Span name_key;
  bool is_visited; // the policy has a `visit`
  const OperationKind *kinds;
  uint64_t kind_count;
  lua_Integer operation_count; // so far, without the ignored ones
  Digest digest;               // of all so far
} Walk;

// Pushes one of the policy's functions, and an operation's full name as its first argument.
static inline void walk_begin_call(const Walk *walk, const char *function, uint64_t kind) {
  lua_getfield(walk->lua, WALK_POLICY, function);
  lua_rawgeti(walk->lua, WALK_OPERATIONS, (lua_Integer)kind + 1);
}

// The digests of the current operation's attributes. Its name is left out of them, and added to WALK_NAMES.
Digest walk_dictionary(Walk *walk, uint64_t kind, uint64_t attribute);
Digest walk_properties(Walk *walk, uint64_t kind, uint64_t index);
