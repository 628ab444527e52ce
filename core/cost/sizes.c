#include "cost/sizes.h"

#include <math.h>

#include "graph/characters.h"
#include "graph/value.h"

constexpr int HOST_MEMORY_SPACE = 5;
constexpr int LONGEST_TILE = 8;

double dimension_size(const Shape *shape, int64_t dimension) {
  bool exists = dimension >= 0 && dimension < shape->rank;
  return exists && shape->dimensions[dimension].size >= 0 ? (double)shape->dimensions[dimension].size : 1;
}

const Shape *first_array(const Shape *shape) {
  while (shape->element_count)
    shape = shape->elements[0];
  return shape;
}

// The first number in the name of a type is its width.
static double named_bits(Span name) {
  size_t digit = 0;
  while (digit < name.size && !is_digit(name.data[digit]))
    digit++;
  double bits = 0;
  for (; digit < name.size && is_digit(name.data[digit]); digit++)
    bits = limited(bits * 10 + (name.data[digit] - '0'));
  return bits;
}

static double element_bytes(const Shape *shape) {
  int64_t packed_bits = shape_layout_detail(shape, 'E');
  if (packed_bits > 0)
    return (double)packed_bits / 8;
  return ceil(
      (shape->type == TYPE_UNKNOWN ? named_bits(shape->type_name) : element_type_table[shape->type].bits) /
      8);
}

// The first tile rounds up the fastest-varying dimensions. Later ones only arrange what is inside it.
static double padded_elements(const Shape *shape) {
  int64_t tile[LONGEST_TILE];
  uint32_t length = 0;
  Span rest = shape->layout_details;
  if (rest.size && value_take(&rest, "T(")) {
    while (length < LONGEST_TILE && value_take_integer(&rest, &tile[length]) && tile[length] > 0) {
      length++;
      value_take(&rest, ",");
    }
    length = value_take(&rest, ")") ? length : 0;
  }
  double elements = 1;
  for (uint32_t i = 0; i < shape->rank || i < length; i++) {
    double size = i < shape->rank ? dimension_size(shape, shape->minor_to_major[i]) : 1;
    double step = i < length ? (double)tile[length - 1 - i] : 1;
    elements = limited(elements * ceil(size / step) * step);
  }
  return elements;
}

static Size measure_array(const Shape *shape) {
  Size size = {.elements = shape->type == TYPE_TOKEN ? 0 : 1};
  for (uint32_t i = 0; i < shape->rank; i++) {
    size.elements = limited(size.elements * dimension_size(shape, i));
    size.unknown |= shape->dimensions[i].size == UNBOUNDED_SIZE;
  }
  double width = element_bytes(shape);
  size.bytes = limited(ceil(size.elements * width));
  if (shape_layout_detail(shape, 'S') != HOST_MEMORY_SPACE)
    size.stored = limited(ceil(padded_elements(shape) * width));
  return size;
}

static Size measure_tuple(Sizes *sizes, const Shape *shape) {
  Size sum = {};
  for (uint32_t i = 0; i < shape->element_count; i++) {
    Size size = size_of(sizes, shape->elements[i]);
    sum = (Size){limited(sum.elements + size.elements), limited(sum.bytes + size.bytes),
                 limited(sum.stored + size.stored), sum.unknown || size.unknown};
  }
  return sum;
}

Size sizes_look_up(Sizes *sizes, const Shape *shape) {
  if (shape->kind == SHAPE_OMITTED)
    return (Size){.unknown = true};
  uint32_t position = digest_map_get(&sizes->positions, shape->digest);
  if (position != NO_INDEX)
    return sizes->all.items[position];
  Size size = shape->kind == SHAPE_ARRAY ? measure_array(shape) : measure_tuple(sizes, shape);
  *digest_map_slot(&sizes->positions, shape->digest) = (uint32_t)sizes->all.count;
  VECTOR_PUSH(sizes->all, size);
  return size;
}

void sizes_free(Sizes *sizes) {
  digest_map_free(&sizes->positions);
  VECTOR_FREE(sizes->all);
}
