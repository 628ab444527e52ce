// A rule set at work on one module: the fields that count, and their digests.
#pragma once

#include "graph/field.h"
#include "graph/graph.h"
#include "rules/rule_set.h"

typedef struct RuleRun RuleRun;

// What attributes have come to, by their ids. It holds nothing of a module, so modules that share their ids
// can share it in turn.
typedef struct RuleMemory RuleMemory;

RuleMemory *rule_memory_new();
// Attribute ids are about to be used again.
void rule_memory_forget(RuleMemory *memory);
void rule_memory_free(RuleMemory *memory);

// Without a memory, the run has one of its own.
RuleRun *rule_run_new(RuleSet *rules, const Module *module, RuleMemory *memory);
void rule_run_free(RuleRun *run);

// What counts of an instruction, as a group: `name`, `shape` and each attribute. The opcode and the edges are
// not in it. An attribute that names computations is there with empty text.
Field rule_run_instruction_fields(RuleRun *run, Arena *arena, const Computation *computation,
                                  const Instruction *instruction);
// Likewise `name` and each attribute of a computation, and of the header.
Field rule_run_computation_fields(RuleRun *run, Arena *arena, const Computation *computation);
Field rule_run_header_fields(RuleRun *run, Arena *arena, const Attribute *left_out);
// True when the computation is sure to have no fields.
bool rule_run_ignores_computation(const RuleRun *run, const Computation *computation);

// One place where an instruction holds a renumbered value.
typedef struct {
  uint32_t instruction;
  uint32_t id; // as in Field.id
} IdUse;

typedef VECTOR(IdUse) IdUseVector;

// For each instruction, a digest of its opcode and of the fields above; and its ids, ordered by field.
// Call it once for each computation, in the module's order: it also counts what masks hide.
// Gives whether they are plain: like instructions have these digests anywhere, and need no such call.
bool rule_run_digest(RuleRun *run, const Computation *computation, Digest *own, IdUseVector *uses);

// Adds the ids in a tree, in order.
void field_collect_ids(const Field *field, IndexVector *ids);
// The bound of Field.id so far.
uint32_t rule_run_id_count(const RuleRun *run);
// How often a binding with `unseen` took effect.
uint64_t rule_run_unseen_count(const RuleRun *run, uint32_t binding);
// What rewrites had to say, each once.
Spans rule_run_notes(const RuleRun *run);
