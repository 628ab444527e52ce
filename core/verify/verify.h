// Checks a parsed module against the rules of XLA's parser and verifier, and collects every error.
#pragma once

#include "graph/graph.h"

typedef struct {
  bool layout_sensitive;
  bool allow_mixed_precision;
  int64_t replicas, partitions; // below 2: as the header says, and else unknown
} VerifyOptions;

typedef struct {
  const Computation *computation; // null for the header
  const Instruction *instruction; // null for the header or a whole computation
  uint32_t line, column;
  uint32_t order; // in which it was found
  Span message;
} VerifyError;

// Something newer than this binary.
typedef struct {
  const char *kind; // "opcode", "attribute" or "element type"
  Span name;
  uint32_t line; // of its first use
} Novelty;

typedef struct {
  VECTOR(VerifyError) errors; // in line order
  VECTOR(Novelty) novelties;
  size_t unverified; // instructions that were not checked in full
  Arena arena;
} Verification;

// Fills a zeroed verification, which points into the module.
void verify_module(const Module *module, VerifyOptions options, Verification *verification);
void verification_free(Verification *verification);
