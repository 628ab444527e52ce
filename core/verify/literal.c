#include "verify/literal.h"

#include <errno.h>
#include <math.h>
#include <stdckdint.h>

#include "graph/characters.h"
#include "verify/shapes.h"
#include "verify/syntax.h"

typedef struct {
  double overflow; // the least magnitude that does not round to a finite value
  int payload_bits;
} FloatFormat;

// The types that are not here saturate, and have no NaN.
static const FloatFormat float_formats[TYPE_UNKNOWN] = {
    [TYPE_F64] = {INFINITY, 52},       [TYPE_C128] = {INFINITY, 52},
    [TYPE_F32] = {0x1.ffffffp127, 23}, [TYPE_C64] = {0x1.ffffffp127, 23},
    [TYPE_BF16] = {0x1.ffp127, 7},     [TYPE_F16] = {65520, 10},
    [TYPE_F8E5M2] = {61440, 2},        [TYPE_F8E5M2FNUZ] = {61440, 0},
    [TYPE_F8E4M3] = {248, 3},          [TYPE_F8E4M3FN] = {0x1.d000000000001p8, 0},
    [TYPE_F8E4M3FNUZ] = {248, 0},      [TYPE_F8E4M3B11FNUZ] = {31, 0},
    [TYPE_F8E3M4] = {15.75, 4},        [TYPE_F8E8M0FNU] = {0x1.8p127, 0},
};

[[noreturn]] static void fail_range(Span token, ElementType type) {
  fail("expected a value that fits %s, found %.*s", element_type_table[type].name,
       SPAN_FORMAT(span_clip(token, QUOTE_LIMIT)));
}

static size_t skip_digits(Span token, size_t at) {
  while (at < token.size && is_digit(token.data[at]))
    at++;
  return at;
}

static void take_whole_number(Span *rest, ElementType type) {
  Span start = *rest, token = take_token(rest);
  if (type == TYPE_PRED && (span_is(token, "true") || span_is(token, "false")))
    return;
  size_t sign = span_starts_with(token, "-");
  if (token.size == sign || skip_digits(token, sign) != token.size)
    fail_expected(type == TYPE_PRED ? "true, false or an integer" : "an integer", start);
  uint64_t magnitude = 0;
  for (size_t i = sign; i < token.size; i++)
    if (ckd_mul(&magnitude, magnitude, 10) || ckd_add(&magnitude, magnitude, token.data[i] - '0'))
      fail_range(token, type);
  // XLA reads 64 bits, with or without a sign, and takes them as they are for these types.
  int bits = type == TYPE_PRED ? 64 : element_type_table[type].bits;
  bool is_signed = element_type_table[type].family == FAMILY_SIGNED;
  uint64_t half = (uint64_t)1 << (bits - 1);
  uint64_t most = sign                     ? (is_signed || bits == 64 ? half : 0)
                  : is_signed && bits < 64 ? half - 1
                                           : half - 1 + half;
  if (magnitude > most)
    fail_range(token, type);
}

static void take_payload(Span *rest, ElementType type) {
  Span token = take_token(rest);
  char *end = nullptr;
  errno = 0;
  uint64_t payload = span_starts_with(token, "0x") ? strtoull(token.data, &end, 16) : 0;
  if (payload == 0 || errno || end != span_end(token))
    fail_expected("a NaN payload such as 0x1", token);
  int bits = float_formats[type].payload_bits;
  REQUIRE(payload >> bits == 0,
          "expected a NaN payload that fits the %d bits that %s has for one, found %.*s", bits,
          element_type_table[type].name, SPAN_FORMAT(token));
  expect(rest, ")");
}

// False when the token is no decimal number. `small` says that it is certainly below 10.
static bool scan_decimal(Span token, bool *small) {
  size_t whole = skip_digits(token, 0), at = whole;
  bool point = at < token.size && token.data[at] == '.';
  at = point ? skip_digits(token, at + 1) : at;
  *small = whole <= 1;
  if (whole == 0)
    return false;
  if (at + 1 < token.size && (token.data[at] | ' ') == 'e') {
    *small &= token.data[at + 1] == '-';
    size_t digits = at + 1 + (token.data[at + 1] == '-' || token.data[at + 1] == '+');
    return digits < token.size && skip_digits(token, digits) == token.size;
  }
  return at == token.size;
}

static void take_float(Span *rest, ElementType type) {
  Span start = *rest, token = take_token(rest);
  Span magnitude = span_starts_with(token, "-") ? (Span){token.data + 1, token.size - 1} : token;
  bool small;
  if (scan_decimal(magnitude, &small)) {
    double overflow = float_formats[type].overflow;
    bool lacks_sign = type == TYPE_F8E8M0FNU && magnitude.size < token.size;
    if (lacks_sign || (!small && strtod(magnitude.data, nullptr) >= (overflow > 0 ? overflow : INFINITY)))
      fail_range(token, type);
  } else if (span_is(magnitude, "nan")) {
    if (span_starts_with(*rest, "(") && value_take(rest, "("))
      take_payload(rest, type);
  } else if (!span_is(magnitude, "inf")) {
    fail_expected("a number", start);
  }
}

static void take_element(Span *rest, const Shape *array) {
  if (holds(array, COMPLEX_NUMBERS)) {
    expect(rest, "(");
    take_float(rest, array->type);
    expect(rest, ",");
    take_float(rest, array->type);
    expect(rest, ")");
  } else if (holds(array, FLOATS)) {
    take_float(rest, array->type);
  } else {
    take_whole_number(rest, array->type);
  }
}

static bool take_elision(Span *rest) {
  Span ahead = *rest;
  bool elided = value_take(&ahead, "{") && value_take(&ahead, "...") && value_take(&ahead, "}");
  *rest = elided ? ahead : *rest;
  return elided;
}

// A loop and not a recursion: only the text bounds a rank. XLA skips commas wherever they are.
static void take_array(Span *rest, Arena *arena, const Shape *array) {
  int64_t *counts = ARENA_NEW(arena, int64_t, (size_t)array->rank + 1);
  uint32_t depth = 0;
  do {
    if (depth > 0 && value_take(rest, ","))
      continue;
    if (depth > 0 && value_take(rest, "}")) {
      Dimension dimension = array->dimensions[depth - 1];
      REQUIRE(counts[depth] == dimension.size || (dimension.dynamic && counts[depth] < dimension.size),
              "expected %" PRId64 " items in dimension %u, found %" PRId64, dimension.size, depth - 1,
              counts[depth]);
      counts[depth--] = 0;
      continue;
    }
    counts[depth]++;
    if (depth == array->rank) {
      take_element(rest, array);
    } else {
      expect(rest, "{");
      depth++;
    }
  } while (depth > 0);
}

static void take_literal(Span *rest, Arena *arena, const Shape *shape) {
  if ((shape->rank > 0 || is_tuple(shape)) && take_elision(rest))
    return;
  if (!is_tuple(shape)) {
    REQUIRE(is_array(shape), "expected the shape of an array or of a tuple of arrays");
    // XLA also reads a lone real number as the first element of an array, and its users rely on that.
    if (holds(shape, ANY_TYPE & ~COMPLEX_NUMBERS) && elements_in(shape) > 0 && !comes_next(*rest, "{"))
      take_element(rest, shape);
    else
      take_array(rest, arena, shape);
    return;
  }
  uint32_t count = 0;
  for (; next_item(rest, "()", count); count++) {
    REQUIRE(count < shape->element_count, "expected a tuple of %u, found more", shape->element_count);
    take_literal(rest, arena, shape->elements[count]);
  }
  REQUIRE(count == shape->element_count, "expected a tuple of %u, found %u", shape->element_count, count);
}

void literal_check(Check *check, Span text, const Shape *shape) {
  const char *problem = shaped_problem_of(check, take_literal, text, shape);
  REQUIRE(!problem, "literal of %s: %s", shown(check, shape), problem);
}

const void *read_shaped_literal(Span *rest, Arena *arena) {
  size_t depth = 0;
  do {
    if (value_take(rest, "("))
      depth++;
    else if (depth > 0 && value_take(rest, ")"))
      depth--;
    else if (!(depth > 0 && value_take(rest, ",")) && !take_elision(rest))
      take_literal(rest, arena, take_shape(rest, arena));
  } while (depth > 0);
  return nullptr;
}
