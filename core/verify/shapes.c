#include "verify/shapes.h"

#include <stdckdint.h>

#include "verify/layouts.h"

constexpr int SHOWN_LIMIT = 200;

bool types_match(const Shape *a, const Shape *b, unsigned ignored) {
  if (a->type == b->type)
    return a->type != TYPE_UNKNOWN || span_equal(a->type_name, b->type_name);
  return (ignored & IGNORE_PRECISION) && holds(a, FLOATS) && holds(b, FLOATS);
}

static bool arrays_match(const Shape *a, const Shape *b, unsigned ignored) {
  if (a->rank != b->rank || !types_match(a, b, ignored))
    return false;
  for (uint32_t i = 0; i < a->rank; i++)
    if (size_of(a, i) != size_of(b, i) ||
        (!(ignored & IGNORE_DYNAMIC) && a->dimensions[i].dynamic != b->dimensions[i].dynamic))
      return false;
  return (ignored & IGNORE_LAYOUT) == IGNORE_LAYOUT || layouts_match(a, b, ignored);
}

bool shapes_match(const Shape *a, const Shape *b, unsigned ignored) {
  if (ignored & IGNORE_BUFFER) {
    a = without_buffer(a);
    b = without_buffer(b);
  }
  if (a == b)
    return true;
  if (a->kind != b->kind || a->element_count != b->element_count)
    return false;
  for (uint32_t i = 0; i < a->element_count; i++)
    if (!shapes_match(a->elements[i], b->elements[i], ignored))
      return false;
  return a->kind != SHAPE_ARRAY || arrays_match(a, b, ignored);
}

// A tuple may be far longer than what is shown of it.
static void print_start(Text *out, const Shape *shape, bool with_layout) {
  if (!is_tuple(shape)) {
    shape_print(out, shape, with_layout);
    return;
  }
  text_add(out, "(");
  for (uint32_t i = 0; i < shape->element_count && out->count <= SHOWN_LIMIT; i++) {
    text_add(out, i ? ", " : "");
    print_start(out, shape->elements[i], with_layout);
  }
  text_add(out, ")");
}

static const char *show(Check *check, const Shape *shape, bool with_layout) {
  check->text.count = 0;
  print_start(&check->text, shape, with_layout);
  if (check->text.count > SHOWN_LIMIT) {
    check->text.count = SHOWN_LIMIT;
    text_add(&check->text, "...");
  }
  return arena_copy_span(&check->scratch, text_span(&check->text)).data;
}

const char *shown(Check *check, const Shape *shape) {
  return show(check, shape, false);
}

[[noreturn]] void fail_mismatch(Check *check, const char *what, const Shape *expected, const Shape *found,
                                unsigned ignored) {
  const char *index = nullptr;
  while (is_tuple(expected) && is_tuple(found) && expected->element_count == found->element_count) {
    uint32_t i = 0;
    while (shapes_match(expected->elements[i], found->elements[i], ignored))
      i++;
    index = index ? phrase(check, "%s,%u", index, i) : phrase(check, "%u", i);
    expected = expected->elements[i];
    found = found->elements[i];
  }
  const char *place = index ? phrase(check, "%s, at tuple index {%s}", what, index) : what;
  if (is_tuple(expected) && is_tuple(found))
    fail("%s: expected a tuple of %u, %s, found a tuple of %u, %s", place, expected->element_count,
         shown(check, expected), found->element_count, shown(check, found));
  bool with_layout = shapes_match(expected, found, ignored | IGNORE_LAYOUT);
  fail("%s: expected %s, found %s", place, show(check, expected, with_layout),
       show(check, found, with_layout));
}

static const char *families_named(unsigned families) {
  switch (families) {
  case PREDICATES: return " of pred";
  case UNSIGNED_INTEGERS: return " of unsigned integers";
  case INTEGERS: return " of integers";
  case INTEGERS | PREDICATES: return " of integers or pred";
  case FLOATS: return " of real floating-point numbers";
  case COMPLEX_NUMBERS: return " of complex numbers";
  case INEXACT: return " of floating-point or complex numbers";
  case INEXACT | SIGNED_INTEGERS: return " of signed numbers";
  case NUMBERS: return " of numbers";
  case ANY_TYPE & ~COMPLEX_NUMBERS: return " that is not complex";
  default: return "";
  }
}

const Shape *array_operand(Check *check, uint32_t position, unsigned families) {
  const Shape *shape = operand_shape(check, position);
  REQUIRE(holds(shape, families), "operand %u: expected an array%s, found %s", position,
          families_named(families), shown(check, shape));
  return shape;
}

const Shape *array_operands(Check *check, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    array_operand(check, i, ANY_TYPE);
  return one_or_tuple(check, count, check->operands.items);
}

const Shape *array_result(Check *check, unsigned families) {
  REQUIRE(holds(check->declared, families), "result: expected an array%s, found %s", families_named(families),
          shown(check, check->declared));
  return check->declared;
}

void require_operands_from(const Check *check, uint32_t least) {
  REQUIRE(operand_count(check) >= least, "operands: expected at least %u, found %u", least,
          operand_count(check));
}

void require_dimension(const char *key, int64_t dimension, uint32_t rank) {
  REQUIRE(dimension >= 0 && dimension < rank, "%s: expected a dimension in [0, %u), found %" PRId64, key,
          rank, dimension);
}

void require_static(Check *check, uint32_t position, const Shape *operand, uint32_t dimension) {
  REQUIRE(!operand->dimensions[dimension].dynamic,
          "operand %u: expected a static size in dimension %u, found %s", position, dimension,
          shown(check, operand));
}

void claim_dimensions(const char *key, Integers dimensions, uint32_t rank, bool *named) {
  for (uint32_t i = 0; i < dimensions.count; i++) {
    int64_t dimension = dimensions.items[i];
    require_dimension(key, dimension, rank);
    REQUIRE(!named[dimension], "%s: expected dimensions that are not named already, found %" PRId64 " again",
            key, dimension);
    named[dimension] = true;
  }
}

bool *require_dimensions(Check *check, const char *key, Integers dimensions, uint32_t rank) {
  bool *named = ARENA_NEW(&check->scratch, bool, rank);
  claim_dimensions(key, dimensions, rank, named);
  return named;
}

void require_fits(const char *what, int64_t size, const Shape *array, uint32_t dimension) {
  REQUIRE(size >= 0 && size <= size_of(array, dimension),
          "%s: expected a size from 0 to %" PRId64 " in dimension %u, found %" PRId64, what,
          size_of(array, dimension), dimension, size);
}

static Shape *allocate_array(Check *check, ElementType type, uint32_t rank, Dimension **dimensions) {
  Shape *shape = ARENA_NEW(check->arena, Shape, 1);
  *shape = (Shape){.kind = SHAPE_ARRAY, .type = type, .rank = rank};
  shape->type_name = span_of(element_type_table[type].name);
  if (dimensions)
    shape->dimensions = *dimensions = ARENA_NEW(check->arena, Dimension, rank);
  return shape;
}

const Shape *new_array(Check *check, ElementType type, uint32_t rank, Dimension **dimensions) {
  Shape *shape = allocate_array(check, type, rank, dimensions);
  int64_t *order = ARENA_NEW(check->arena, int64_t, rank);
  for (uint32_t i = 0; i < rank; i++)
    order[i] = rank - 1 - i;
  shape->minor_to_major = order;
  return shape;
}

const Shape *array_of(Check *check, ElementType type, uint32_t rank, const Dimension *dimensions) {
  Dimension *copies;
  const Shape *shape = new_array(check, type, rank, &copies);
  for (uint32_t i = 0; i < rank; i++)
    copies[i] = dimensions[i];
  return shape;
}

const Shape *copy_array(Check *check, const Shape *array, ElementType type, Dimension **dimensions) {
  Shape *shape = allocate_array(check, type, array->rank, dimensions);
  shape->minor_to_major = array->minor_to_major;
  shape->layout_details = array->layout_details;
  if (!dimensions)
    shape->dimensions = array->dimensions;
  for (uint32_t i = 0; dimensions && i < array->rank; i++)
    (*dimensions)[i] = array->dimensions[i];
  return shape;
}

const Shape *with_type(Check *check, const Shape *array, ElementType type) {
  return array->type == type ? array : copy_array(check, array, type, nullptr);
}

const Shape *scalar_of(Check *check, ElementType type) {
  return allocate_array(check, type, 0, nullptr);
}

const Shape *tuple_of(Check *check, uint32_t count, const Shape *const *elements) {
  const Shape **copies = ARENA_NEW(check->arena, const Shape *, count);
  for (uint32_t i = 0; i < count; i++)
    copies[i] = elements[i];
  Shape *shape = ARENA_NEW(check->arena, Shape, 1);
  *shape = (Shape){.kind = SHAPE_TUPLE, .type = TYPE_UNKNOWN, .element_count = count, .elements = copies};
  return shape;
}

const Shape *one_or_tuple(Check *check, uint32_t count, const Shape *const *shapes) {
  return count == 1 ? shapes[0] : tuple_of(check, count, shapes);
}

const Shape *wider_of(const Shape *a, const Shape *b) {
  return element_type_table[b->type].bits > element_type_table[a->type].bits ? b : a;
}

int64_t size_sum(int64_t a, int64_t b) {
  int64_t sum;
  REQUIRE(!ckd_add(&sum, a, b), "a size does not fit in 64 bits");
  return sum;
}

int64_t size_product(int64_t a, int64_t b) {
  int64_t product;
  REQUIRE(!ckd_mul(&product, a, b), "a size does not fit in 64 bits");
  return product;
}

int64_t elements_in(const Shape *array) {
  int64_t count = 1;
  for (uint32_t i = 0; i < array->rank; i++)
    count = size_of(array, i) ? count : 0;
  for (uint32_t i = 0; i < array->rank; i++)
    count = size_product(count, size_of(array, i));
  return count;
}

const Shape *subshape(const Shape *shape, Integers index) {
  for (uint32_t i = 0; i < index.count; i++) {
    if (!is_tuple(shape) || index.items[i] < 0 || index.items[i] >= shape->element_count)
      return nullptr;
    shape = shape->elements[index.items[i]];
  }
  return shape;
}

size_t leaf_count(const Shape *shape, size_t empty) {
  if (!is_tuple(shape))
    return 1;
  size_t count = shape->element_count ? 0 : empty;
  for (uint32_t i = 0; i < shape->element_count; i++)
    count += leaf_count(shape->elements[i], empty);
  return count;
}
