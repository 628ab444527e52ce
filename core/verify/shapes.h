// Comparing, building and describing shapes, for rules.
#pragma once

#include "verify/check.h"

// What a comparison leaves aside.
enum {
  IGNORE_ORDER = 1 << 0, // minor-to-major
  IGNORE_TILES = 1 << 1,
  IGNORE_TAIL_PADDING = 1 << 2,
  IGNORE_ELEMENT_SIZE = 1 << 3,
  IGNORE_MEMORY_SPACE = 1 << 4,
  IGNORE_SPLITS = 1 << 5,
  IGNORE_OTHER_DETAILS = 1 << 6,
  IGNORE_DYNAMIC = 1 << 7,
  IGNORE_PRECISION = 1 << 8, // all real floating-point types are alike
  IGNORE_BUFFER = 1 << 9,    // b(x) is like x

  IGNORE_LAYOUT = IGNORE_DYNAMIC - 1,
  IGNORE_DETAILS = IGNORE_LAYOUT & ~IGNORE_ORDER,
  COMPATIBLE = IGNORE_LAYOUT | IGNORE_DYNAMIC,
};

// Sets of type families.
enum {
  PREDICATES = 1 << FAMILY_PRED,
  SIGNED_INTEGERS = 1 << FAMILY_SIGNED,
  UNSIGNED_INTEGERS = 1 << FAMILY_UNSIGNED,
  FLOATS = 1 << FAMILY_FLOAT,
  COMPLEX_NUMBERS = 1 << FAMILY_COMPLEX,
  INTEGERS = SIGNED_INTEGERS | UNSIGNED_INTEGERS,
  INEXACT = FLOATS | COMPLEX_NUMBERS,
  NUMBERS = INTEGERS | INEXACT,
  ANY_TYPE = NUMBERS | PREDICATES,
};

static inline bool holds(const Shape *shape, unsigned families) {
  return shape->kind == SHAPE_ARRAY && (families >> element_type_table[shape->type].family & 1);
}

static inline bool is_array(const Shape *shape) {
  return holds(shape, ANY_TYPE);
}

static inline bool is_scalar(const Shape *shape) {
  return is_array(shape) && shape->rank == 0;
}

static inline bool is_tuple(const Shape *shape) {
  return shape->kind == SHAPE_TUPLE;
}

static inline int64_t size_of(const Shape *shape, int64_t dimension) {
  return shape->dimensions[dimension].size;
}

static inline const Shape *without_buffer(const Shape *shape) {
  return shape->kind == SHAPE_BUFFER ? shape->elements[0] : shape;
}

// For values that are passed on as they are: layouts count in the layout-sensitive mode alone.
static inline unsigned as_stored(const Check *check, unsigned ignored) {
  return check->options.layout_sensitive ? ignored : (ignored & IGNORE_BUFFER) | COMPATIBLE;
}

// For values that are computed: precision counts unless it may be mixed.
static inline unsigned as_computed(const Check *check) {
  return COMPATIBLE | (check->options.allow_mixed_precision ? IGNORE_PRECISION : 0);
}

bool types_match(const Shape *a, const Shape *b, unsigned ignored);
bool shapes_match(const Shape *a, const Shape *b, unsigned ignored);

// Fails with what was expected against what was found; of tuples, the first elements that differ.
[[noreturn]] void fail_mismatch(Check *check, const char *what, const Shape *expected, const Shape *found,
                                unsigned ignored);
// `what` is a format and its arguments, which are only evaluated on a failure.
#define REQUIRE_MATCH(check, expected, found, ignored, ...)                                                  \
  (shapes_match(expected, found, ignored)                                                                    \
       ? (void)0                                                                                             \
       : fail_mismatch(check, phrase(check, __VA_ARGS__), expected, found, ignored))

// An operand that must be an array of one of the families.
const Shape *array_operand(Check *check, uint32_t position, unsigned families);
// Likewise the shape that is written.
const Shape *array_result(Check *check, unsigned families);
// The first `count` operands, which must be arrays: the one, or a tuple of them.
const Shape *array_operands(Check *check, uint32_t count);
void require_operands_from(const Check *check, uint32_t least);
// Which of the dimensions the list names. Each must be below `rank` and be there once.
bool *require_dimensions(Check *check, const char *key, Integers dimensions, uint32_t rank);
// Likewise, for a second list that must not name what the first did.
void claim_dimensions(const char *key, Integers dimensions, uint32_t rank, bool *named);
void require_dimension(const char *key, int64_t dimension, uint32_t rank);
void require_static(Check *check, uint32_t position, const Shape *operand, uint32_t dimension);
// The size of a part of the array.
void require_fits(const char *what, int64_t size, const Shape *array, uint32_t dimension);

// For messages: without its layout, and cut when it is long.
const char *shown(Check *check, const Shape *shape);

// An array in the default layout. The caller sets the sizes through `dimensions`, which may be null for none.
const Shape *new_array(Check *check, ElementType type, uint32_t rank, Dimension **dimensions);
const Shape *array_of(Check *check, ElementType type, uint32_t rank, const Dimension *dimensions);
// A copy of an array, with its layout.
const Shape *copy_array(Check *check, const Shape *array, ElementType type, Dimension **dimensions);
const Shape *with_type(Check *check, const Shape *array, ElementType type);
const Shape *scalar_of(Check *check, ElementType type);
const Shape *tuple_of(Check *check, uint32_t count, const Shape *const *elements);
#define TUPLE(check, ...)                                                                                    \
  tuple_of(check, sizeof((const Shape *[]){__VA_ARGS__}) / sizeof(const Shape *),                            \
           (const Shape *[]){__VA_ARGS__})
// One shape stands for itself, and several are a tuple.
const Shape *one_or_tuple(Check *check, uint32_t count, const Shape *const *shapes);
const Shape *wider_of(const Shape *a, const Shape *b);

// Arithmetic on sizes, which fails on overflow.
int64_t size_sum(int64_t a, int64_t b);
int64_t size_product(int64_t a, int64_t b);
int64_t elements_in(const Shape *array);

// Null when the index leads nowhere.
const Shape *subshape(const Shape *shape, Integers index);
// `empty` is what an empty tuple counts as.
size_t leaf_count(const Shape *shape, size_t empty);
