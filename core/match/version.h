// One of the two modules that are being matched, with what the matcher works out about it.
#pragma once

#include "canon/dump.h"
#include "graph/source.h"

// How much a change to an instruction is likely to matter.
typedef enum {
  WEIGHT_PLUMBING, // only passes values around
  WEIGHT_LAYOUT,   // passes them on in another form
  WEIGHT_ARITHMETIC,
  WEIGHT_HEAVY,
  WEIGHT_COLLECTIVE,
} Weight;

typedef struct {
  Weight weight;    // of its weightiest instruction
  Opcode principal; // of the instruction that says most of it, also inside its fusions; or OP_UNKNOWN
  uint64_t opcodes, digests; // one bit for each opcode and own digest in it, to estimate likeness
} Sketch;

// Keys of an instruction's metadata. Zero where it has none.
typedef struct {
  uint32_t op_name, line;
  uint16_t caller; // the line that called that one
  bool is_users, known;
} Hint;

typedef struct {
  const uint32_t *items;
  uint32_t count;
} Indices;

// Ways into a computation, worked out on demand.
typedef struct {
  Users users;
  uint32_t *parameters; // by number; as long as the computation
} Access;

typedef struct {
  const Module *module;
  const Canon *canon;
  SourceTables tables;
  Sketch *sketches; // by computation
  Access *access;   // likewise
  Hint *hints;      // by attribute id, filled on demand
  DigestMap copies; // from a graph digest to the number of computations that have it
  bool has_opcode[OP_UNKNOWN + 1], has_type[TYPE_UNKNOWN + 1];
  IndexVector callees;
  Arena arena, scratch;
} Version;

void version_start(Version *version, const Dump *dump);
// Once both versions have started.
void version_find_principals(Version *version, const Version *other);
void version_free(Version *version);

static inline const ComputationSummary *version_summary(const Version *version, uint32_t computation) {
  return &version->canon->summaries.items[computation];
}

uint32_t version_copies(const Version *version, Digest graph);
// The result is valid until the next call.
const IndexVector *version_callees(Version *version, const Computation *computation,
                                   const Instruction *instruction);
Weight version_weight(Version *version, const Computation *computation, const Instruction *instruction);
// Its opcode; for a fusion, call or async start its callee's principal.
Opcode version_principal(Version *version, const Computation *computation, const Instruction *instruction);
Hint version_hint(Version *version, const Computation *computation, const Instruction *instruction);

// Opcodes that only pass values on don't count.
bool version_lacks_opcode(const Version *version, Opcode opcode);

static inline bool version_lacks_type(const Version *version, ElementType type) {
  return type != TYPE_UNKNOWN && !version->has_type[type];
}

// Whether the module has no instruction with this one's opcode, or none with its element type.
bool version_lacks(const Version *version, const Instruction *instruction);
Indices version_users(Version *version, const Computation *computation, uint32_t index);
// The instruction's index; NO_INDEX when there is no such parameter.
uint32_t version_parameter(Version *version, const Computation *computation, uint32_t number);
// NO_INDEX unless the instruction is a parameter.
uint32_t parameter_number(const Computation *computation, const Instruction *instruction);

static inline uint32_t *no_indices(Arena *arena, uint32_t count) {
  return memset(ARENA_NEW(arena, uint32_t, count), 0xff, count * sizeof(uint32_t));
}

static inline bool passes_operands_as_parameters(Opcode opcode) {
  return opcode == OP_FUSION || opcode == OP_CALL || opcode == OP_ASYNC_START;
}

// Keys only steer the pairing, and the full digests then say what differs, so 64 cheap bits are enough.
static inline uint64_t key_with(uint64_t key, uint64_t more) {
  return XXH3_64bits_withSeed(&more, sizeof more, key);
}

static inline uint64_t key_of_text(Span text) {
  return digest_span(text).low;
}
