#include "verify/callees.h"

#include "verify/attributes.h"
#include "verify/shapes.h"

static Span thread_named(Check *check, AttributeList attributes, const char *key) {
  const Attribute *attribute = attribute_named(attributes, span_of(key));
  Span rest = attribute ? attribute->value : SPAN(""), quoted;
  return value_take_string(&rest, &quoted) ? value_unquote(&check->lasting, quoted) : SPAN("main");
}

Span start_thread(Check *check, Site start) {
  return thread_named(check, instruction_attributes(start.computation, start.instruction),
                      "async_execution_thread");
}

static void note_call(Check *check, Site caller, const Attribute *attribute, Facts *callee) {
  const Facts *own = facts_of(check, caller.computation);
  Opcode opcode = site_opcode(caller);
  callee->called = true;
  if (opcode == OP_FUSION) {
    callee->fusion = caller;
  } else if (opcode == OP_WHILE && span_is(attribute->key, "body")) {
    callee->loop = caller;
    callee->loop_count++;
  } else if (opcode == OP_ASYNC_START) {
    callee->start = caller;
    callee->start_count++;
  }
  // XLA moves all that a start calls to the start's thread, whatever the text says.
  if (opcode == OP_ASYNC_START || (own->thread_imposed && !callee->start_count)) {
    callee->thread = opcode == OP_ASYNC_START ? start_thread(check, caller) : own->thread;
    callee->thread_imposed = true;
  }
}

void callees_survey(Check *check) {
  for (size_t index = check->module->computations.count; index-- > 0;) {
    const Computation *computation = module_computation(check->module, (uint32_t)index);
    Facts *facts = facts_of(check, computation);
    if (!facts->thread_imposed)
      facts->thread = thread_named(check, computation->attributes, "execution_thread");
    for (uint32_t i = computation->instruction_count; i-- > 0;) {
      Site site = {computation, &computation->instructions[i]};
      if (!site.instruction->calls)
        continue;
      AttributeList attributes = instruction_attributes(computation, site.instruction);
      for (uint32_t k = 0; k < attributes.count; k++)
        for (uint32_t c = 0; c < attributes.items[k]->callee_count; c++)
          note_call(check, site, attributes.items[k], &check->facts[attributes.items[k]->callees[c]]);
    }
  }
}

// Gives its number, or reports it and gives -1.
static int64_t parameter_number(Check *check, Site site, const Instruction **numbered, uint32_t count) {
  const int64_t *number = check->values[attribute_at(site, "parameter_number")->id];
  if (number && *number >= 0 && *number < count && !numbered[*number])
    return *number;
  check_focus(check, site.computation, site.instruction);
  if (number && *number >= 0 && *number < count)
    check_report(check, "parameter number: expected one of its own, found %" PRId64 ", which %%%s has",
                 *number, instruction_name(site.computation, numbered[*number]));
  else if (number)
    check_report(
        check,
        "parameter number: expected one in [0, %u), as %%%.*s has that many parameters, found %" PRId64,
        count, SPAN_FORMAT(site.computation->name), *number);
  return -1;
}

void callees_sign(Check *check, const Computation *computation) {
  Facts *facts = facts_of(check, computation);
  uint32_t count = 0;
  for (uint32_t i = 0; i < computation->instruction_count; i++)
    count += instruction_opcode(&computation->instructions[i]) == OP_PARAMETER;
  const Instruction **numbered = ARENA_NEW(&check->lasting, const Instruction *, (size_t)count + 1);
  const Shape **shapes = ARENA_NEW(&check->lasting, const Shape *, count);
  bool known = facts->shapes[computation->root];
  for (uint32_t i = 0; i < computation->instruction_count; i++) {
    Site site = {computation, &computation->instructions[i]};
    if (site_opcode(site) != OP_PARAMETER)
      continue;
    int64_t number = parameter_number(check, site, numbered, count);
    known = known && number >= 0 && facts->shapes[i];
    if (number >= 0) {
      numbered[number] = site.instruction;
      shapes[number] = facts->shapes[i];
    }
  }
  if (!known)
    return;
  Shape parameters = {.kind = SHAPE_TUPLE, .type = TYPE_UNKNOWN, .element_count = count, .elements = shapes};
  facts->parameters = arena_copy(&check->lasting, &parameters, sizeof parameters);
  facts->first_parameter = numbered[0];
  facts->result = facts->shapes[computation->root];
}

static bool has_side_effect(Site site) {
  switch (site_opcode(site)) {
  case OP_CUSTOM_CALL: return flag_at(site, "custom_call_has_side_effect");
  case OP_SEND:
  case OP_RECV:
  case OP_RNG:
  case OP_RNG_GET_AND_UPDATE_STATE:
  case OP_INFEED:
  case OP_OUTFEED:
  case OP_UNKNOWN: return true;
  default: return opcode_has(site_opcode(site), TRAIT_COLLECTIVE | TRAIT_ASYNC_START | TRAIT_ASYNC_DONE);
  }
}

static void check_fusion_body(Check *check, const Computation *body) {
  check_focus(check, body, nullptr);
  bool *used = ARENA_NEW(&check->lasting, bool, body->instruction_count);
  for (uint32_t i = body->instruction_count; i-- > 0;) {
    const Instruction *instruction = &body->instructions[i];
    for (uint32_t k = 0; k < instruction->operand_count; k++)
      used[instruction_operands(body, instruction)[k]] = true;
    bool root = i == body->root;
    if (root ? !used[i] : used[i] || has_side_effect((Site){body, instruction}))
      continue;
    check_focus(check, body, instruction);
    check_report(check, root ? "users of a fusion's root: expected none, found one"
                             : "users in a fusion's body: expected one, or a side effect, found none");
  }
}

// On the main thread, a start wraps one operation, unless it is marked as a group of collectives.
static void check_wrapped_body(Check *check, const Computation *body) {
  const Facts *facts = facts_of(check, body);
  check_focus(check, facts->start.computation, nullptr);
  if (!span_is(facts->thread, "main") ||
      frontend_attribute_at(check, facts->start, "_collectives_group").data)
    return;
  for (uint32_t i = 0; i < body->instruction_count; i++) {
    Opcode opcode = instruction_opcode(&body->instructions[i]);
    if (i != body->root && opcode != OP_PARAMETER && opcode != OP_GET_TUPLE_ELEMENT) {
      check_focus(check, body, &body->instructions[i]);
      check_report(check,
                   "the computation that %%%s wraps: expected only parameters and a root, found this too",
                   site_name(facts->start));
      return;
    }
  }
}

void callees_check_body(Check *check, const Computation *computation) {
  const Facts *facts = facts_of(check, computation);
  if (facts->fusion.instruction)
    check_fusion_body(check, computation);
  if (facts->start.instruction)
    check_wrapped_body(check, computation);
}

void callees_check_caller(Check *check) {
  if (check->opcode == OP_ASYNC_START || check->opcode == OP_ASYNC_UPDATE || check->opcode == OP_ASYNC_DONE ||
      check->opcode == OP_UNKNOWN)
    return;
  for (uint32_t k = 0; k < check->attributes.count; k++) {
    const Attribute *attribute = check->attributes.items[k];
    for (uint32_t c = 0; c < attribute->callee_count; c++) {
      Site start = check->facts[attribute->callees[c]].start;
      REQUIRE(!start.instruction,
              "%.*s: expected a computation that no async-start wraps, found that of %%%s",
              SPAN_FORMAT(attribute->key), site_name(start));
    }
  }
}

const Facts *signature_of(const Check *check, const Computation *callee) {
  const Facts *facts = facts_of(check, callee);
  if (!facts->result)
    check_give_up();
  return facts;
}

const Computation *callee_of(Check *check, const char *key) {
  const Attribute *attribute = attribute_of(check, key);
  REQUIRE(attribute, "expected the attribute %s, found none", key);
  REQUIRE(attribute->callee_count == 1, "%s: expected one computation, found %u", key,
          attribute->callee_count);
  const Computation *callee = module_computation(check->module, attribute->callees[0]);
  signature_of(check, callee);
  return callee;
}

void require_parameter_count(const Check *check, const Computation *callee, uint32_t count) {
  uint32_t found = signature_of(check, callee)->parameters->element_count;
  REQUIRE(found == count, "parameters of %%%.*s: expected %u, found %u", SPAN_FORMAT(callee->name), count,
          found);
}

const Facts *callee_taking(Check *check, const char *key, uint32_t count) {
  const Computation *callee = callee_of(check, key);
  require_parameter_count(check, callee, count);
  return facts_of(check, callee);
}
