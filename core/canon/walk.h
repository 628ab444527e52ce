// Numbering a computation's instructions in a way that depends on neither their names nor their line order,
// and hashing them in that order.
#pragma once

#include "canon/canon.h"
#include "canon/hasher.h"

// Until an instruction has a number, it has this plus its first operand, or plus its own index.
constexpr int UNNUMBERED = 1 << 30;

// What a walk hashes of an instruction, beside its edges.
typedef struct {
  Hasher *hasher;
  const Digest *own;
  // Called for an instruction that calls, or for which `has_more` is not 0.
  void (*hash_more)(void *context, uint32_t instruction);
  const uint32_t *has_more;
  void *context;
} WalkContent;

typedef struct {
  const Computation *computation;
  WalkContent content;
  IndexVector number; // by index
  IndexVector order;  // by number
  uint32_t count;     // numbered so far
  bool met_controls;  // one of those has control predecessors
} Walk;

void walk_start(Walk *walk, const Computation *computation, WalkContent content);
// Numbers what `start` reaches through operands and has no number yet, depth first, operands before users.
// It is hashed in postfix notation, where an operand that has a number already stands as that number.
void walk_from(Walk *walk, uint32_t start);
void walk_free(Walk *walk);

// What the walk of the rest needs to know of an instruction that has no number yet.
typedef struct {
  // Its own fields, its callees, and those of its ids that have numbers. Replaces `open_ids` with its other
  // ids.
  uint64_t (*describe)(void *context, uint32_t instruction, IndexVector *open_ids);
  void *context;
} Describer;

// Numbers what the root does not reach, in an order taken from content.
void walk_rest(Walk *walk, Describer describer, Arena *scratch);
