// The entry_computation_layout that an entry's parameters and root imply.
#pragma once

#include "graph/graph.h"

// Whether the header has one, and it is just that.
bool entry_layout_is_implied(const Module *module, const Computation *entry, Arena *arena);

// As a header would spell it. Its data is null where a shape is omitted or the parameters' numbers have gaps.
Span entry_layout_implied(const Computation *entry, Arena *arena);
