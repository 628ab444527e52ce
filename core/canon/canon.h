// The canonical form of a module, and the digests that the verdict is taken from.
#pragma once

#include "graph/field.h"
#include "rules/apply.h"

// What a computation's callers need of it.
typedef struct {
  Digest graph;        // its fields, edges and callees, and which of its ids are equal
  Digest order;        // its own schedule; zero in a module that has none
  Digest callee_order; // the schedules of what it calls
  const uint32_t *ids; // its distinct ids and its callees', in canonical order of first use
  uint32_t id_count;
  bool called;
} ComputationSummary;

// How a computation's digest came about. Arrays have one item for each instruction.
typedef struct {
  const Digest *own;      // opcode, shape and fields after rules; no edges, callees or ids
  const uint32_t *number; // by index: the canonical number. Operands get theirs before their users
  const uint32_t *walk;   // by canonical number: the index
  const IdUse *id_uses;   // sorted by instruction, then by field
  uint32_t id_use_count;
} ComputationForm;

typedef struct {
  Digest graph; // equal for `same` and `schedule`
  Digest whole; // equal for `same`
} ModuleDigest;

// Working memory, which can serve one module after another.
typedef struct CanonScratch CanonScratch;

CanonScratch *canon_scratch_new();
// The attribute ids of streamed modules are about to be used again.
void canon_scratch_forget(CanonScratch *scratch);
void canon_scratch_free(CanonScratch *scratch);

typedef struct {
  const Module *module;
  RuleRun *run;
  VECTOR(ComputationSummary) summaries; // by computation index
  VECTOR(ComputationForm) forms;        // likewise, when the graph is kept
  bool keeps_forms;
  bool implied_layout;
  size_t passed_ids; // the sum over all calls of the callee's ids
  // Once it is finished:
  ModuleDigest digest;
  IndexVector roots;          // with the graph kept: the entry, then what nothing calls, in canonical order
  const uint32_t *id_numbers; // by id: its place in the whole module's order of first use
  Arena arena;
  CanonScratch *scratch;
} Canon;

// Add the computations in the module's order, then finish. A rule that goes wrong calls fail().
void canon_start(Canon *canon, const Module *module, RuleSet *rules, CanonScratch *scratch, bool keeps_forms);
void canon_add(Canon *canon, const Computation *computation);
void canon_finish(Canon *canon);
void canon_free(Canon *canon);

// Whether the instruction has a place in a schedule.
static inline bool takes_part_in_schedule(const Instruction *instruction) {
  return instruction_opcode(instruction) != OP_GET_TUPLE_ELEMENT;
}

// The computations that an instruction calls, ordered by attribute key, then by position. Replaces `callees`.
void canon_callees(const Computation *computation, const Instruction *instruction, IndexVector *callees);

// The header's fields after rules, as a group: `name` and each attribute. An entry_computation_layout that
// only repeats the entry's parameters and root is left out.
Field canon_header_fields(const Canon *canon, Arena *arena);
