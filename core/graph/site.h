// An instruction with the computation that holds it. The module need not be valid.
#pragma once

#include "graph/graph.h"

// `instruction` is null for none.
typedef struct {
  const Computation *computation;
  const Instruction *instruction;
} Site;

static inline Opcode site_opcode(Site site) {
  return instruction_opcode(site.instruction);
}

static inline const char *site_name(Site site) {
  return instruction_name(site.computation, site.instruction);
}

static inline Site site_at(const Computation *computation, uint32_t index) {
  return (Site){computation, &computation->instructions[index]};
}

static inline Site site_root(const Computation *computation) {
  return computation && computation->instruction_count ? site_at(computation, computation->root) : (Site){};
}

// For a position below the count of operands.
static inline Site site_known_operand(Site site, uint32_t position) {
  return (Site){site.computation, instruction_operand(site.computation, site.instruction, position)};
}

// None when there is no such operand.
static inline Site site_operand(Site site, int64_t position) {
  bool exists = position >= 0 && position < site.instruction->operand_count;
  return exists ? site_known_operand(site, (uint32_t)position) : (Site){};
}

// An omitted shape when there is no such operand.
const Shape *site_operand_shape(Site site, uint32_t position);

// The value as written; empty when there is none.
static inline Span site_attribute(Site site, const char *key) {
  const Attribute *attribute = instruction_attribute(site.computation, site.instruction, key);
  return attribute ? attribute->value : SPAN("");
}

// -1 when the attribute is absent or no integer.
int64_t site_integer(Site site, const char *key);

static inline const Computation *site_callee(const Module *module, Site site, const char *key) {
  return instruction_callee(module, site.computation, site.instruction, key);
}
