#include "verify/readers.h"

#include "graph/device_groups.h"
#include "graph/window.h"
#include "verify/aliases.h"
#include "verify/compression.h"
#include "verify/sharding.h"
#include "verify/syntax.h"

#define KEEP(arena, value) arena_copy(arena, &(value), sizeof(value))

const void *read_integer(Span *rest, Arena *arena) {
  int64_t integer = take_integer(rest);
  return KEEP(arena, integer);
}

const void *read_boolean(Span *rest, Arena *arena) {
  int64_t flag = take_boolean(rest);
  return KEEP(arena, flag);
}

const void *read_integers(Span *rest, Arena *arena) {
  Integers integers = take_integers(rest, arena, "{}");
  return KEEP(arena, integers);
}

const void *read_booleans(Span *rest, Arena *arena) {
  int64_t count = 0;
  for (; next_item(rest, "{}", (uint32_t)count); count++)
    take_boolean(rest);
  return KEEP(arena, count);
}

const void *read_string(Span *rest, Arena *arena) {
  Span content = value_unquote(arena, take_string(rest));
  return KEEP(arena, content);
}

const void *read_shape(Span *rest, Arena *arena) {
  return take_shape(rest, arena);
}

// A tuple of them.
static const void *read_shapes(Span *rest, Arena *arena) {
  const Shape **shapes = ARENA_NEW(arena, const Shape *, count_bytes(*rest, ',') + 1);
  Shape tuple = {.kind = SHAPE_TUPLE, .type = TYPE_UNKNOWN, .elements = shapes};
  for (; next_item(rest, "{}", tuple.element_count); tuple.element_count++)
    shapes[tuple.element_count] = take_shape(rest, arena);
  return KEEP(arena, tuple);
}

// For the parsers in graph/, which take a whole value.
static void accept_whole(Span *rest, const char *problem) {
  REQUIRE(!problem, "%s", problem);
  *rest = (Span){span_end(*rest), 0};
}

static const void *read_groups(Span *rest, Arena *arena) {
  DeviceGroups groups;
  accept_whole(rest, device_groups_parse(arena, *rest, &groups));
  return KEEP(arena, groups);
}

const void *read_integer_lists(Span *rest, Arena *arena) {
  Span ahead = *rest;
  expect(&ahead, "{");
  return read_groups(rest, arena);
}

static const void *read_window(Span *rest, Arena *arena) {
  Window window;
  accept_whole(rest, window_parse(arena, *rest, &window));
  return KEEP(arena, window);
}

static const void *read_padding(Span *rest, Arena *arena) {
  Padding padding;
  accept_whole(rest, padding_parse(arena, *rest, &padding));
  return KEEP(arena, padding);
}

static const void *read_labels(Span *rest, Arena *arena) {
  DimensionLabels labels = {};
  accept_whole(rest, dimension_labels_parse(*rest, &labels));
  return KEEP(arena, labels);
}

static const void *read_slice(Span *rest, Arena *arena) {
  SliceRange *items = ARENA_NEW(arena, SliceRange, count_bytes(*rest, '['));
  SliceRanges ranges = {items, 0};
  while (next_item(rest, "{}", ranges.count)) {
    expect(rest, "[");
    SliceRange range = {.start = take_integer(rest)};
    expect(rest, ":");
    range.limit = take_integer(rest);
    range.stride = value_take(rest, ":") ? take_integer(rest) : 1;
    expect(rest, "]");
    items[ranges.count++] = range;
  }
  return KEEP(arena, ranges);
}

static const void *read_real(Span *rest, Arena *) {
  take_real(rest);
  return nullptr;
}

static void take_payload(Span *rest) {
  Span quoted;
  if (value_take_string(rest, &quoted))
    return;
  if (!span_starts_with(*rest, "{"))
    fail_expected("a string or {...}", *rest);
  take_blob(rest);
}

// The parser has found its end, and it may be megabytes long, so only its start is looked at.
const void *read_backend_config(Span *rest, Arena *) {
  bool opens = rest->size && strchr("{\"'", rest->data[0]);
  accept_whole(rest, opens ? nullptr : "expected a string or {...}");
  return nullptr;
}

const void *read_frontend_attributes(Span *rest, Arena *) {
  for (uint32_t i = 0; next_item(rest, "{}", i); i++) {
    take_key(rest);
    value_skip_space(rest);
    take_payload(rest);
  }
  return nullptr;
}

static bool is_metadata_number(Span key) {
  return span_ends_with(key, "_line") || span_ends_with(key, "_column") || span_is(key, "stack_frame_id");
}

void take_metadata(Span *rest) {
  for (expect(rest, "{"); !value_take(rest, "}"); value_take(rest, ",")) {
    Span key = take_key(rest);
    if (is_metadata_number(key))
      take_integer(rest);
    else if (span_ends_with(key, "_name") || span_is(key, "op_type") || span_is(key, "source_file"))
      take_string(rest);
    else if (take_token(rest).size == 0)
      take_payload(rest);
  }
}

static const void *read_metadata(Span *rest, Arena *) {
  take_metadata(rest);
  return nullptr;
}

static const void *read_statistics(Span *rest, Arena *) {
  for (uint32_t i = 0; next_item(rest, "{}", i); i++) {
    take_key(rest);
    if (i == 0)
      take_integer(rest);
    else
      take_real(rest);
  }
  return nullptr;
}

// Their number.
static const void *read_precisions(Span *rest, Arena *arena) {
  int64_t count = 0;
  for (; next_item(rest, "{}", (uint32_t)count); count++)
    take_choice(rest, "default high highest packed_nibble");
  return KEEP(arena, count);
}

static const void *read_accuracy(Span *rest, Arena *) {
  expect(rest, "{");
  bool mode = span_is(take_choice(rest, "mode tolerance"), "mode");
  expect(rest, "=");
  if (mode)
    take_choice(rest, "default highest");
  for (uint32_t i = 0; !mode && next_item(rest, "{}", i); i++) {
    bool whole = span_is(take_choice(rest, "atol rtol ulps"), "ulps");
    expect(rest, "=");
    if (comes_next(*rest, "-"))
      fail_expected("a tolerance of at least 0", *rest);
    if (whole)
      take_integer(rest);
    else
      take_real(rest);
  }
  expect(rest, "}");
  return nullptr;
}

static const void *read_domain(Span *rest, Arena *arena) {
  unsigned seen = 0;
  for (expect(rest, "{"); !value_take(rest, "}"); value_take(rest, ",")) {
    Span key = take_choice(rest, "kind entry exit");
    expect(rest, "=");
    seen |= span_is(key, "kind") ? 1 : span_is(key, "entry") ? 2 : 4;
    if (span_is(key, "kind"))
      expect(rest, "\"sharding\"");
    else
      read_sharding(rest, arena);
  }
  REQUIRE(seen == 7, "expected kind=, entry= and exit=");
  return nullptr;
}

// New versions come with new releases.
static const void *read_api_version(Span *rest, Arena *) {
  Span version = take_token(rest);
  if (!span_starts_with(version, "API_VERSION_") || span_is(version, "API_VERSION_UNSPECIFIED"))
    fail_expected("a version such as API_VERSION_TYPED_FFI", version);
  return nullptr;
}

static const AttributeSyntax syntaxes[] = {
#define READ(key, reader) {key, reader, nullptr},
#define CHOICE(key, words) {key, nullptr, words},
#include "verify/attributes.def"
#undef READ
#undef CHOICE
};

const AttributeSyntax *instruction_attribute_syntax(Span key) {
  for (size_t i = 0; i < sizeof syntaxes / sizeof *syntaxes; i++)
    if (span_is(key, syntaxes[i].key))
      return &syntaxes[i];
  return nullptr;
}
