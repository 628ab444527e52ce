// How each computation is used by those that call it.
#pragma once

#include "cost/operation.h"

typedef struct {
  Site caller; // the last one
  uint32_t caller_count;
  bool fused;              // the body of a fusion
  bool sequenced;          // its results are buffers: not fused, and no function of scalars such as a reducer
  bool in_loop, in_fusion; // at any depth
  bool outside_loops;      // a function may be called both in a loop and outside it
  bool in_entry;           // the entry, or what stands for one of its fusions or async operations
  bool asynchronous;       // an async-start wraps it, or it starts an async collective fusion
  // On TPUs an async collective is written again in each fusion that carries it on, and in the one that ends
  // it.
  bool repeats_collectives;
} ComputationUse;

// One for each computation, in the arena.
const ComputationUse *computation_uses(const Module *module, Arena *arena);

// The instruction's attributes, if it calls computations. An update or a done only repeats its start's
// callee.
static inline AttributeList calling_attributes(Site site) {
  Opcode opcode = site_opcode(site);
  bool calls = site.instruction->calls && opcode != OP_ASYNC_UPDATE && opcode != OP_ASYNC_DONE;
  return calls ? instruction_attributes(site.computation, site.instruction) : (AttributeList){};
}

// Control flow: the instructions of its callees run one by one, as its neighbours do.
static inline bool runs_in_sequence(Opcode opcode) {
  return opcode == OP_WHILE || opcode == OP_CALL || opcode == OP_CONDITIONAL || opcode == OP_ASYNC_START;
}

// A collective at the one place where it counts.
static inline bool counts_as_collective(const ComputationUse *use, Opcode opcode) {
  return opcode_has(opcode, TRAIT_COLLECTIVE) && !use->repeats_collectives;
}
