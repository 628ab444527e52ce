#include "verify/aliases.h"

#include "verify/shapes.h"
#include "verify/syntax.h"

typedef enum { ON_INSTRUCTION, IN_HEADER, DONORS } AliasForm;

static Alias take_alias(Span *rest, Arena *arena, AliasForm form) {
  Alias alias = {};
  if (form != DONORS) {
    alias.output = take_integers(rest, arena, "{}");
    expect(rest, ":");
  }
  expect(rest, "(");
  alias.input_number = take_integer(rest);
  expect(rest, ",");
  alias.input = take_integers(rest, arena, "{}");
  if (form == IN_HEADER && value_take(rest, ","))
    alias.must = span_is(take_choice(rest, "may-alias must-alias"), "must-alias");
  expect(rest, ")");
  return alias;
}

static const void *read_aliases(Span *rest, Arena *arena, AliasForm form) {
  Alias *items = ARENA_NEW(arena, Alias, count_bytes(*rest, '('));
  Aliases aliases = {items, 0};
  // The list may end in a comma.
  while (next_item(rest, "{}", aliases.count) && !value_take(rest, "}")) {
    Alias alias = take_alias(rest, arena, form);
    items[aliases.count++] = alias;
  }
  return arena_copy(arena, &aliases, sizeof aliases);
}

const void *read_operand_aliases(Span *rest, Arena *arena) {
  return read_aliases(rest, arena, ON_INSTRUCTION);
}

const void *read_header_aliases(Span *rest, Arena *arena) {
  return read_aliases(rest, arena, IN_HEADER);
}

const void *read_donors(Span *rest, Arena *arena) {
  return read_aliases(rest, arena, DONORS);
}

Aliases aliases_of(const Check *check, const char *key) {
  const Aliases *aliases = value_of(check, key);
  return aliases ? *aliases : (Aliases){};
}

const char *index_text(Check *check, Integers index) {
  check->text.count = 0;
  for (uint32_t i = 0; i < index.count && check->text.count < QUOTE_LIMIT; i++)
    text_format(&check->text, "%s%" PRId64, i ? "," : "", index.items[i]);
  return phrase(check, "{%s}", arena_copy_span(&check->scratch, text_span(&check->text)).data);
}

const Shape *aliased_input(Check *check, const char *key, Alias alias, const Shape *inputs) {
  const char *input = check->instruction ? "operand" : "parameter";
  REQUIRE(alias.input_number >= 0 && alias.input_number < inputs->element_count,
          "%s: expected an %s number in [0, %u), found %" PRId64, key,
          check->instruction ? input : "entry parameter", inputs->element_count, alias.input_number);
  const Shape *whole = inputs->elements[alias.input_number], *part = subshape(whole, alias.input);
  REQUIRE(part, "%s: expected an index into %s %" PRId64 ", %s, found %s", key, input, alias.input_number,
          shown(check, whole), index_text(check, alias.input));
  return part;
}

const Shape *aliased_output(Check *check, const char *key, Alias alias, const Shape *result) {
  const Shape *part = subshape(result, alias.output);
  REQUIRE(part, "%s: expected an index into the result, %s, found %s", key, shown(check, result),
          index_text(check, alias.output));
  return part;
}

void require_alias(Check *check, Alias alias, const Shape *inputs, const Shape *result, unsigned ignored) {
  const char *key = "output_to_operand_aliasing";
  const Shape *input = aliased_input(check, key, alias, inputs);
  const Shape *output = aliased_output(check, key, alias, result);
  REQUIRE_MATCH(check, input, output, ignored, "output %s, which aliases operand %" PRId64,
                index_text(check, alias.output), alias.input_number);
}

Digest place_key(Digest root, Integers index) {
  for (uint32_t i = 0; i < index.count; i++)
    root = digest_with(root, (uint64_t)index.items[i]);
  return root;
}
