// The shapes along a generic async chain: ((operands), result, context...), bound a part at a time.
#include "verify/async.h"

#include "verify/aliases.h"
#include "verify/callees.h"
#include "verify/instruction.h"
#include "verify/operations.h"
#include "verify/structure.h"

enum { OPERANDS, RESULT, CONTEXT };

static bool is_chain_shape(const Shape *shape) {
  return is_tuple(shape) && shape->element_count >= 2 && is_tuple(shape->elements[OPERANDS]);
}

// `()` is a prefix of anything, and a tuple of a longer one.
static bool is_prefix(const Shape *part, const Shape *whole, unsigned ignored) {
  if (!is_tuple(part))
    return shapes_match(part, whole, ignored);
  if (part->element_count > (is_tuple(whole) ? whole->element_count : 0))
    return false;
  for (uint32_t i = 0; i < part->element_count; i++)
    if (!is_prefix(part->elements[i], whole->elements[i], ignored))
      return false;
  return true;
}

static void require_prefix(Check *check, const char *what, const Shape *part, const Shape *whole) {
  unsigned ignored = as_stored(check, 0);
  if (!is_prefix(part, whole, ignored))
    fail_mismatch(check, what, whole, part, ignored);
}

static void require_within_callee(Check *check, const Facts *callee) {
  const Shape *const *parts = check->declared->elements;
  require_prefix(check, "operands in its shape, as far as they go like the callee's parameters",
                 parts[OPERANDS], callee->parameters);
  require_prefix(check, "result in its shape, as far as it goes like the callee's", parts[RESULT],
                 callee->result);
}

// The operands from `first` on are the ones that its shape lists from `bound` on.
static void require_newly_bound(Check *check, uint32_t first, uint32_t bound) {
  const Shape *listed = check->declared->elements[OPERANDS];
  REQUIRE(listed->element_count == bound + operand_count(check) - first,
          "operands in its shape: expected %u, as many as are bound so far, found %u",
          bound + operand_count(check) - first, listed->element_count);
  for (uint32_t i = first; i < operand_count(check); i++)
    REQUIRE_MATCH(check, listed->elements[bound + i - first], operand_shape(check, i), as_stored(check, 0),
                  "operand %u, as its shape lists it", i);
}

const Shape *infer_async_step(Check *check) {
  if (check->opcode != OP_ASYNC_START)
    require_operands_from(check, 1);
  REQUIRE(check->opcode == OP_ASYNC_DONE || is_chain_shape(check->declared),
          "result: expected ((operands), result, context...), found %s", shown(check, check->declared));
  return check->declared;
}

// A start may alias what is only bound later, so its aliases are read against the callee.
static void check_start_aliases(Check *check, const Facts *callee) {
  Aliases aliases = aliases_of(check, "output_to_operand_aliasing");
  const Shape *declared = check->declared;
  const Shape **parts = ARENA_NEW(&check->scratch, const Shape *, declared->element_count);
  for (uint32_t i = 0; i < declared->element_count; i++)
    parts[i] = i == OPERANDS ? callee->parameters : i == RESULT ? callee->result : declared->elements[i];
  const Shape *bound = tuple_of(check, declared->element_count, parts);
  for (uint32_t i = 0; i < aliases.count; i++) {
    REQUIRE(aliases.items[i].output.count > 0,
            "output_to_operand_aliasing: expected an index into the result, found {}");
    require_alias(check, aliases.items[i], callee->parameters, bound, as_stored(check, IGNORE_BUFFER));
  }
}

const Shape *infer_async_start(Check *check) {
  infer_async_step(check);
  const Facts *callee = facts_of(check, callee_of(check, "calls"));
  Span thread = start_thread(check, focus_site(check));
  REQUIRE(span_equal(thread, callee->thread),
          "async_execution_thread: expected \"%.*s\", as on %%%s, found \"%.*s\"",
          SPAN_FORMAT(callee->thread), site_name(callee->start), SPAN_FORMAT(thread));
  require_within_callee(check, callee);
  require_newly_bound(check, 0, 0);
  check_start_aliases(check, callee);
  return check->declared;
}

static bool names_context(Integers index) {
  return index.count > 0 && index.items[0] == CONTEXT;
}

static void check_update(Check *check, const Facts *callee) {
  const Shape *before = operand_shape(check, 0), *after = check->declared;
  REQUIRE(is_chain_shape(before), "operand 0: expected ((operands), result, context...), found %s",
          shown(check, before));
  if (!callee->incomplete)
    require_within_callee(check, callee);
  require_prefix(check, "operands that were bound before, as far as they go", before->elements[OPERANDS],
                 after->elements[OPERANDS]);
  require_prefix(check, "result that was bound before, as far as it goes", before->elements[RESULT],
                 after->elements[RESULT]);
  require_newly_bound(check, 1, before->elements[OPERANDS]->element_count);
  Aliases aliases = aliases_of(check, "output_to_operand_aliasing");
  for (uint32_t i = 0; i < aliases.count; i++) {
    Alias alias = aliases.items[i];
    REQUIRE(alias.input_number == 0 && names_context(alias.input) && names_context(alias.output),
            "output_to_operand_aliasing: expected contexts alone, as in {2}: (0, {2}), found %s: (%" PRId64
            ", %s)",
            index_text(check, alias.output), alias.input_number, index_text(check, alias.input));
    require_alias(check, alias, TUPLE(check, before), after, as_stored(check, IGNORE_BUFFER));
  }
}

// Across a loop's boundary, an equal computation will do.
static const Computation *wrapped_computation(Check *check, Site start) {
  const Computation *wrapped = site_callee(check->module, start, "calls");
  const Computation *named = attribute_of(check, "calls") ? callee_of(check, "calls") : wrapped;
  REQUIRE(named == wrapped ||
              (start.computation != check->computation && same_structure(check, named, wrapped)),
          "calls: expected %%%.*s, as on %%%s, found %%%.*s", SPAN_FORMAT(wrapped->name), site_name(start),
          SPAN_FORMAT(named->name));
  return wrapped;
}

static void note_late_binding(Check *check, Facts *callee, Site previous) {
  callee->detoured |= site_known_operand(focus_site(check), 0).instruction != previous.instruction;
  const Shape *result = check->opcode == OP_ASYNC_DONE ? check->declared : check->declared->elements[RESULT];
  bool binds = operand_count(check) > 1 || (is_prefix(callee->result, result, COMPATIBLE) &&
                                            !shapes_match(callee->result, result, COMPATIBLE));
  if (callee->detoured && binds && !callee->incomplete) {
    callee->incomplete = true;
    callee->errors_superseded = check->verification->errors.count;
  }
}

// At the done, all is bound, so the operation can be checked anew. This moves the focus.
static void check_completed(Check *check, const Computation *wrapped, const Shape *bound) {
  const Shape *result = check->declared;
  require_prefix(check, "result that was bound before, as far as it goes", bound->elements[RESULT], result);
  check_focus(check, wrapped, site_root(wrapped).instruction);
  instruction_check_anew(check, bound->elements[OPERANDS], result);
}

void async_check_step(Check *check, Site previous, Site start) {
  if (!(*marks_at(check, start) & *marks_at(check, previous) & SOUND))
    check_give_up();
  const Computation *wrapped = wrapped_computation(check, start);
  const Facts *callee = signature_of(check, wrapped);
  if (wrapped->implied)
    note_late_binding(check, facts_of(check, wrapped), previous);
  const Span *thread = value_of(check, "async_execution_thread");
  Span expected = start_thread(check, start);
  REQUIRE(!thread || span_equal(*thread, expected),
          "async_execution_thread: expected \"%.*s\", as on %%%s, found \"%.*s\"", SPAN_FORMAT(expected),
          site_name(start), SPAN_FORMAT(*thread));
  if (check->opcode == OP_ASYNC_UPDATE) {
    check_update(check, callee);
    return;
  }
  if (callee->incomplete) {
    check_completed(check, wrapped, shape_at(check, previous));
    return;
  }
  REQUIRE_MATCH(check, callee->parameters, shape_at(check, previous)->elements[OPERANDS], COMPATIBLE,
                "operands that are bound by %%%s, which must be all that the callee takes",
                site_name(previous));
  REQUIRE_MATCH(check, callee->result, check->declared, as_stored(check, 0), "result, like the callee's");
}
