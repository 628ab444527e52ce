// Shapes as the parser meets them: a spelling that it has read before costs one look-up.
#include "parse/parser.h"

// A tuple's elements are the module's already.
static const Shape *share(Parser *parser, const Shape *shape) {
  // The one spelling is a spelling too, and its entry holds the module's one copy.
  uint64_t hash = hash_text(shape->text);
  const Shape *known = memo_table_find(&parser->shapes, hash, shape->text);
  if (known)
    return known;
  Arena *pool = parser->pool;
  Shape *copy = arena_copy(pool, shape, sizeof *shape);
  copy->text = arena_copy_span(pool, shape->text);
  copy->type_name = arena_copy_span(pool, shape->type_name);
  copy->dimensions = arena_copy(pool, shape->dimensions, shape->rank * sizeof *shape->dimensions);
  copy->minor_to_major = arena_copy(pool, shape->minor_to_major, shape->rank * sizeof *shape->minor_to_major);
  copy->layout_details = arena_copy_span(pool, shape->layout_details);
  copy->elements = arena_copy(pool, (const void *)shape->elements, shape->element_count * sizeof(Shape *));
  memo_table_add(&parser->shapes, hash, copy->text, copy);
  return copy;
}

const Shape *shape_remember(Parser *parser, Span spelling, const Shape *shape) {
  shape = share(parser, shape);
  if (span_equal(spelling, shape->text))
    return shape;
  uint64_t hash = hash_text(spelling);
  if (!memo_table_find(&parser->shapes, hash, spelling))
    memo_table_add(&parser->shapes, hash, arena_copy_span(parser->pool, spelling), (void *)shape);
  return shape;
}

const Shape *shape_recall_element(Parser *parser, Span *rest) {
  // Hand-written tuples may have no spaces, and looking for one from each element would be quadratic.
  constexpr int LONGEST_GUESS = 3 * SIMD_STRIDE;
  const char *at = rest->data;
  uint32_t blank = 0;
  while (!(blank = simd_stride_bits(at, blanks)) && at - rest->data < LONGEST_GUESS)
    at += SIMD_STRIDE;
  Span guess = span_between(rest->data, at + (blank ? __builtin_ctz(blank) : 0));
  if (guess.size < 2 || guess.size > rest->size || *guess.data == '(' || span_end(guess)[-1] != ',')
    return nullptr;
  guess.size--;
  const Shape *shape = memo_table_find(&parser->shapes, hash_text(guess), guess);
  if (shape)
    *rest = span_between(span_end(guess), span_end(*rest));
  return shape;
}

static const Shape *read_new_spelling(Parser *parser) {
  Scanner *scanner = &parser->scanner;
  const char *start = scanner->here.at, *expected = nullptr;
  Span rest = span_between(start, scanner->end);
  arena_reset(&parser->scratch);
  const Shape *shape = shape_read(&parser->scratch, &rest, &expected, parser);
  scanner_advance_to(scanner, rest.data);
  if (!shape) {
    scanner_peek(scanner);
    scanner_expected(scanner, expected);
  }
  return shape_remember(parser, span_between(start, rest.data), shape);
}

// Whether a layout is sure not to follow, as XLA spaces its text: a name or the opening of a body comes next.
static inline bool ends_shape(const char *at) {
  return at[0] == ' ' && (at[1] == '{' ? (at[2] == '\n' && at[3] == ' ' && at[4] == ' ' && at[5] == '%')
                                       : at[1] >= '%' && at[1] != '/');
}

static bool starts_shape(const char *at) {
  const char *end = is_name_start(*at) ? simd_name_end(at) : at;
  return *at == '(' || (at[0] == 'b' && at[1] == '(') || (end > at && end[strspn(end, " \t")] == '[');
}

const Shape *parse_optional_shape(Parser *parser) {
  Scanner *scanner = &parser->scanner;
  bool tuple = scanner_peek(scanner) == '(';
  Place start = scanner->here;
  if (tuple)
    scanner_skip_brackets(scanner);
  else
    scanner->here.at = simd_word_end(start.at);
  Span guess = span_between(start.at, scanner->here.at);
  const Shape *shape = memo_table_find(&parser->shapes, hash_text(guess), guess);
  if (__builtin_expect(shape && (tuple || ends_shape(scanner->here.at)), 1))
    return shape;
  scanner->here = start;
  return starts_shape(start.at) ? read_new_spelling(parser) : nullptr;
}

const Shape *shape_spelt(Parser *parser, Span spelling) {
  const Shape *shape = memo_table_find(&parser->shapes, hash_text(spelling), spelling);
  if (shape || !starts_shape(spelling.data))
    return shape;
  const char *expected = nullptr;
  Span rest = spelling;
  arena_reset(&parser->scratch);
  shape = shape_read(&parser->scratch, &rest, &expected, parser);
  return shape && rest.size == 0 ? shape_remember(parser, spelling, shape) : nullptr;
}

const Shape *parse_shape(Parser *parser) {
  const Shape *shape = parse_optional_shape(parser);
  if (!shape)
    scanner_expected(&parser->scanner, "a shape");
  return shape;
}
