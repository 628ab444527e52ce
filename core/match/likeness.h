// How likely it is that two instructions without partners are one, given the partners so far.
#pragma once

#include "match/pairing.h"

constexpr int LIKENESS_LIMIT = 192;

// 0 for "not at all", and below LIKENESS_LIMIT. It looks at a bounded number of neighbours.
int likeness(Pairing *pairing, uint32_t a, uint32_t b);

// Whether the instruction has no partner and only passes its one operand on. Neighbours are sought through
// it.
bool is_see_through(const Half *half, uint32_t index);
