// Layouts: their details, their sizes, and which operations must keep them.
#pragma once

#include "verify/check.h"

constexpr int DEFAULT_MEMORY = 0;
constexpr int FAST_MEMORY = 1;
constexpr int HOST_MEMORY = 5;

static inline int64_t memory_space(const Shape *shape) {
  return shape_layout_detail(shape, 'S');
}

// Of two arrays with one rank.
bool layouts_match(const Shape *a, const Shape *b, unsigned ignored);
// Fails when what follows the layout's `:` is malformed.
void layout_check_details(Check *check, const Shape *array);
// Fails unless two shapes take the same memory, with or without the padding of their tiles.
void require_same_bytes(Check *check, const char *what, const Shape *expected, const Shape *found);
// Fails when the focus has an operand of its own rank in another layout.
void require_layout_kept(Check *check);
