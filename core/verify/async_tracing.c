// Following a value that is in flight through tuples, barriers and the state of loops.
#include "verify/async.h"
#include "verify/attributes.h"
#include "verify/syntax.h"

// A value is followed this far. It also ends the circles that a loop's state can make.
constexpr int STEP_LIMIT = 4096;

// The tuple indices that are still to be taken, innermost first.
typedef struct Index {
  int64_t position;
  const struct Index *outer;
} Index;

// A stack of the ways that are left to try.
typedef struct Way {
  Site site;
  const Index *index;
  const struct Way *next;
} Way;

typedef struct {
  Check *check;
  const Way *ways;
  uint32_t steps;
} Trace;

// Calls that only say how their operand is sharded.
static bool is_annotation(Check *check, Site site) {
  return words_have("Sharding LocalToGlobalShape GlobalToLocalShape xla.sdy.LocalToGlobalShape "
                    "xla.sdy.GlobalToLocalShape xla.sdy.FuncResultSharding",
                    string_at(check, site, "custom_call_target"));
}

bool async_passes_through(Check *check, Site site) {
  Opcode opcode = site_opcode(site);
  return opcode == OP_TUPLE || opcode == OP_GET_TUPLE_ELEMENT || opcode == OP_OPT_BARRIER ||
         opcode == OP_COPY || opcode == OP_DOMAIN || (opcode == OP_CUSTOM_CALL && is_annotation(check, site));
}

// The last that is added is tried first.
static void add_way(Trace *trace, Site site, const Index *index) {
  if (trace->steps++ < STEP_LIMIT)
    trace->ways = arena_copy(&trace->check->scratch, &(Way){site, index, trace->ways}, sizeof(Way));
}

static void add_operand(Trace *trace, Site site, int64_t position, const Index *index) {
  if (position >= 0 && position < site.instruction->operand_count)
    add_way(trace, site_known_operand(site, (uint32_t)position), index);
}

static void step_into_tuple(Trace *trace, Site tuple, const Index *index) {
  if (index)
    add_operand(trace, tuple, index->position, index->outer);
  for (uint32_t i = tuple.instruction->operand_count; !index && i-- > 0 && trace->steps < STEP_LIMIT;)
    add_operand(trace, tuple, i, nullptr);
}

static void step_back(Trace *trace, Site site, const Index *index) {
  Check *check = trace->check;
  const Facts *facts = facts_of(check, site.computation);
  Opcode opcode = site_opcode(site);
  if (opcode == OP_TUPLE) {
    step_into_tuple(trace, site, index);
  } else if (opcode == OP_GET_TUPLE_ELEMENT) {
    const Attribute *position = attribute_at(site, "index");
    Index inner = {.outer = index};
    if (position && value_integer(position->value, &inner.position))
      add_operand(trace, site, 0, arena_copy(&check->scratch, &inner, sizeof inner));
  } else if (opcode == OP_PARAMETER && facts->loop_count == 1) {
    add_way(trace, site_root(site.computation), index);
    add_operand(trace, facts->loop, 0, index);
  } else if (opcode == OP_WHILE) {
    const Computation *body = site_callee(check->module, site, "body");
    add_operand(trace, site, 0, index);
    if (body)
      add_way(trace, site_root(body), index);
  } else if (async_passes_through(check, site)) {
    add_operand(trace, site, 0, index);
  }
}

Site async_producer(Check *check, Site value) {
  Trace trace = {.check = check};
  for (add_way(&trace, value, nullptr); trace.ways;) {
    const Way *way = trace.ways;
    trace.ways = way->next;
    Opcode opcode = site_opcode(way->site);
    if (opcode_has(opcode, TRAIT_ASYNC_START) || opcode == OP_ASYNC_UPDATE || opcode == OP_UNKNOWN)
      return way->site;
    step_back(&trace, way->site, way->index);
  }
  return (Site){};
}

static void carry_roots(Check *check, Site caller) {
  AttributeList attributes = instruction_attributes(caller.computation, caller.instruction);
  for (uint32_t k = 0; k < attributes.count; k++)
    for (uint32_t c = 0; c < attributes.items[k]->callee_count; c++)
      check->facts[attributes.items[k]->callees[c]].root_carried = true;
}

static void carry_operands(Check *check, Site site) {
  Opcode opcode = site_opcode(site);
  bool carried = *marks_at(check, site) & CARRIED, calls = opcode == OP_CALL || opcode == OP_CONDITIONAL;
  if (carried && calls)
    carry_roots(check, site);
  // What an unknown operation does with a value is not known, so it is given the benefit of the doubt.
  if (opcode == OP_WHILE || opcode == OP_UNKNOWN ||
      (carried && (calls || opcode == OP_ASYNC_UPDATE || async_passes_through(check, site))))
    for (uint32_t i = 0; i < site.instruction->operand_count; i++)
      *marks_at(check, site_known_operand(site, i)) |= CARRIED;
}

// Users come after operands and callers after callees, so one pass backwards does it.
void async_mark_carried(Check *check) {
  for (size_t index = check->module->computations.count; index-- > 0;) {
    const Computation *computation = module_computation(check->module, (uint32_t)index);
    const Facts *facts = facts_of(check, computation);
    if (facts->root_carried || facts->loop_count)
      *marks_at(check, site_at(computation, computation->root)) |= CARRIED;
    for (uint32_t i = computation->instruction_count; i-- > 0;)
      carry_operands(check, (Site){computation, &computation->instructions[i]});
  }
}
