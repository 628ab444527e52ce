// An instruction in a few words, as the value of a field such as `operand.1`. Names need not correspond
// across the sides, so a name alone says little.
#pragma once

#include "match/pairing.h"

// Writes its name and what it is: `broadcast %b (from constant 2)`, or `%g (element 0 of %p)`.
void mention_write(Text *out, const Half *half, uint32_t index);

// For two instructions that are not partners and yet read alike: adds what sets this side's apart.
void mention_tell_apart(Text *out, Arena *arena, const Pairing *pairing, Couple couple, int side);
