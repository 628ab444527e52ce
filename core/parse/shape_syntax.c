// The grammar of shapes. It runs once for each distinct spelling, so it is written for clarity.
#include "graph/value.h"
#include "parse/parser.h"

typedef struct {
  Arena *arena;
  Span rest;
  const char *expected;
  Text *text;
  Parser *parser;
} ShapeReader;

static bool refuse(ShapeReader *reader, const char *expected) {
  reader->expected = expected;
  return false;
}

// dimensions: '[' (integer | '<=' integer | '?') % ',' ']'
static bool read_dimensions(ShapeReader *reader, Shape *shape) {
  Dimension dimensions[MAX_RANK];
  Span *rest = &reader->rest;
  if (!value_take(rest, "["))
    return refuse(reader, "'[' and the dimensions");
  while (!value_take(rest, "]")) {
    if (shape->rank && !value_take(rest, ","))
      return refuse(reader, "',' or ']' after a dimension");
    if (shape->rank == MAX_RANK)
      return refuse(reader, "at most 255 dimensions");
    Dimension *dimension = &dimensions[shape->rank++];
    *dimension = (Dimension){UNBOUNDED_SIZE, true};
    if (value_take(rest, "?"))
      continue;
    dimension->dynamic = value_take(rest, "<=");
    value_skip_space(rest);
    if (span_starts_with(*rest, "-") || !value_take_integer(rest, &dimension->size))
      return refuse(reader, "a dimension's size");
  }
  shape->dimensions = arena_copy(reader->arena, dimensions, shape->rank * sizeof *dimensions);
  return true;
}

// A brace after a shape may also open a computation's body, or a literal.
static bool layout_follows(Span rest, const Shape *shape) {
  if (shape->rank == 0 && span_starts_with(rest, "{}"))
    return true;
  return value_take(&rest, "{") && !value_at_end(&rest) && (is_digit(*rest.data) || *rest.data == ':');
}

// They are kept as text, but must nest as a tuple around them expects.
static bool read_layout_details(ShapeReader *reader, Shape *shape) {
  const char *start = reader->rest.data, *at = start, *end = span_end(reader->rest);
  size_t braces = 0, parentheses = 0;
  while (at < end && *at && (braces || *at != '}') && (parentheses || *at != ')') && !is_quote(*at)) {
    const char *next = *at == '/' ? value_comment_end(at, end) : at + 1;
    if (next == at)
      break;
    braces += (size_t)((*at == '{') - (*at == '}'));
    parentheses += (size_t)((*at == '(') - (*at == ')'));
    at = next;
  }
  reader->text->count = 0;
  value_compact(reader->text, span_between(start, at));
  shape->layout_details = arena_copy_span(reader->arena, text_span(reader->text));
  reader->rest = span_between(at, end);
  return parentheses == 0 || refuse(reader, "')' in the layout");
}

// layout: '{' integer % ',' [':' details] '}'
static bool read_layout(ShapeReader *reader, Shape *shape) {
  int64_t *order = ARENA_NEW(reader->arena, int64_t, shape->rank);
  shape->minor_to_major = order;
  for (uint32_t i = 0; i < shape->rank; i++)
    order[i] = shape->rank - 1 - i;
  Span *rest = &reader->rest;
  if (!layout_follows(*rest, shape))
    return true;
  value_take(rest, "{");
  bool seen[MAX_RANK];
  memset(seen, 0, shape->rank);
  for (uint32_t i = 0; i < shape->rank; i++) {
    Span before = *rest;
    if ((i && !value_take(rest, ",")) || !value_take_integer(rest, &order[i]))
      return refuse(reader, "a layout that lists every dimension");
    if (order[i] < 0 || order[i] >= shape->rank || seen[order[i]]) {
      *rest = before;
      return refuse(reader, "a layout that lists each dimension once");
    }
    seen[order[i]] = true;
  }
  if (value_take(rest, ":") && !read_layout_details(reader, shape))
    return false;
  return value_take(rest, "}") || refuse(reader, "'}' to end the layout");
}

static const Shape *read_shape(ShapeReader *reader, int depth);

static const Shape *read_element(ShapeReader *reader, int depth) {
  if (!reader->parser)
    return read_shape(reader, depth);
  value_skip_space(&reader->rest);
  const char *start = reader->rest.data;
  const Shape *shape = shape_recall_element(reader->parser, &reader->rest);
  if (shape)
    return shape;
  shape = read_shape(reader, depth);
  return shape ? shape_remember(reader->parser, span_between(start, reader->rest.data), shape) : nullptr;
}

// elements: shape % ',' ')'
static bool read_elements(ShapeReader *reader, Shape *shape, int depth) {
  const Shape **elements = nullptr;
  for (uint32_t count = 0; !value_take(&reader->rest, ")"); shape->element_count = ++count) {
    if (count && !value_take(&reader->rest, ","))
      return refuse(reader, "',' or ')' in a tuple shape");
    if ((count & (count - 1)) == 0) {
      const Shape **larger = ARENA_NEW(reader->arena, const Shape *, count ? (size_t)count * 2 : 1);
      shape->elements = elements = count ? memcpy(larger, elements, count * sizeof(Shape *)) : larger;
    }
    elements[count] = read_element(reader, depth + 1);
    if (!elements[count])
      return false;
  }
  return shape->kind == SHAPE_TUPLE || shape->element_count == 1 || refuse(reader, "one shape in a buffer");
}

// shape: '(' elements | 'b(' elements | type dimensions [layout]
static bool read_parts(ShapeReader *reader, Shape *shape, int depth) {
  if (depth > MAX_NESTING)
    return refuse(reader, "tuple shapes nested at most 100 deep");
  shape->type = TYPE_UNKNOWN;
  shape->kind = value_take(&reader->rest, "(")    ? SHAPE_TUPLE
                : value_take(&reader->rest, "b(") ? SHAPE_BUFFER
                                                  : SHAPE_ARRAY;
  if (shape->kind != SHAPE_ARRAY)
    return read_elements(reader, shape, depth);
  Span name;
  if (reader->rest.size == 0 || !is_name_start(*reader->rest.data) || !value_take_word(&reader->rest, &name))
    return refuse(reader, "a shape");
  shape->type = element_type_named(name);
  shape->type_name = shape->type == TYPE_UNKNOWN ? arena_copy_span(reader->arena, name)
                                                 : span_of(element_type_table[shape->type].name);
  return read_dimensions(reader, shape) && read_layout(reader, shape);
}

static const Shape *read_shape(ShapeReader *reader, int depth) {
  Shape *shape = ARENA_NEW(reader->arena, Shape, 1);
  if (!read_parts(reader, shape, depth))
    return nullptr;
  reader->text->count = 0;
  shape_print(reader->text, shape, true);
  shape->text = arena_copy_span(reader->arena, text_span(reader->text));
  shape->digest = digest_span(shape->text);
  return shape;
}

const Shape *shape_read(Arena *arena, Span *rest, const char **expected, Parser *parser) {
  Text text = {};
  ShapeReader reader = {
      .arena = arena, .rest = *rest, .text = parser ? &parser->text : &text, .parser = parser};
  const Shape *shape = read_shape(&reader, 0);
  VECTOR_FREE(text);
  *rest = reader.rest;
  *expected = reader.expected;
  return shape;
}

const Shape *parse_shape_text(Arena *arena, Span *rest) {
  Span cursor = *rest;
  const char *expected = nullptr;
  const Shape *shape = shape_read(arena, &cursor, &expected, nullptr);
  if (shape)
    *rest = cursor;
  return shape;
}
