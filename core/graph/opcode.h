// What every stage knows of an opcode.
#pragma once

#include "base/span.h"

typedef enum {
#define OPCODE(constant, name, operands, traits) constant,
#include "graph/opcodes.def"
#undef OPCODE
  OP_UNKNOWN, // newer than this binary; instruction_opcode_name() has its name
} Opcode;

constexpr int ANY_OPERANDS = -1;

enum {
  TRAIT_ELEMENTWISE = 1,
  TRAIT_TRANSCENDENTAL = 2,
  TRAIT_COLLECTIVE = 4, // the sync form and the start, but not the done
  TRAIT_ASYNC_START = 8,
  TRAIT_ASYNC_DONE = 16,
};

typedef struct {
  Span name;
  int operand_count;
  unsigned traits;
} OpcodeInfo;

extern const OpcodeInfo opcode_table[OP_UNKNOWN + 1];

Opcode opcode_named(Span name);

static inline bool opcode_has(Opcode opcode, unsigned trait) {
  return (opcode_table[opcode].traits & trait) != 0;
}
