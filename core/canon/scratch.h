// What the files behind canon.h share.
#pragma once

#include "canon/walk.h"

// Numbers for ids, in order of first use.
typedef struct {
  IndexVector number; // by id; NO_INDEX when it has none
  IndexVector ids;    // by number
} IdNumbers;

// What the last computation of a pattern came to.
typedef struct {
  ComputationSummary summary;
  Digest circumstances; // zero when there is none
  bool plain;           // as rule_run_digest() says
} KnownSummary;

struct CanonScratch {
  RuleMemory *rule_memory;    // of streamed modules
  VECTOR(KnownSummary) known; // by pattern
  Arena known_ids;
  Walk walk;
  VECTOR(Digest) own;
  IdUseVector id_uses;
  IndexVector id_use_ends; // by instruction: the place after its last use, or 0
  IdNumbers id_numbers;
  IndexVector ids;
  Hasher graph, order;
  Arena arena;
};

// NO_INDEX when the id has no number.
uint32_t id_number(const IdNumbers *numbers, uint32_t id);
// Hashes the ids by their numbers, which those that lack one get now.
void hasher_add_ids(Hasher *hasher, IdNumbers *numbers, const uint32_t *ids, size_t count);
void id_numbers_clear(IdNumbers *numbers);
// Hashes the fields of a computation or of the header, with their ids.
void hasher_add_fields(Hasher *hasher, CanonScratch *scratch, const Field *fields);

// Takes the instructions' own digests and ids from the scratch memory.
ComputationSummary summary_of(Canon *canon, const Computation *computation);
