// What one run of a module costs on one device. docs/cost.md defines each figure.
#pragma once

#include "cost/operation.h"

// The kinds of collective are the synchronous opcodes, in the order of their names.
enum {
  COLLECTIVE_KINDS = 0
#define OPCODE(constant, name, operands, traits)                                                             \
  +((traits) == TRAIT_COLLECTIVE) // NOLINT(bugprone-macro-parentheses)
#include "graph/opcodes.def"
#undef OPCODE
};
Opcode collective_kind(int position);

// What adds up as the program runs, so that loops multiply it.
enum { WORK_FLOPS, WORK_TRANSCENDENTALS, WORK_BYTES, WORK_COLLECTIVE_RUNS };
// Runs and bytes have one place for each kind of collective.
constexpr int WORK_COLLECTIVE_BYTES = WORK_COLLECTIVE_RUNS + COLLECTIVE_KINDS;
constexpr int WORK_KINDS = WORK_COLLECTIVE_BYTES + COLLECTIVE_KINDS;

typedef struct {
  double of[WORK_KINDS];
} Work;

typedef struct {
  double peak, arguments, outputs, donated, constants;
} MemoryCost;

// Instructions that the model can't price.
typedef struct {
  size_t count;
  Site first;
} Gap;

typedef struct {
  Work work;
  MemoryCost memory;
  // Instructions, as they are written.
  size_t collectives[COLLECTIVE_KINDS], fusions, kernels, copies, loops;
  Gap unknown_loops, unpriced, unsized;
} Cost;

// Takes any module that parses, in linear time. Every amount is finite and not negative.
// A loop whose trip count is not known is taken to run `assumed_trips` times.
Cost cost_measure(const Module *module, double assumed_trips);
