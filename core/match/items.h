// Narrows a difference between two long values, such as literals or tuple shapes, to the items that differ.
#pragma once

#include "match/buckets.h"
#include "match/field_diff.h"

constexpr int MOST_ITEMS = 8;

typedef struct {
  size_t place;     // from 0
  Span text[SIDES]; // its data is null on a side that has nothing there
} ItemDifference;

// Lists of different lengths have one difference: all that lies between their common start and end.
typedef struct {
  ItemDifference listed[MOST_ITEMS];
  size_t listed_count;
  size_t differing; // the listed ones included
  size_t total[SIDES];
} ItemDifferences;

// Whether each difference is one item, at the same place on both sides.
static inline bool items_in_step(const ItemDifferences *items) {
  return items->total[SIDE_A] == items->total[SIDE_B];
}

// False when the values are no lists, or are short enough to read whole. Either field may be null.
bool item_differences(const FieldPath *path, const Field *a, const Field *b, ItemDifferences *found);
