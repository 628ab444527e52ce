// Which parameter or output an array of entry_computation_layout belongs to.
#include "graph/value.h"
#include "match/push.h"
#include "parse/parse.h"

static size_t array_count(const Shape *shape) {
  size_t count = shape->kind == SHAPE_ARRAY;
  for (uint32_t i = 0; i < shape->element_count; i++)
    count += array_count(shape->elements[i]);
  return count;
}

// Pushes the tuple indices that lead to the array at this place.
static void push_indices(lua_State *lua, const Shape *shape, size_t place) {
  lua_newtable(lua);
  for (uint32_t i = 0; i < shape->element_count;) {
    size_t count = array_count(shape->elements[i]);
    if (place >= count) {
      place -= count;
      i++;
      continue;
    }
    lua_pushinteger(lua, i);
    script_append(lua);
    shape = shape->elements[i];
    i = 0;
  }
}

// Leaves `rest` just after them. Null when the value does not start as a layout does.
static const Shape *take_parameters(Arena *arena, Span *rest) {
  const Shape *shape = value_take(rest, "{") ? parse_shape_text(arena, rest) : nullptr;
  return shape && shape->kind == SHAPE_TUPLE && value_take(rest, "->") ? shape : nullptr;
}

void set_layout_owners(Pusher *pusher, Span a, Span b, const ItemDifferences *items) {
  lua_State *lua = pusher->lua;
  Arena *arena = &pusher->match->scratch;
  const Shape *old = take_parameters(arena, &a), *parameters = take_parameters(arena, &b);
  const Shape *result = parameters ? parse_shape_text(arena, &b) : nullptr;
  // Otherwise one place means something else on each side.
  if (!old || !result || !items_in_step(items) || array_count(old) != array_count(parameters))
    return;
  size_t first_output = array_count(parameters);
  for (size_t i = 0; i < items->listed_count; i++) {
    size_t place = items->listed[i].place;
    bool is_output = place >= first_output;
    lua_rawgeti(lua, -1, (lua_Integer)i + 1);
    push_indices(lua, is_output ? result : parameters, is_output ? place - first_output : place);
    lua_setfield(lua, -2, is_output ? "output" : "parameter");
    lua_pop(lua, 1);
  }
}
