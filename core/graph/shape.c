#include "graph/shape.h"

const ElementTypeInfo element_type_table[TYPE_UNKNOWN + 1] = {
#define ELEMENT_TYPE(constant, name, bits, family) {name, bits, family},
#include "graph/element_types.def"
#undef ELEMENT_TYPE
    {"", 0, FAMILY_OTHER},
};

const Shape omitted_shape = {.kind = SHAPE_OMITTED, .type = TYPE_UNKNOWN, .text = {"", 0}};

ElementType element_type_named(Span name) {
  ElementType type = 0;
  while (type < TYPE_UNKNOWN && (!name.size || *name.data != *element_type_table[type].name ||
                                 !span_is(name, element_type_table[type].name)))
    type++;
  return type;
}

static void print_layout(Text *out, const Shape *shape) {
  if (shape->rank == 0 && shape->layout_details.size == 0)
    return;
  text_add(out, "{");
  for (uint32_t i = 0; i < shape->rank; i++) {
    if (i)
      VECTOR_PUSH(*out, ',');
    text_add_integer(out, shape->minor_to_major[i]);
  }
  if (shape->layout_details.size)
    text_add(out, ":");
  text_append(out, shape->layout_details);
  text_add(out, "}");
}

static void print_array(Text *out, const Shape *shape) {
  text_append(out, shape->type_name);
  text_add(out, "[");
  for (uint32_t i = 0; i < shape->rank; i++) {
    Dimension dimension = shape->dimensions[i];
    if (i)
      VECTOR_PUSH(*out, ',');
    if (dimension.size == UNBOUNDED_SIZE) {
      text_add(out, "?");
    } else {
      if (dimension.dynamic)
        text_add(out, "<=");
      text_add_integer(out, dimension.size);
    }
  }
  text_add(out, "]");
}

void shape_print(Text *out, const Shape *shape, bool with_layout) {
  if (shape->kind == SHAPE_ARRAY) {
    print_array(out, shape);
    if (with_layout)
      print_layout(out, shape);
  } else if (shape->kind != SHAPE_OMITTED) {
    text_add(out, shape->kind == SHAPE_BUFFER ? "b(" : "(");
    for (uint32_t i = 0; i < shape->element_count; i++) {
      const Shape *element = shape->elements[i];
      text_add(out, i ? ", " : "");
      if (with_layout && element->text.size)
        text_append(out, element->text);
      else
        shape_print(out, element, with_layout);
    }
    text_add(out, ")");
  }
}

bool shape_compatible(const Shape *a, const Shape *b) {
  if (a == b)
    return true;
  if (a->kind != b->kind || a->rank != b->rank || a->element_count != b->element_count ||
      a->type != b->type || (a->type == TYPE_UNKNOWN && !span_equal(a->type_name, b->type_name)))
    return false;
  for (uint32_t i = 0; i < a->rank; i++) {
    int64_t first = a->dimensions[i].size, second = b->dimensions[i].size;
    if (first != second && first != UNBOUNDED_SIZE && second != UNBOUNDED_SIZE)
      return false;
  }
  for (uint32_t i = 0; i < a->element_count; i++)
    if (!shape_compatible(a->elements[i], b->elements[i]))
      return false;
  return true;
}

int64_t shape_layout_detail(const Shape *shape, char letter) {
  Span details = shape->layout_details;
  int depth = 0;
  for (size_t i = 0; i + 1 < details.size; i++) {
    bool starts_part = depth == 0 && (i == 0 || details.data[i - 1] == ')');
    if (starts_part && details.data[i] == letter && details.data[i + 1] == '(')
      return strtoll(details.data + i + 2, nullptr, 10);
    depth += (details.data[i] == '(') - (details.data[i] == ')');
  }
  return 0;
}
