#include "verify/instruction.h"

#include "verify/buffers.h"
#include "verify/callees.h"
#include "verify/layouts.h"
#include "verify/operations.h"
#include "verify/origin.h"
#include "verify/sharding.h"

// Shapes that are left out can double with each line.
constexpr int INFERRED_SIZE_LIMIT = 1 << 16;
constexpr int INFERRED_DEPTH_LIMIT = 64;

static uint8_t inspect_array(Check *check, const Shape *array) {
  for (uint32_t i = 0; i < array->rank; i++)
    REQUIRE(size_of(array, i) != UNBOUNDED_SIZE, "result: expected a bound for each dimension, found %s",
            shown(check, array));
  REQUIRE(array->rank == 0 || (array->type != TYPE_TOKEN && array->type != TYPE_OPAQUE),
          "result: expected no dimensions on a token or an opaque value, found %s", shown(check, array));
  layout_check_details(check, array);
  elements_in(array);
  if (array->type != TYPE_UNKNOWN)
    return 0;
  check_note_novelty(check, "element type", array->type_name);
  return HOLDS_UNKNOWN_TYPE;
}

// Checks a shape by itself, once for all who have it, and gives its marks.
static uint8_t inspect_shape(Check *check, const Shape *shape) {
  uint32_t marks = shape->text.size ? digest_map_get(&check->shape_marks, shape->digest) : NO_INDEX;
  if (marks != NO_INDEX)
    return (uint8_t)marks;
  marks = shape->kind == SHAPE_ARRAY    ? inspect_array(check, shape)
          : shape->kind == SHAPE_BUFFER ? HOLDS_BUFFER
                                        : 0;
  REQUIRE(shape->kind != SHAPE_BUFFER || shape->elements[0]->kind == SHAPE_ARRAY,
          "result: expected an array in a buffer, found %s", shown(check, shape));
  for (uint32_t i = 0; i < shape->element_count; i++)
    marks |= inspect_shape(check, shape->elements[i]);
  if (shape->text.size)
    *digest_map_slot(&check->shape_marks, shape->digest) = marks;
  return (uint8_t)marks;
}

static void record_shape(Check *check, const Shape *shape) {
  Facts *facts = facts_of(check, check->computation);
  uint32_t index = instruction_index(check->computation, check->instruction);
  facts->marks[index] = inspect_shape(check, shape);
  facts->shapes[index] = shape;
  facts->has_buffers |= facts->marks[index] & HOLDS_BUFFER;
}

static void record_declared_shape(Check *check) {
  record_shape(check, check->declared);
}

static size_t count_parts(const Shape *shape, size_t count, int depth) {
  REQUIRE(count < INFERRED_SIZE_LIMIT && depth < INFERRED_DEPTH_LIMIT,
          "expected a shape: one that is left out may have at most %d parts, %d deep", INFERRED_SIZE_LIMIT,
          INFERRED_DEPTH_LIMIT);
  count += 1 + shape->rank;
  for (uint32_t i = 0; i < shape->element_count; i++)
    count = count_parts(shape->elements[i], count, depth + 1);
  return count;
}

static void require_one_precision(Check *check) {
  const Shape *first = nullptr;
  for (uint32_t i = 0; i < operand_count(check); i++) {
    const Shape *shape = without_buffer(operand_shape(check, i));
    if (!holds(shape, FLOATS))
      continue;
    first = first ? first : shape;
    REQUIRE(shape->type == first->type,
            "operand %u: expected %.*s like the others, as precision may not be mixed, found %s", i,
            SPAN_FORMAT(first->type_name), shown(check, shape));
  }
}

static void check_result(Check *check, unsigned flags, const Shape *inferred) {
  if (!check->declared || ((flags & OVERRULES) && !shapes_match(inferred, check->declared, COMPATIBLE))) {
    count_parts(inferred, 0, 0);
    record_shape(check, inferred);
  } else if (!(flags & OVERRULES)) {
    unsigned ignored =
        flags & PASSES_ON ? as_stored(check, flags & ORDER_ONLY ? IGNORE_DETAILS : 0) : as_computed(check);
    REQUIRE_MATCH(check, inferred, check->declared, ignored, "result");
  }
}

static void check_operation(Check *check) {
  const Operation *operation = &operation_table[check->opcode];
  unsigned flags = operation->flags;
  int count = flags & MORE_OPERANDS ? ANY_OPERANDS : opcode_table[check->opcode].operand_count;
  REQUIRE(count == ANY_OPERANDS || operand_count(check) == (uint32_t)count, "operands: expected %d, found %u",
          count, operand_count(check));
  REQUIRE(check->declared || (flags & INFERABLE),
          "expected a shape, which cannot be inferred for this operation");
  if (facts_of(check, check->computation)->has_buffers)
    buffers_check_place(check);
  if (!check->options.allow_mixed_precision && !(flags & MIXES_FLOATS))
    require_one_precision(check);
  check->arena = !check->declared || (flags & OVERRULES) ? &check->lasting : &check->scratch;
  check_result(check, flags, operation->rule(check));
  if (check->options.layout_sensitive && (flags & KEEPS_LAYOUT))
    require_layout_kept(check);
}

// The attributes that any instruction may have, and that must fit its shape.
static void check_annotations(Check *check) {
  for (uint32_t i = 0; i < check->attributes.count; i++) {
    const Attribute *attribute = check->attributes.items[i];
    if (span_is(attribute->key, "sharding"))
      check_run(check, check_sharding);
    else if (span_is(attribute->key, "origin"))
      check_run(check, check_origin);
  }
}

// Whether the operation's rule has all that it needs. What it lacks is new to us, or has been reported.
static bool can_apply_rule(Check *check, AttributeReview review) {
  Site site = focus_site(check);
  unsigned flags = operation_table[check->opcode].flags, marks = *marks_at(check, site);
  for (uint32_t i = 0; i < operand_count(check); i++) {
    if (!operand_shape(check, i))
      return false;
    marks |= *marks_at(check, site_known_operand(site, i));
  }
  return check->opcode != OP_UNKNOWN && !(review.unknown && (flags & EVOLVING)) &&
         (!(marks & HOLDS_UNKNOWN_TYPE) || (flags & PASSES_ON));
}

void instruction_check(Check *check) {
  Site site = focus_site(check);
  const char *name = site_name(site);
  if (!strchr(name, '.') && element_type_named(span_of(name)) != TYPE_UNKNOWN)
    check_report(check, "name: expected one that no element type has, found %s", name);
  bool shaped = !check->declared || check_run(check, record_declared_shape);
  if (check->opcode == OP_UNKNOWN)
    check_note_novelty(check, "opcode", instruction_opcode_name(check->module, check->instruction));
  AttributeReview review = attributes_review(check);
  bool applicable = can_apply_rule(check, review);
  check->verification->unverified += !applicable || review.unknown;
  if (shaped && applicable && review.valid && check_run(check, check_operation))
    *marks_at(check, site) |= SOUND;
  if (check->instruction->calls)
    check_run(check, callees_check_caller);
  if (shape_at(check, site))
    check_annotations(check);
  Facts *facts = facts_of(check, check->computation);
  facts->has_async |=
      check->opcode == OP_ASYNC_UPDATE || opcode_has(check->opcode, TRAIT_ASYNC_START | TRAIT_ASYNC_DONE);
}

void instruction_check_anew(Check *check, const Shape *operands, const Shape *result) {
  AttributeReview review = attributes_review(check);
  VECTOR_RESIZE(check->operands, operands->element_count);
  for (uint32_t i = 0; i < operands->element_count; i++)
    check->operands.items[i] = operands->elements[i];
  check->declared = result;
  if (check_run(check, record_declared_shape) && review.valid && !review.unknown)
    check_run(check, check_operation);
}
