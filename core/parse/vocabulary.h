// What the parser remembers of the text that it has read, so that it reads each distinct piece once.
#pragma once

#include "base/simd.h"
#include "graph/graph.h"

typedef enum {
  VALUE_PLAIN,
  VALUE_WORD, // one of a fixed set, so never a computation's name
  VALUE_BLOB,
  VALUE_CALLEES,
  VALUE_CONTROLS,
  VALUE_LITERAL,
  VALUE_DEVICE_GROUPS,
} ValueForm;

constexpr int KEY_BITS = 64;

typedef struct {
  Attribute call;   // in a pattern, stands for any with this key that names computations
  Span name, field; // as written, and as rules know it
  uint32_t id;
  uint32_t calling_id; // the id that all its attributes share, when they name computations
  ValueForm form;
  bool skipped;
  // To find a repeat:
  size_t last_list; // the attribute list that the grammar last saw it in
  uint64_t bit;     // for the shortcuts; late keys share one
} Key;

// After any other key that names computations, a brace opens a body.
static inline bool key_takes_list(const Key *key) {
  return span_ends_with(key->name, "computations");
}

typedef struct {
  uint16_t id;
  uint16_t wrapped; // of async shorthand such as `fusion-start`; else NOT_WRAPPED
} SpelledOpcode;

constexpr int NOT_WRAPPED = UINT16_MAX;

static inline bool is_generic_async(uint16_t opcode_id) {
  return opcode_id == OP_ASYNC_START || opcode_id == OP_ASYNC_UPDATE || opcode_id == OP_ASYNC_DONE;
}

// An instruction's shape and opcode.
typedef struct {
  const Shape *shape;
  const Key *content; // of a constant or a parameter
  uint32_t size;
  uint16_t opcode_id;
  char text[];
} Head;

// An attribute that means the same wherever it stands.
typedef struct {
  Attribute attribute;
  uint64_t key_bit;
  size_t size;
  char text[];
} Clause;

// The start of the group that was last skipped, such as `, metadata={`.
typedef struct {
  char text[SIMD_STRIDE];
  size_t size;
  uint32_t bytes; // a bit for each
  uint64_t key_bit;
} SkippedGroup;

// An instruction of a pattern.
typedef struct {
  const Head *head;
  uint32_t operand_count;
  uint8_t attribute_count;
  bool calls;
} PatternLine;

// A computation without its names and callees, which a later one may repeat (see patterns.c).
typedef struct {
  uint32_t line_count, link_count, attribute_count;
  uint32_t root;       // NO_INDEX unless it is marked
  const Shape *result; // from the signature
  const PatternLine *lines;
  const uint32_t *links;
  const Attribute *const *attributes; // each starts a Clause, or a Key if it calls
} Pattern;

typedef struct {
  VECTOR(Pattern) all;
  Arena arena;
  IndexVector by_computation; // of this module so far, and then of the one before
  DigestMap by_result;        // the latest
  bool stale;                 // what their attributes mean is no longer known
} Patterns;
