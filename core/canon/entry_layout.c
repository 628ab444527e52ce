// Without entry_computation_layout, XLA takes it from the entry's parameters and root. So a header that only
// repeats those is another spelling of one that has none.
#include "canon/entry_layout.h"

#include "graph/value.h"

// Takes the shape's text from the front, allowing for comments and spaces between the elements of tuples.
static bool take_shape(Span *rest, const Shape *shape) {
  if (shape->kind != SHAPE_TUPLE)
    return shape->kind != SHAPE_OMITTED && value_take_span(rest, shape->text);
  if (!value_take(rest, "("))
    return false;
  for (uint32_t i = 0; i < shape->element_count; i++)
    if ((i && !value_take(rest, ",")) || !take_shape(rest, shape->elements[i]))
      return false;
  return value_take(rest, ")");
}

// False unless the parameters are numbered 0 to n-1.
static bool parameter_tuple(const Computation *entry, Arena *arena, Shape *tuple) {
  IndexVector parameters = {};
  for (uint32_t i = 0; i < entry->instruction_count; i++)
    if (instruction_opcode(&entry->instructions[i]) == OP_PARAMETER)
      VECTOR_PUSH(parameters, i);
  uint32_t count = (uint32_t)parameters.count, placed = 0;
  const Shape **shapes = ARENA_NEW(arena, const Shape *, count);
  for (int64_t number = 0; placed < count; placed++) {
    const Instruction *parameter = &entry->instructions[parameters.items[placed]];
    if (!value_integer(instruction_attributes(entry, parameter).items[0]->value, &number) ||
        number >= count || shapes[number])
      break;
    shapes[number] = parameter->shape;
  }
  VECTOR_FREE(parameters);
  *tuple = (Shape){.kind = SHAPE_TUPLE, .element_count = count, .elements = shapes};
  return placed == count;
}

bool entry_layout_is_implied(const Module *module, const Computation *entry, Arena *arena) {
  const Attribute *layout = attribute_named(module->attributes, SPAN("entry_computation_layout"));
  Shape parameters;
  if (!layout || !parameter_tuple(entry, arena, &parameters))
    return false;
  Span rest = layout->value;
  return value_take(&rest, "{") && take_shape(&rest, &parameters) && value_take(&rest, "->") &&
         take_shape(&rest, entry->instructions[entry->root].shape) && value_take(&rest, "}") &&
         value_at_end(&rest);
}

Span entry_layout_implied(const Computation *entry, Arena *arena) {
  const Shape *result = entry->instructions[entry->root].shape;
  Shape parameters;
  if (!parameter_tuple(entry, arena, &parameters) || result->kind == SHAPE_OMITTED)
    return (Span){};
  for (uint32_t i = 0; i < parameters.element_count; i++)
    if (parameters.elements[i]->kind == SHAPE_OMITTED)
      return (Span){};
  Text text = {};
  text_add(&text, "{");
  shape_print(&text, &parameters, true);
  text_format(&text, "->%.*s}", SPAN_FORMAT(result->text));
  Span layout = arena_copy_span(arena, text_span(&text));
  VECTOR_FREE(text);
  return layout;
}
