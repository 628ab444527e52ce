// What the parts of the cost model share. Computations are measured in order, so callees are done first.
#pragma once

#include "cost/cost.h"
#include "cost/sizes.h"
#include "cost/uses.h"

// What a fusion does with one operand.
typedef struct {
  double bytes_read;
  bool may_overwrite; // a result may take its place
} FusedOperand;

// All that a caller needs to know of a computation.
typedef struct {
  // Its Work. Thousands of small computations have no collectives, and leave those amounts out.
  const double *amounts;
  uint32_t amount_count;
  // As the body of a fusion:
  const FusedOperand *operands;
  uint32_t operand_count;
  double fused_bytes;
  // The most memory that it needs beyond its arguments, if it must keep those, and if it may reuse them.
  double growth_keeping, growth_reusing;
} Summary;

typedef struct {
  const Module *module;
  const ComputationUse *uses;
  double assumed_trips;
  Opcode collective_kinds[COLLECTIVE_KINDS];
  Summary *summaries;
  Sizes sizes;
  Arena arena;   // lasts for the module
  Arena scratch; // lasts for one computation
  Cost cost;
} Meter;

static inline double bytes_of(Meter *meter, const Shape *shape) {
  return size_of(&meter->sizes, shape).bytes;
}

static inline double elements_of(Meter *meter, const Shape *shape) {
  return size_of(&meter->sizes, shape).elements;
}

// An empty summary for null.
static inline const Summary *summary_of(const Meter *meter, const Computation *computation) {
  static const double none[WORK_COLLECTIVE_RUNS];
  static const Summary empty = {.amounts = none};
  return computation ? &meter->summaries[computation->index] : &empty;
}

static inline const Summary *callee_summary(const Meter *meter, Site site, const char *key) {
  return summary_of(meter, site_callee(meter->module, site, key));
}

static inline double operand_bytes(Meter *meter, Site site, uint32_t first) {
  double bytes = 0;
  for (uint32_t i = first; i < site.instruction->operand_count; i++)
    bytes += bytes_of(meter, instruction_operand(site.computation, site.instruction, i)->shape);
  return bytes;
}

static inline void note_gap(Gap *gap, Site site) {
  if (gap->count++ == 0)
    gap->first = site;
}

// Reads all of its operands and writes one new array. Most instructions do, so they take the shortest way.
static inline bool is_simple(Opcode opcode) {
  return opcode_has(opcode, TRAIT_ELEMENTWISE) || opcode == OP_BROADCAST || opcode == OP_RESHAPE;
}

// arithmetic.c: adds the FLOPs of an instruction that is not simple, control flow or a custom call.
void add_arithmetic(Meter *meter, Site site, Work *work);

// traffic.c: the bytes that such an instruction reads and writes.
double bytes_accessed(Meter *meter, Site site);
// Sets the parts of a summary that only the body of a fusion has.
void summarize_fusion(Meter *meter, const Computation *body);

// kernels.c: counts a custom call, and adds all of its work.
void add_custom_call(Meter *meter, Site site, Work *work);

// memory.c: sets the growth of every sequenced computation, and the module's memory.
void measure_memory(Meter *meter);
