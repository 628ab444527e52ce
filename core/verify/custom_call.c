// Custom calls: their constraints and aliases, and the few targets that XLA itself gives rules.
#include "verify/aliases.h"
#include "verify/layouts.h"
#include "verify/literal.h"
#include "verify/operations.h"
#include "verify/syntax.h"

static void check_constraints(Check *check) {
  const Shape *constraints = value_of(check, "operand_layout_constraints");
  if (!constraints)
    return;
  REQUIRE(constraints->element_count == operand_count(check),
          "operand_layout_constraints: expected %u, one for each operand, found %u", operand_count(check),
          constraints->element_count);
  for (uint32_t i = 0; i < operand_count(check); i++)
    REQUIRE_MATCH(check, operand_shape(check, i), constraints->elements[i], COMPATIBLE,
                  "operand_layout_constraints, for operand %u", i);
}

static void check_aliases(Check *check, Aliases aliases, const Shape *operands, unsigned ignored) {
  const char *key = "output_to_operand_aliasing";
  bool any_shapes =
      frontend_attribute_at(check, focus_site(check), "xla_skip_custom_call_alias_shape_check").data;
  for (uint32_t i = 0; i < aliases.count; i++) {
    const Shape *input = aliased_input(check, key, aliases.items[i], operands);
    aliased_output(check, key, aliases.items[i], check->declared);
    // A single element may be kept in a register.
    unsigned leeway = is_array(input) && elements_in(input) == 1 ? IGNORE_MEMORY_SPACE : 0;
    if (!any_shapes)
      require_alias(check, aliases.items[i], operands, check->declared, as_stored(check, ignored | leeway));
  }
}

static void require_buffers_aliased(Check *check, const Shape *shape, Digest place, const char *where) {
  for (uint32_t i = 0; is_tuple(shape) && i < shape->element_count; i++)
    require_buffers_aliased(check, shape->elements[i], digest_with(place, i), where);
  if (shape->kind != SHAPE_BUFFER)
    return;
  uint32_t count = check_tally(check, place) - 1;
  REQUIRE(count == 1, "output_to_operand_aliasing: expected one alias for the buffer %s in %s, found %u",
          shown(check, shape), where, count);
}

// An operand that an async chain binds late has no marks.
static bool may_hold_buffer(const Check *check, uint32_t position) {
  return position >= check->instruction->operand_count ||
         (*marks_at(check, site_known_operand(focus_site(check), position)) & HOLDS_BUFFER);
}

// A buffer is updated in place: each that goes in comes out once, and none comes from nowhere.
static void check_buffers(Check *check, Aliases aliases) {
  digest_map_free(&check->tally);
  for (uint32_t i = 0; i < aliases.count; i++) {
    check_tally(check, place_key(output_root(), aliases.items[i].output));
    check_tally(check, place_key(input_root(aliases.items[i].input_number), aliases.items[i].input));
  }
  for (uint32_t i = 0; i < operand_count(check); i++)
    if (may_hold_buffer(check, i))
      require_buffers_aliased(check, operand_shape(check, i), input_root(i), phrase(check, "operand %u", i));
  require_buffers_aliased(check, check->declared, output_root(), "the result");
}

// Pin makes a buffer of an array, and Unpin the reverse.
static void check_pinning(Check *check, bool pin, Aliases aliases) {
  REQUIRE(operand_count(check) == 1, "operands: expected 1, found %u", operand_count(check));
  const Shape *array = pin ? array_operand(check, 0, ANY_TYPE) : array_result(check, ANY_TYPE);
  const Shape *buffer = pin ? check->declared : operand_shape(check, 0);
  const char *where = pin ? "result" : "operand 0";
  REQUIRE(buffer->kind == SHAPE_BUFFER, "%s: expected a buffer, found %s", where, shown(check, buffer));
  REQUIRE_MATCH(check, array, without_buffer(buffer), as_stored(check, 0) & ~IGNORE_DYNAMIC,
                "the array in the buffer of %s", where);
  REQUIRE(aliases.count == 1, "output_to_operand_aliasing: expected one alias, found %u", aliases.count);
}

// FanOut makes a tuple of views of one buffer, and FanIn one buffer of them again. Only the first is an
// alias.
static void check_fan(Check *check, bool out, Aliases aliases) {
  REQUIRE(!out || operand_count(check) == 1, "operands: expected 1, found %u", operand_count(check));
  const Shape *one = out ? operand_shape(check, 0) : check->declared;
  const Shape *many = out ? check->declared : infer_tuple(check);
  const char *where = out ? "result" : "operands";
  REQUIRE(one->kind == SHAPE_BUFFER, "%s: expected a buffer, found %s", out ? "operand 0" : "result",
          shown(check, one));
  REQUIRE(is_tuple(many) && many->element_count >= 2, "%s: expected at least 2 buffers, found %s", where,
          shown(check, many));
  digest_map_free(&check->tally);
  for (uint32_t i = 0; i < many->element_count; i++) {
    REQUIRE_MATCH(check, one, many->elements[i], as_stored(check, 0) & ~IGNORE_DYNAMIC, "buffer %u of the %s",
                  i, where);
    // An operand that an async chain binds late is no instruction.
    REQUIRE(out || i >= check->instruction->operand_count ||
                check_tally(check,
                            number_key(instruction_operands(check->computation, check->instruction)[i])) == 1,
            "operand %u: expected a buffer of its own, found that of an earlier operand", i);
  }
  const Alias *alias = aliases.items;
  REQUIRE(aliases.count == 1 && alias->input_number == 0 &&
              (!out || (alias->output.count == 1 && alias->output.items[0] == 0)),
          "output_to_operand_aliasing: expected %s: (0, {}) alone", out ? "{0}" : "{}");
}

static void require_no_operands(const Check *check, Span target) {
  REQUIRE(operand_count(check) == 0, "operands of %.*s: expected none, found %u", SPAN_FORMAT(target),
          operand_count(check));
}

const Shape *infer_custom_call(Check *check) {
  const Attribute *literal = attribute_of(check, "literal");
  if (literal)
    read_now(check, literal, read_shaped_literal);
  check_constraints(check);
  Span target = word_of(check, "custom_call_target");
  Aliases aliases = aliases_of(check, "output_to_operand_aliasing");
  bool pinning = span_is(target, "Pin") || span_is(target, "Unpin");
  if (aliases.count)
    check_aliases(check, aliases, infer_tuple(check), pinning ? IGNORE_BUFFER : 0);
  if (pinning) {
    check_pinning(check, span_is(target, "Pin"), aliases);
  } else if (words_have("FanOut FanIn", target)) {
    check_fan(check, span_is(target, "FanOut"), aliases);
  } else if (span_is(target, "CreateBuffer")) {
    require_no_operands(check, target);
    REQUIRE(check->declared->kind == SHAPE_BUFFER, "result: expected a buffer, found %s",
            shown(check, check->declared));
  } else if (span_is(target, "GetRngSeed")) {
    require_no_operands(check, target);
    return scalar_of(check, TYPE_U64);
  } else if (facts_of(check, check->computation)->has_buffers) {
    check_buffers(check, aliases);
  }
  if (check->options.layout_sensitive && words_have("LayoutConstraint MoveToHost MoveToDevice", target))
    require_layout_kept(check);
  return check->declared;
}
