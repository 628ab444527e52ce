// Tuples, calls, fusions, loops and branches.
#include "verify/aliases.h"
#include "verify/callees.h"
#include "verify/operations.h"
#include "verify/sharding.h"

const Shape *infer_tuple(Check *check) {
  return tuple_of(check, operand_count(check), check->operands.items);
}

const Shape *infer_get_tuple_element(Check *check) {
  const Shape *tuple = operand_shape(check, 0);
  int64_t index = integer_or(check, "index", 0);
  REQUIRE(is_tuple(tuple), "operand 0: expected a tuple, found %s", shown(check, tuple));
  REQUIRE(index >= 0 && index < tuple->element_count, "index: expected one in [0, %u), found %" PRId64,
          tuple->element_count, index);
  return tuple->elements[index];
}

const Shape *infer_same(Check *check) {
  return operand_shape(check, 0);
}

static void require_argument(Check *check, uint32_t position, const Computation *callee, uint32_t number) {
  REQUIRE_MATCH(check, parameter_shape(facts_of(check, callee), number), operand_shape(check, position),
                as_stored(check, 0), "operand %u, for parameter %u of %%%.*s", position, number,
                SPAN_FORMAT(callee->name));
}

static void require_same_thread(const Check *check, const Computation *callee) {
  const Facts *own = facts_of(check, check->computation);
  Span found = facts_of(check, callee)->thread;
  REQUIRE(own->thread_imposed || span_equal(own->thread, found),
          "execution_thread of %%%.*s: expected its caller's, \"%.*s\", found \"%.*s\"",
          SPAN_FORMAT(callee->name), SPAN_FORMAT(own->thread), SPAN_FORMAT(found));
}

static void check_composite(Check *check) {
  Site site = focus_site(check);
  Span attributes = frontend_attribute_at(check, site, "composite.attributes");
  Span version = frontend_attribute_at(check, site, "composite.version");
  int64_t number = 0;
  REQUIRE(frontend_attribute_at(check, site, "composite.name").size > 0,
          "frontend_attributes: expected a composite.name on a composite call, found none");
  REQUIRE(!attributes.data || attributes.size > 0,
          "composite.attributes: expected {} or more, found an empty string");
  REQUIRE(!version.data || (value_integer(arena_copy_span(&check->scratch, version), &number) && number >= 0),
          "composite.version: expected an integer of at least 0, found \"%.*s\"",
          SPAN_FORMAT(span_clip(version, 40)));
}

static void require_operand_aliases(Check *check, const Shape *result, unsigned ignored) {
  Aliases aliases = aliases_of(check, "output_to_operand_aliasing");
  const Shape *operands = aliases.count ? infer_tuple(check) : nullptr;
  for (uint32_t i = 0; i < aliases.count; i++)
    require_alias(check, aliases.items[i], operands, result, as_stored(check, ignored));
}

const Shape *infer_call(Check *check) {
  const Computation *callee = callee_of(check, "to_apply");
  require_parameter_count(check, callee, operand_count(check));
  for (uint32_t i = 0; i < operand_count(check); i++)
    require_argument(check, i, callee, i);
  if (flag_of(check, "is_composite"))
    check_composite(check);
  const Shape *result = facts_of(check, callee)->result;
  require_operand_aliases(check, result, IGNORE_DYNAMIC);
  return result;
}

// A fusion may have more operands than its body reads.
const Shape *infer_fusion(Check *check) {
  const Computation *callee = callee_of(check, "calls");
  const Facts *body = facts_of(check, callee);
  REQUIRE(callee->index != check->module->entry,
          "calls: expected a body of its own, found the entry computation");
  REQUIRE(body->fusion.instruction == check->instruction,
          "calls: expected a body of its own, found %%%.*s, which is that of %%%s", SPAN_FORMAT(callee->name),
          site_name(body->fusion));
  require_operands_from(check, body->parameters->element_count);
  for (uint32_t i = 0; i < body->parameters->element_count; i++)
    require_argument(check, i, callee, i);
  require_same_thread(check, callee);
  // Tiles and memory spaces are not carried all the way into fusion bodies, nor into what nothing calls.
  const Facts *own = facts_of(check, check->computation);
  bool loose = own->fusion.instruction || (!own->called && check->computation->index != check->module->entry);
  require_operand_aliases(check, check->declared, loose ? IGNORE_TILES | IGNORE_MEMORY_SPACE : 0);
  return body->result;
}

// A computation that takes one operand of the focus, on the same thread.
static const Facts *require_branch(Check *check, const Computation *callee, uint32_t position) {
  require_parameter_count(check, callee, 1);
  require_argument(check, position, callee, 0);
  require_same_thread(check, callee);
  return facts_of(check, callee);
}

const Shape *infer_while(Check *check) {
  const Computation *body = callee_of(check, "body"), *condition = callee_of(check, "condition");
  const Facts *step = require_branch(check, body, 0), *test = require_branch(check, condition, 0);
  REQUIRE_MATCH(check, scalar_of(check, TYPE_PRED), test->result, COMPATIBLE,
                "result of the condition, %%%.*s", SPAN_FORMAT(condition->name));
  // An async chain that the state carries may have more of its shape bound after the body.
  if (!step->has_async)
    REQUIRE_MATCH(check, operand_shape(check, 0), step->result, COMPATIBLE,
                  "result of the body, %%%.*s, like its state", SPAN_FORMAT(body->name));
  Site first = {};
  require_same_sharding(check, &first, focus_site(check));
  require_same_sharding(check, &first, site_root(body));
  require_same_sharding(check, &first, (Site){body, step->first_parameter});
  require_same_sharding(check, &first, (Site){condition, test->first_parameter});
  return step->result;
}

// Gives their number. Those of a conditional on a pred go into `pair`.
static uint32_t find_branches(Check *check, uint32_t pair[2], const uint32_t **branches) {
  const Shape *selector = operand_shape(check, 0);
  REQUIRE(is_scalar(selector) && (selector->type == TYPE_PRED || selector->type == TYPE_S32),
          "operand 0: expected pred[] or s32[] to choose the branch, found %s", shown(check, selector));
  const Attribute *listed = attribute_of(check, "branch_computations");
  if (selector->type == TYPE_PRED) {
    REQUIRE(!listed,
            "expected true_computation and false_computation for a pred[], found branch_computations");
    pair[0] = callee_of(check, "true_computation")->index;
    pair[1] = callee_of(check, "false_computation")->index;
    *branches = pair;
    return 2;
  }
  REQUIRE(listed && listed->callee_count > 0 && !attribute_of(check, "true_computation") &&
              !attribute_of(check, "false_computation"),
          "expected branch_computations alone for an s32[], with at least one branch");
  *branches = listed->callees;
  return listed->callee_count;
}

const Shape *infer_conditional(Check *check) {
  require_operands_from(check, 1);
  uint32_t pair[2];
  const uint32_t *branches;
  uint32_t count = find_branches(check, pair, &branches);
  REQUIRE(operand_count(check) == count + 1,
          "operands: expected %u, the selector and one for each branch, found %u", count + 1,
          operand_count(check));
  const Shape *result = check->declared;
  Site first = {};
  require_same_sharding(check, &first, focus_site(check));
  for (uint32_t i = 0; i < count; i++) {
    const Computation *branch = module_computation(check->module, branches[i]);
    const Shape *returned = require_branch(check, branch, i + 1)->result;
    result = result ? result : returned;
    REQUIRE_MATCH(check, returned, result, as_stored(check, 0), "result, like that of %%%.*s",
                  SPAN_FORMAT(branch->name));
    require_same_sharding(check, &first, site_root(branch));
  }
  return result;
}
