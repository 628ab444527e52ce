#include "verify/layouts.h"

#include "verify/shapes.h"
#include "verify/syntax.h"

constexpr int NEVER_COMPARED = 1 << 30;

static void take_level_type(Span *rest) {
  take_choice(rest, "D C S H");
  value_take(rest, "+");
  value_take(rest, "~");
}

static void take_tile_size(Span *rest) {
  if (!value_take(rest, "*") && !value_take(rest, "d"))
    REQUIRE(take_integer(rest) > 0, "expected a positive tile size");
}

static void take_count(Span *rest) {
  REQUIRE(take_integer(rest) >= 0, "expected a number that is not negative");
}

static void take_index_type(Span *rest) {
  take_choice(rest, "u1 u2 u4 u8 u16 u32 u64");
}

static void take_split(Span *rest) {
  take_count(rest);
  if (value_take(rest, ":"))
    take_count(rest);
}

typedef struct {
  const char *name;
  void (*take_item)(Span *rest); // null: anything
  bool lists;                    // it may have several items, and several groups of them
  unsigned ignored_by;
  const char *usual; // the arguments that mean the same as its absence
} DetailKind;

// In the order in which they are written. The last is any other.
static const DetailKind detail_kinds[] = {
    {"D", take_level_type, true, NEVER_COMPARED, ""},
    {"T", take_tile_size, true, IGNORE_TILES, ""},
    {"L", take_count, false, IGNORE_TAIL_PADDING, "(1)"},
    {"#", take_index_type, false, IGNORE_OTHER_DETAILS, ""},
    {"*", take_index_type, false, IGNORE_OTHER_DETAILS, ""},
    {"E", take_count, false, IGNORE_ELEMENT_SIZE, "(0)"},
    {"S", take_count, false, IGNORE_MEMORY_SPACE, "(0)"},
    {"SC", take_split, true, IGNORE_SPLITS, ""},
    {"P", nullptr, false, IGNORE_OTHER_DETAILS, ""},
    {"M", take_count, false, NEVER_COMPARED, ""},
    {nullptr, nullptr, true, NEVER_COMPARED, ""},
};

typedef struct {
  const DetailKind *kind;
  Span arguments; // with their parentheses
} Detail;

static Detail take_detail(Span *rest) {
  size_t end = 0;
  while (end < rest->size && rest->data[end] != '(')
    end++;
  Span name = span_clip(*rest, end);
  for (int depth = 0; end < rest->size && (depth > 0 || rest->data[end] == '('); end++)
    depth += (rest->data[end] == '(') - (rest->data[end] == ')');
  Detail detail = {detail_kinds, span_between(span_end(name), rest->data + end)};
  while (detail.kind->name && !span_is(name, detail.kind->name))
    detail.kind++;
  *rest = span_between(rest->data + end, span_end(*rest));
  return detail;
}

// Its kind is null when there are no more.
static Detail take_detail_that_counts(Span *rest, unsigned ignored) {
  while (rest->size) {
    Detail detail = take_detail(rest);
    if (!(detail.kind->ignored_by & (ignored | NEVER_COMPARED)) &&
        !span_is(detail.arguments, detail.kind->usual))
      return detail;
  }
  return (Detail){};
}

bool layouts_match(const Shape *a, const Shape *b, unsigned ignored) {
  for (uint32_t i = 0; !(ignored & IGNORE_ORDER) && i < a->rank; i++)
    if (a->minor_to_major[i] != b->minor_to_major[i])
      return false;
  Span left = a->layout_details, right = b->layout_details;
  while (!span_equal(left, right)) {
    Detail first = take_detail_that_counts(&left, ignored), second = take_detail_that_counts(&right, ignored);
    if (first.kind != second.kind || !span_equal(first.arguments, second.arguments))
      return false;
  }
  return true;
}

static void check_arguments(Detail detail) {
  Span rest = detail.arguments;
  do {
    expect(&rest, "(");
    if (detail.kind->lists && value_take(&rest, ")"))
      continue;
    do
      detail.kind->take_item(&rest);
    while (detail.kind->lists && value_take(&rest, ","));
    expect(&rest, ")");
  } while (detail.kind->lists && rest.size);
  expect_end(&rest);
}

static void check_details(void *context) {
  const DetailKind *last = nullptr;
  bool has_levels = span_starts_with(*(const Span *)context, "D(");
  for (Span rest = *(const Span *)context; rest.size;) {
    const char *start = rest.data;
    Detail detail = take_detail(&rest);
    REQUIRE(detail.arguments.size && detail.arguments.data > start,
            "expected a detail such as T(8,128) or S(1)");
    if (!detail.kind->name)
      continue;
    REQUIRE(!last || last < detail.kind, "expected %s(...) once, and before %s(...)", detail.kind->name,
            last->name);
    last = detail.kind;
    REQUIRE(has_levels || strcmp(last->name, "P") != 0, "expected a physical shape only on a sparse array");
    if (detail.kind->take_item)
      check_arguments(detail);
  }
}

void layout_check_details(Check *check, const Shape *array) {
  Span details = array->layout_details;
  const char *problem = details.size ? problem_of(check, check_details, &details) : nullptr;
  REQUIRE(!problem, "layout {...:%.*s}: %s", SPAN_FORMAT(span_clip(details, QUOTE_LIMIT)), problem);
}

static int64_t round_up(int64_t size, int64_t multiple) {
  return multiple > 1 ? size_product(size / multiple + (size % multiple != 0), multiple) : size;
}

// Only the first tile pads: the others divide it.
static int64_t tiled_elements(Check *check, const Shape *array) {
  Span rest = array->layout_details;
  Integers tile = {};
  if (value_take(&rest, "T"))
    value_take_integers(&rest, &check->scratch, "()", &tile);
  int64_t count = 1;
  for (uint32_t i = 0; i < array->rank || i < tile.count; i++) {
    int64_t size = i < array->rank ? size_of(array, array->minor_to_major[i]) : 1;
    count = size_product(count, i < tile.count ? round_up(size, tile.items[tile.count - 1 - i]) : size);
  }
  return round_up(count, shape_layout_detail(array, 'L'));
}

static int64_t bytes_of(Check *check, const Shape *shape, bool tiled) {
  if (!is_array(shape))
    return (int64_t)shape->element_count * 8; // a table of pointers
  int64_t elements = tiled ? tiled_elements(check, shape) : elements_in(shape);
  int64_t packed_bits = shape_layout_detail(shape, 'E');
  return packed_bits > 0 ? round_up(size_product(elements, packed_bits), 8) / 8
                         : size_product(elements, (element_type_table[shape->type].bits + 7) / 8);
}

void require_same_bytes(Check *check, const char *what, const Shape *expected, const Shape *found) {
  int64_t wanted = bytes_of(check, expected, false), got = bytes_of(check, found, false);
  REQUIRE(wanted == got || bytes_of(check, expected, true) == bytes_of(check, found, true),
          "%s: expected %" PRId64 " bytes, as in %s, found %" PRId64 " in %s", what, wanted,
          shown(check, expected), got, shown(check, found));
}

static void check_slice_between_spaces(const Check *check, int64_t from, int64_t to) {
  // Memory spaces are not carried all the way into fusion bodies.
  bool fused = facts_of(check, check->computation)->fusion.instruction;
  bool allowed = check->opcode == OP_DYNAMIC_SLICE ? from != DEFAULT_MEMORY || to != HOST_MEMORY
                                                   : from != HOST_MEMORY || to != DEFAULT_MEMORY;
  REQUIRE(allowed && (fused || from != FAST_MEMORY || to == FAST_MEMORY),
          "memory space: expected the operand's S(%" PRId64 "), found S(%" PRId64 ")", from, to);
}

static bool may_change_element_size(Opcode opcode, const Shape *operand) {
  return opcode == OP_CONVERT || opcode == OP_COMPARE || opcode == OP_IS_FINITE || opcode == OP_SCATTER ||
         (opcode == OP_SELECT && operand->type == TYPE_PRED);
}

void require_layout_kept(Check *check) {
  const Shape *result = shape_at(check, focus_site(check));
  for (uint32_t i = 0; is_array(result) && i < operand_count(check); i++) {
    const Shape *operand = operand_shape(check, i);
    if (operand == result || !is_array(operand) || operand->rank != result->rank)
      continue;
    if (check->opcode == OP_DYNAMIC_SLICE || check->opcode == OP_DYNAMIC_UPDATE_SLICE)
      check_slice_between_spaces(check, memory_space(operand), memory_space(result));
    unsigned ignored = IGNORE_TILES | IGNORE_MEMORY_SPACE |
                       (may_change_element_size(check->opcode, operand) ? IGNORE_ELEMENT_SIZE : 0);
    if (!layouts_match(operand, result, ignored)) {
      Shape expected = *result;
      expected.minor_to_major = operand->minor_to_major;
      expected.layout_details = operand->layout_details;
      fail_mismatch(check, phrase(check, "result, which must keep the layout of operand %u", i), &expected,
                    result, ignored);
    }
  }
}
