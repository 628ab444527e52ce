// Aliasing between a result and an operand or a parameter, and donated parameters.
#pragma once

#include "verify/attributes.h"

typedef struct {
  Integers output;
  int64_t input_number;
  Integers input;
  bool must;
} Alias;

typedef struct {
  const Alias *items;
  uint32_t count;
} Aliases;

// All three give Aliases; donors have no output.
Reader read_operand_aliases, read_header_aliases, read_donors;

Aliases aliases_of(const Check *check, const char *key);

// What the alias names in a tuple of inputs, and in the result. They fail when that is not there.
const Shape *aliased_input(Check *check, const char *key, Alias alias, const Shape *inputs);
const Shape *aliased_output(Check *check, const char *key, Alias alias, const Shape *result);
// Fails unless both ends of an `output_to_operand_aliasing` are there and match.
void require_alias(Check *check, Alias alias, const Shape *inputs, const Shape *result, unsigned ignored);

// Keys of a place in a result or in an input, for a tally. Extend one with digest_with().
static inline Digest output_root() {
  return (Digest){0, 1};
}

static inline Digest input_root(int64_t number) {
  return digest_with((Digest){0, 2}, (uint64_t)number);
}

Digest place_key(Digest root, Integers index);
// `{1,0}`
const char *index_text(Check *check, Integers index);
