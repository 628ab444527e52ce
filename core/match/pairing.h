// Two computations, and which instruction of one stands for which of the other.
#pragma once

#include "match/buckets.h"
#include "match/version.h"

// One side of a pairing. Its arrays have one item for each instruction.
typedef struct {
  Version *version;
  const Computation *computation;
  uint32_t count;
  const Digest *own;
  uint64_t *label;   // a key of the own digest and the callees
  uint32_t *partner; // NO_INDEX where there is none
  uint32_t *edit;    // the edit that it is part of; likewise
} Half;

typedef struct Pairing {
  Half side[SIDES];
  struct Pairing *caller; // the first that led here; null for the entry and for what nothing calls
  Couple call;            // the instructions there
  Couple outermost_call;  // the same of the chain's first callee, so usually instructions of the entries
  bool renumbered;        // equal parameter numbers say nothing about who is whose partner
  uint32_t lead;          // the edit here or in a callee that best accounts for the others; NO_INDEX for none
} Pairing;

// NO_INDEX for a side that lacks the computation. The pairing lives in the arena.
Pairing *pairing_new(Arena *arena, Version *versions, Couple computations);

static inline const Instruction *half_at(const Half *half, uint32_t index) {
  return &half->computation->instructions[index];
}

static inline Opcode half_opcode(const Half *half, uint32_t index) {
  return instruction_opcode(half_at(half, index));
}

static inline Indices half_operands(const Half *half, uint32_t index) {
  const Instruction *instruction = half_at(half, index);
  return (Indices){instruction_operands(half->computation, instruction), instruction->operand_count};
}

static inline Indices half_controls(const Half *half, uint32_t index) {
  const Instruction *instruction = half_at(half, index);
  return (Indices){instruction_controls(half->computation, instruction), instruction->control_count};
}

static inline bool half_is_free(const Half *half, uint32_t index) {
  return half->partner[index] == NO_INDEX;
}

static inline Hint half_hint(const Half *half, uint32_t index) {
  return version_hint(half->version, half->computation, half_at(half, index));
}

static inline Weight half_weight(const Half *half, uint32_t index) {
  return version_weight(half->version, half->computation, half_at(half, index));
}

static inline Opcode half_principal(const Half *half, uint32_t index) {
  return version_principal(half->version, half->computation, half_at(half, index));
}

// Whether the other module lacks the instruction's opcode or element type, or the main opcode inside it.
static inline bool half_is_novel(const Half *half, const Version *other, uint32_t index) {
  Opcode inside = half_principal(half, index);
  return version_lacks(other, half_at(half, index)) ||
         (inside != OP_UNKNOWN && version_lacks_opcode(other, inside));
}

static inline const IndexVector *half_callees(const Half *half, uint32_t index) {
  return version_callees(half->version, half->computation, half_at(half, index));
}

static inline const char *half_name(const Half *half, uint32_t index) {
  return instruction_name(half->computation, half_at(half, index));
}

static inline Span half_opcode_name(const Half *half, uint32_t index) {
  return instruction_opcode_name(half->version->module, half_at(half, index));
}

static inline Indices half_users(const Half *half, uint32_t index) {
  return version_users(half->version, half->computation, index);
}

static inline uint32_t half_parameter_number(const Half *half, uint32_t index) {
  return parameter_number(half->computation, half_at(half, index));
}

// The shape that a get-tuple-element takes from; null for any other instruction.
static inline const Shape *half_tuple(const Half *half, uint32_t index) {
  const Instruction *instruction = half_at(half, index);
  bool takes = instruction_opcode(instruction) == OP_GET_TUPLE_ELEMENT && instruction->operand_count;
  return takes ? instruction_operand(half->computation, instruction, 0)->shape : nullptr;
}

static inline uint32_t half_tuple_size(const Half *half, uint32_t index) {
  const Shape *tuple = half_tuple(half, index);
  return tuple ? tuple->element_count : 0;
}

static inline bool half_is_entry(const Half *half) {
  return half->computation->index == half->version->module->entry;
}

static inline bool half_is_entry_parameter(const Half *half, uint32_t index) {
  return half_opcode(half, index) == OP_PARAMETER && half_is_entry(half);
}

// A constant, an iota, or a broadcast of one.
static inline bool half_is_leaf(const Half *half, uint32_t index) {
  if (half_opcode(half, index) == OP_BROADCAST && half_operands(half, index).count)
    index = half_operands(half, index).items[0];
  return half_opcode(half, index) == OP_CONSTANT || half_opcode(half, index) == OP_IOTA;
}

// OP_UNKNOWN when nothing calls it.
static inline Opcode pairing_call_opcode(const Pairing *pairing) {
  return pairing->caller ? half_opcode(&pairing->caller->side[SIDE_B], pairing->call.at[SIDE_B]) : OP_UNKNOWN;
}

static inline void pairing_join(Pairing *pairing, uint32_t a, uint32_t b) {
  pairing->side[SIDE_A].partner[a] = b;
  pairing->side[SIDE_B].partner[b] = a;
}

// Joins those of the couples that are free on both sides.
void pairing_join_all(Pairing *pairing, const Couples *couples);
void pairing_clear(Pairing *pairing);

bool pairing_same_opcode(const Pairing *pairing, uint32_t a, uint32_t b);
// Whether each operand of `a` is the partner of b's in that place.
bool pairing_same_operands(const Pairing *pairing, uint32_t a, uint32_t b);
// Of an instruction of side a: 0 when it is just like its partner, and more the more kinds of thing differ.
uint32_t pairing_cost(const Pairing *pairing, uint32_t a);

// The ways to pair. The first two are exact: for equal graphs, and for the lines that both sides have.
void pair_by_number(Pairing *pairing);
void pair_by_line(Pairing *pairing);
// For any two computations, in about linear time. It runs the three steps below.
void pair_instructions(Pairing *pairing, Buckets *buckets);
void pair_anchors(Pairing *pairing, Buckets *buckets);
void pair_similar(Pairing *pairing, Buckets *buckets);
void pair_repair(Pairing *pairing);

// Replaces `callees` with those of two instructions, place by place. Unlike half_callees(), they outlast the
// making of a pairing. False when one has more than the other.
bool pairing_callees(const Pairing *pairing, Couple call, Couples *callees);
