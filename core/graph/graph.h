// A parsed module. It owns all its text and holds no pointer into the input.
//
// Callees come before their callers, and operands and control predecessors before their users. Shorthand is
// gone: `%t#0` is a get-tuple-element, `fusion-start` is an async-start with a computation of its own, and
// nested operands and inline computations stand on their own.
#pragma once

#include "base/arena.h"
#include "base/digest_map.h"
#include "graph/opcode.h"
#include "graph/shape.h"

// One `key=value`. The contents of `constant(...)` and `parameter(...)` are the attributes `literal` and
// `parameter_number`; each source table is an attribute of the module, whose value is its rows.
// Instructions that spell an attribute alike share one Attribute.
typedef struct {
  Span key;
  Span value;      // as written, with a NUL after its end; see field.h and value.h
  uint32_t id;     // dense, for tables of what was worked out from it; calls with one key may share one
  uint32_t key_id; // dense too
  uint32_t callee_count;
  bool calls;              // the value names computations
  bool elided;             // a literal that is printed as {...}
  const uint32_t *callees; // indices into the module's computations
} Attribute;

typedef struct {
  const Attribute *const *items;
  uint32_t count;
} AttributeList;

// Read the first four members directly, and the rest through the functions below.
typedef struct {
  const Shape *shape;
  uint32_t operand_count;
  uint32_t control_count; // control predecessors
  uint32_t line;
  uint16_t column;
  bool implied; // shorthand stood for it, so its name is ours
  uint8_t attribute_count;
  bool calls; // an attribute names computations
  uint16_t opcode_id;
  uint32_t name_offset, first_link, first_attribute;
} Instruction;

typedef struct {
  Span name;
  uint32_t index; // in the module
  uint32_t line;
  uint32_t instruction_count;
  uint32_t root;
  const Instruction *instructions; // in line order
  bool marked_entry;
  bool implied;               // shorthand stood for it, so its name is ours
  bool cut;                   // a partial read ended inside it, so its root is only its last instruction
  AttributeList attributes;   // execution_thread
  const Shape *stated_result; // in its signature; null without one
  // A streamed computation may be a new pattern, numbered from 0, or repeat one: it then has the same
  // instructions in the same order, but for their names and which computations they call.
  uint32_t pattern; // NO_INDEX for neither
  bool repeats;
  const char *names;
  const uint32_t *links;
  const Attribute *const *attribute_pool;
} Computation;

typedef struct {
  Arena arena;
  const char *path; // as errors give it
  Span name;
  AttributeList attributes;
  uint32_t header_line, last_line;
  bool scheduled;
  bool compact;   // some get-tuple-element is written as `%t#0`
  bool has_entry; // one is marked ENTRY
  uint32_t entry; // that one, or else the last
  VECTOR(Computation) computations;
  VECTOR(Span) unknown_opcodes;
  size_t computation_count, instruction_count; // also when the graph is streamed
  size_t elided_count;                         // constants that are printed as {...}
  uint32_t attribute_count;                    // the bound of Attribute.id
  VECTOR(void *) large_blocks;                 // owned, beside the arena
} Module;

void module_free(Module *module);

static inline const Computation *module_computation(const Module *module, uint32_t index) {
  return &module->computations.items[index];
}

static inline Opcode instruction_opcode(const Instruction *instruction) {
  return instruction->opcode_id < OP_UNKNOWN ? (Opcode)instruction->opcode_id : OP_UNKNOWN;
}

// Has a NUL after its end.
static inline Span instruction_opcode_name(const Module *module, const Instruction *instruction) {
  uint32_t id = instruction->opcode_id;
  return id < OP_UNKNOWN ? opcode_table[id].name : module->unknown_opcodes.items[id - OP_UNKNOWN];
}

static inline const char *instruction_name(const Computation *computation, const Instruction *instruction) {
  return computation->names + instruction->name_offset;
}

static inline uint32_t instruction_index(const Computation *computation, const Instruction *instruction) {
  return (uint32_t)(instruction - computation->instructions);
}

// Indices into the computation's instructions.
static inline const uint32_t *instruction_operands(const Computation *computation,
                                                   const Instruction *instruction) {
  return computation->links + instruction->first_link;
}

static inline const uint32_t *instruction_controls(const Computation *computation,
                                                   const Instruction *instruction) {
  return instruction_operands(computation, instruction) + instruction->operand_count;
}

static inline const Instruction *instruction_operand(const Computation *computation,
                                                     const Instruction *instruction, uint32_t position) {
  return &computation->instructions[instruction_operands(computation, instruction)[position]];
}

// In the order written.
static inline AttributeList instruction_attributes(const Computation *computation,
                                                   const Instruction *instruction) {
  return (AttributeList){computation->attribute_pool + instruction->first_attribute,
                         instruction->attribute_count};
}

// Null when there is none.
const Attribute *attribute_named(AttributeList attributes, Span key);

static inline const Attribute *instruction_attribute(const Computation *computation,
                                                     const Instruction *instruction, const char *key) {
  return attribute_named(instruction_attributes(computation, instruction), span_of(key));
}

// The first computation that the attribute names; null when there is none.
const Computation *instruction_callee(const Module *module, const Computation *computation,
                                      const Instruction *instruction, const char *key);

// Who uses each instruction, once for each operand slot: users[first[i]] up to users[first[i + 1]], in line
// order.
typedef struct {
  const uint32_t *first, *users;
} Users;

Users computation_users(const Computation *computation, Arena *arena);

// Writes the instruction as HLO text, without metadata. Values longer than `value_limit` are cut with `...`.
void instruction_print(Text *out, const Module *module, const Computation *computation,
                       const Instruction *instruction, size_t value_limit);
