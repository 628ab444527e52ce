// The fields in which the partners of an alignment differ.
#pragma once

#include "match/field_diff.h"
#include "noise/alignment.h"

// One module under some rules, which need not be those that it was read with.
typedef struct {
  const Dump *dump;
  RuleRun *run;
  const Digest **own; // by computation, then by instruction: as in ComputationForm
} Reading;

// It starts zeroed but for the alignment and the dumps, and serves one visit or count, which may call fail().
typedef struct {
  const Alignment *alignment;
  Reading readings[SIDES];
  const Partners *partners; // those that are being visited; null for the header
  DigestMap counts;         // by the own digests of two instructions
  IdUseVector id_uses;
  Arena arena, scratch;
} Differences;

void differences_visit(Differences *differences, RuleSet *rules, FieldVisitor *visit, void *context);
// How many would be visited. Instructions that differ alike are compared once.
size_t differences_count(Differences *differences, RuleSet *rules);
void differences_free(Differences *differences);

// How many partners have different names, when no rule touches those.
size_t differences_in_names(Differences *differences);

// Where the visit is. The instruction is null at a computation or the header.
const Instruction *differences_instruction(const Differences *differences, int side);
AttributeList differences_attributes(const Differences *differences, int side);
