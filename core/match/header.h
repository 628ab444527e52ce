// The two headers as the report compares them. The hash leaves out a layout that the entry implies, but a
// reader needs it to see what the other side's layout departs from.
#pragma once

#include "match/match.h"

// One side's fields, in the match's scratch arena.
Field header_fields(Match *match, int side);

// Whether two values of entry_computation_layout differ in more arrays than the entries themselves do.
bool header_layouts_outrun_entries(Match *match, const FieldPath *path, const Field *a, const Field *b);

static inline bool header_is_layout(const FieldPath *path) {
  return !path->parent && span_is(path->key, "entry_computation_layout");
}
