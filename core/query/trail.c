#include "query/trail.h"

#include "cost/trips.h"
#include "script/glue.h"

static bool loop_keeps_part(const Index *index, const Trail *trail, Site loop) {
  return trail->depth > 0 && loop_keeps_element(site_callee(index->module, loop, "body"),
                                                (uint32_t)trail->elements[trail->depth - 1]);
}

// What the caller passes for the parameter at which the trail stands; none when that is no single operand.
static Site argument_of(const Index *index, const Trail *trail, Caller caller) {
  switch (site_opcode(caller.site)) {
  case OP_ASYNC_START:
  case OP_CALL:
  case OP_FUSION: return site_operand(caller.site, site_integer(trail->site, "parameter_number"));
  case OP_CONDITIONAL: return site_operand(caller.site, (int64_t)caller.branch + 1);
  case OP_WHILE: return loop_keeps_part(index, trail, caller.site) ? site_operand(caller.site, 0) : (Site){};
  default: return (Site){};
  }
}

bool trail_is_at_border(Index *index, const Trail *trail) {
  if (site_opcode(trail->site) != OP_PARAMETER)
    return false;
  Callers callers = index_callers(index, trail->site.computation);
  return callers.count > 0 && argument_of(index, trail, callers.items[0]).instruction;
}

static bool step_to(Trail *trail, Site next) {
  if (!next.instruction)
    return false;
  trail->lost = trail->steps++ >= TRAIL_STEPS;
  Opcode left = site_opcode(trail->site);
  trail->from_done = left == OP_ASYNC_DONE || (trail->from_done && left != OP_ASYNC_START);
  trail->site = next;
  return !trail->lost;
}

bool trail_leave_by(const Index *index, Trail *trail, Caller caller) {
  return step_to(trail, argument_of(index, trail, caller));
}

static bool leave(Index *index, Trail *trail) {
  Callers callers = index_callers(index, trail->site.computation);
  if (callers.count == 1)
    return trail_leave_by(index, trail, callers.items[0]);
  return trail->call_depth > 0 &&
         trail_leave_by(index, trail, (Caller){.site = trail->calls[--trail->call_depth]});
}

static bool enter(Index *index, Trail *trail) {
  const Computation *body = operation_body(index->module, trail->site);
  if (body && index_callers(index, body).count > 1) {
    trail->lost = trail->call_depth == TRAIL_DEPTH;
    if (trail->lost)
      return false;
    trail->calls[trail->call_depth++] = trail->site;
  }
  return step_to(trail, site_root(body));
}

// Shardy's annotations of several values give a tuple of their operands.
static bool makes_tuple(Site site) {
  return site_opcode(site) == OP_TUPLE ||
         (site_opcode(site) == OP_CUSTOM_CALL && site.instruction->operand_count > 1 &&
          span_starts_with(operation_target(site), "xla.sdy."));
}

bool trail_advance(Index *index, Trail *trail) {
  Site site = trail->site, first = site_operand(site, 0);
  Opcode opcode = site_opcode(site);
  if (opcode == OP_PARAMETER)
    return leave(index, trail);
  if (opcode == OP_GET_TUPLE_ELEMENT && first.instruction) {
    trail->lost = trail->depth == TRAIL_DEPTH;
    if (trail->lost)
      return false;
    trail->elements[trail->depth++] = site_integer(site, "index");
    return step_to(trail, first);
  }
  if (trail->depth > 0 && makes_tuple(site))
    return step_to(trail, site_operand(site, trail->elements[--trail->depth]));
  if (operation_ends_async(site) || opcode == OP_ASYNC_UPDATE || operation_forwards(site) ||
      (opcode == OP_WHILE && loop_keeps_part(index, trail, site)))
    return step_to(trail, first);
  return (opcode != OP_ASYNC_START || trail->from_done) && enter(index, trail);
}

const Shape *trail_shape(const Trail *trail) {
  const Shape *shape = operation_result(trail->site.instruction);
  for (uint32_t i = trail->depth;
       i-- > 0 && trail->elements[i] >= 0 && trail->elements[i] < shape->element_count;)
    shape = shape->elements[trail->elements[i]];
  return shape;
}

void trail_refuse(lua_State *lua, const Index *index, Site site) {
  script_raise(lua,
               "%s:%d:%d: %s is too far from what computes it: a query follows a value for %d steps, through "
               "tuples and shared functions %d deep",
               index->module->path, (int)site.instruction->line, (int)site.instruction->column,
               site_name(site), TRAIL_STEPS, TRAIL_DEPTH);
}
