// What an instruction does, whichever way XLA spells it. None of this assumes that the module is valid.
#pragma once

#include "graph/site.h"

// The computation that a fusion, call or async-start stands for; else null.
const Computation *operation_body(const Module *module, Site site);

// all-gather for all-gather-start, and so on; any other opcode is itself.
static inline Opcode operation_kind(Opcode opcode) {
  switch (opcode) {
  case OP_ALL_GATHER_START: return OP_ALL_GATHER;
  case OP_ALL_REDUCE_START: return OP_ALL_REDUCE;
  case OP_COLLECTIVE_PERMUTE_START: return OP_COLLECTIVE_PERMUTE;
  case OP_COPY_START: return OP_COPY;
  default: return opcode;
  }
}

// The shape of the finished result, without the operands and context that a start carries along.
static inline const Shape *operation_result(const Instruction *instruction) {
  const Shape *shape = instruction->shape;
  if (shape->element_count < 2)
    return shape;
  switch (instruction_opcode(instruction)) {
  case OP_ALL_GATHER_START:
  case OP_COLLECTIVE_PERMUTE_START:
  case OP_ASYNC_START:
  case OP_ASYNC_UPDATE: return shape->elements[1];
  case OP_COPY_START: return shape->elements[0];
  default: return shape;
  }
}

// A custom call's target, without its quotes.
Span operation_target(Site site);

// A custom call that only tells the compiler something about its operands, and runs no code.
bool target_is_annotation(Span target);

// A custom call that XLA has put in place of a dot or a convolution.
bool target_is_matmul(Span target);

// Before optimisation, jax writes an async collective as two custom calls, such as all-gather-start and
// all-gather-done. Gives the collective that such a call starts or ends, or else OP_UNKNOWN.
Opcode collective_started_by_call(Site site);
Opcode collective_ended_by_call(Site site);

// In either spelling.
static inline bool operation_starts_async(Site site) {
  return opcode_has(site_opcode(site), TRAIT_ASYNC_START) || collective_started_by_call(site) != OP_UNKNOWN;
}

static inline bool operation_ends_async(Site site) {
  return opcode_has(site_opcode(site), TRAIT_ASYNC_DONE) || collective_ended_by_call(site) != OP_UNKNOWN;
}

// Hands on its first operand and touches no data.
bool operation_forwards(Site site);
