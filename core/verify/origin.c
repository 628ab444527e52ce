#include "verify/origin.h"

#include "verify/shapes.h"
#include "verify/syntax.h"

// `{"name" {0,1}}`, in which the index, or both, may be absent.
static void take_original_array(Span *rest, Arena *arena) {
  Span name;
  Integers index;
  expect(rest, "{");
  if (value_take_string(rest, &name))
    value_take_integers(rest, arena, "{}", &index);
  expect(rest, "}");
}

const void *read_recovery_table(Span *rest, Arena *arena) {
  for (expect(rest, "{"); !value_take(rest, "}");) {
    take_original_array(rest, arena);
    expect(rest, ":");
    take_original_array(rest, arena);
    if (value_take(rest, ","))
      take_string(rest);
  }
  return nullptr;
}

static void take_debug_settings(Span *rest) {
  for (uint32_t i = 0; next_item(rest, "{}", i); i++) {
    Span key = take_choice(rest, "log_mode partitioned callback_id op_id");
    expect(rest, "=");
    if (span_is(key, "log_mode"))
      take_choice(rest, "default fusion_debugger");
    else if (span_is(key, "partitioned"))
      take_boolean(rest);
    else
      take_integer(rest);
  }
}

const void *read_debug_attributes(Span *rest, Arena *arena) {
  for (uint32_t i = 0; next_item(rest, "{}", i); i++) {
    take_original_array(rest, arena);
    expect(rest, ":");
    if (!comes_next(*rest, "("))
      take_debug_settings(rest);
    else
      for (uint32_t k = 0; next_item(rest, "()", k); k++)
        take_debug_settings(rest);
  }
  return nullptr;
}

// A tuple without arrays may be written in any way, or left out at the end of another.
static void take_tree(Span *rest, Arena *arena, const Shape *shape) {
  if (!is_tuple(shape) || (!comes_next(*rest, "(") && leaf_count(shape, 0) == 0)) {
    take_original_array(rest, arena);
    return;
  }
  uint32_t count = 0;
  for (; next_item(rest, "()", count); count++) {
    REQUIRE(count < shape->element_count, "expected a tuple of %u, found more", shape->element_count);
    take_tree(rest, arena, shape->elements[count]);
  }
  for (uint32_t i = count; i < shape->element_count; i++)
    REQUIRE(leaf_count(shape->elements[i], 0) == 0, "expected a tuple of %u, found %u", shape->element_count,
            count);
}

static void take_origin(Span *rest, Arena *arena, const Shape *shape) {
  expect(rest, "{");
  bool synthetic = comes_next(*rest, "[");
  if (!synthetic && !comes_next(*rest, "}"))
    take_tree(rest, arena, shape);
  if (synthetic || value_take(rest, ",")) {
    expect(rest, "[");
    if (!value_take(rest, "synthetic_call"))
      take_string(rest);
    expect(rest, "]");
  }
  expect(rest, "}");
}

void check_origin(Check *check) {
  const Shape *shape = shape_at(check, focus_site(check));
  const char *problem = shaped_problem_of(check, take_origin, attribute_of(check, "origin")->value, shape);
  REQUIRE(!problem, "origin, with the structure of %s: %s", shown(check, shape), problem);
}
