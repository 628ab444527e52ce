// How large shapes are. Amounts are doubles that stop at COST_LIMIT, so no product of two overflows.
#pragma once

#include "base/digest_map.h"
#include "graph/shape.h"

constexpr double COST_LIMIT = 1e100;

static inline double larger(double a, double b) {
  return a > b ? a : b;
}

static inline double smaller(double a, double b) {
  return a < b ? a : b;
}

static inline double limited(double amount) {
  return smaller(amount, COST_LIMIT);
}

// A tuple has the sums of its arrays.
typedef struct {
  double elements, bytes;
  double stored; // in device memory: tiles pad, and the host's memory space takes none
  bool unknown;  // the shape is omitted, or a dimension is unbounded and taken as 1
} Size;

constexpr int RECENT_SIZES = 256;

// Measures each of a module's shapes once. It starts zeroed.
typedef struct {
  struct {
    const Shape *shape;
    Size size;
  } recent[RECENT_SIZES];
  DigestMap positions;
  VECTOR(Size) all;
} Sizes;

Size sizes_look_up(Sizes *sizes, const Shape *shape);
void sizes_free(Sizes *sizes);

static inline Size size_of(Sizes *sizes, const Shape *shape) {
  size_t slot = shape->digest.low % RECENT_SIZES;
  if (sizes->recent[slot].shape != shape) {
    Size size = sizes_look_up(sizes, shape);
    sizes->recent[slot].shape = shape;
    sizes->recent[slot].size = size;
  }
  return sizes->recent[slot].size;
}

// 1 where the dimension is unbounded, or the shape has no such dimension.
double dimension_size(const Shape *shape, int64_t dimension);

// The array itself, or the first one in a tuple.
const Shape *first_array(const Shape *shape);
