// Which instruction of one module stands for which of another, throughout. The matcher looks only where
// hashes differ; the tools for rules also look at what the rules made equal.
#pragma once

#include "match/match.h"

// An instruction of each side, or, where the instructions are NO_INDEX, the computations themselves.
typedef struct {
  Couple computations, instructions;
} Partners;

// It holds only indices, so it serves under any rules.
typedef struct {
  VECTOR(Partners) partners;
} Alignment;

// Adds to a zeroed alignment, and uses a zeroed match as its work space. It may call fail().
void alignment_find(Alignment *alignment, Match *match, const Dump *a, const Dump *b);
