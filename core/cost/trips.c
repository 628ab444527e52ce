#include "cost/trips.h"

#include <math.h>

#include "cost/sizes.h"
#include "graph/field.h"
#include "graph/value.h"

// A counter takes a handful of steps to follow. The limit also bounds the recursion.
constexpr int STEP_LIMIT = 64;

constexpr int WHOLE = -1;
constexpr int NO_ELEMENT = -2;

// An integer: an element of the loop's state (WHOLE if that is no tuple, or NO_ELEMENT) plus a constant.
typedef struct {
  bool known;
  int64_t element;
  double offset;
} Term;

// The fusions and calls that were entered on the way.
typedef struct Frame {
  Site call;
  const struct Frame *outer;
} Frame;

typedef struct {
  const Module *module;
  int steps_left;
} Tracer;

static const Term UNKNOWN = {};

static Term constant_term(Site site) {
  TypeFamily family = element_type_table[site.instruction->shape->type].family;
  int64_t value = 0;
  bool whole = (family == FAMILY_SIGNED || family == FAMILY_UNSIGNED) &&
               value_integer(site_attribute(site, "literal"), &value);
  return (Term){whole, NO_ELEMENT, (double)value};
}

static Term sum_of(Term a, Term b, double sign) {
  if (!a.known || !b.known || (b.element != NO_ELEMENT && (a.element != NO_ELEMENT || sign < 0)))
    return UNKNOWN;
  return (Term){true, a.element == NO_ELEMENT ? b.element : a.element, a.offset + sign * b.offset};
}

static bool widens(Site convert) {
  ElementTypeInfo from = element_type_table[site_operand_shape(convert, 0)->type];
  ElementTypeInfo to = element_type_table[convert.instruction->shape->type];
  return from.family == to.family && from.bits <= to.bits;
}

// The value of an instruction, or of one element of it.
static Term trace(Tracer *tracer, const Frame *frame, Site site, int64_t element) {
  if (!site.instruction || tracer->steps_left-- <= 0)
    return UNKNOWN;
  Site first = site_operand(site, 0);
  Opcode opcode = site_opcode(site);
  switch (opcode) {
  case OP_CONSTANT: return constant_term(site);
  case OP_PARAMETER:
    if (!frame)
      return (Term){true, element, 0};
    return trace(tracer, frame->outer, site_operand(frame->call, site_integer(site, "parameter_number")),
                 element);
  case OP_GET_TUPLE_ELEMENT:
    return element == WHOLE ? trace(tracer, frame, first, site_integer(site, "index")) : UNKNOWN;
  case OP_TUPLE: return trace(tracer, frame, site_operand(site, element), WHOLE);
  case OP_ADD:
  case OP_SUBTRACT: {
    Term left = trace(tracer, frame, first, WHOLE);
    return sum_of(left, trace(tracer, frame, site_operand(site, 1), WHOLE), opcode == OP_ADD ? 1 : -1);
  }
  case OP_FUSION:
  case OP_CALL:
    return trace(tracer, &(Frame){site, frame}, site_root(operation_body(tracer->module, site)), element);
  default: {
    bool same_value = opcode == OP_COPY || opcode == OP_RESHAPE || (opcode == OP_CONVERT && widens(site)) ||
                      operation_forwards(site);
    return same_value ? trace(tracer, frame, first, element) : UNKNOWN;
  }
  }
}

static Term term_of(const Module *module, const Frame *frame, Site site, int64_t element) {
  return trace(&(Tracer){module, STEP_LIMIT}, frame, site, element);
}

// A value that the condition reads: what it is at first, and what each trip adds.
typedef struct {
  bool known;
  double start, step;
} Progression;

static Progression progression_of(const Module *module, Site loop, Term term) {
  if (!term.known || term.element == NO_ELEMENT)
    return (Progression){term.known, term.offset, 0};
  Term start = term_of(module, nullptr, site_operand(loop, 0), term.element);
  Term next = term_of(module, nullptr, site_root(site_callee(module, loop, "body")), term.element);
  bool known = start.known && start.element == NO_ELEMENT && next.known && next.element == term.element;
  return (Progression){known, start.offset + term.offset, next.offset};
}

// The trips while `start + trips * step` stands in the direction to zero.
static bool solve(Span direction, double start, double step, double *trips) {
  if (span_is(direction, "NE")) {
    *trips = start == 0 || step == 0 ? 0 : -start / step;
    return start == 0 || (*trips > 0 && *trips == floor(*trips));
  }
  bool above = span_is(direction, "GT") || span_is(direction, "GE");
  if (!above && !span_is(direction, "LT") && !span_is(direction, "LE"))
    return false;
  double distance = (above ? start : -start) + (direction.data[1] == 'E');
  double progress = above ? -step : step;
  *trips = distance > 0 && progress > 0 ? ceil(distance / progress) : 0;
  return distance <= 0 || progress > 0;
}

static bool counted_trips(const Module *module, Site loop, double *trips) {
  Site test = site_root(site_callee(module, loop, "condition"));
  Frame wrapper = {test, nullptr};
  const Computation *wrapped = test.instruction ? operation_body(module, test) : nullptr;
  test = wrapped ? site_root(wrapped) : test;
  if (!test.instruction || site_opcode(test) != OP_COMPARE)
    return false;
  Progression sides[2];
  for (int i = 0; i < 2; i++)
    sides[i] = progression_of(module, loop,
                              term_of(module, wrapped ? &wrapper : nullptr, site_operand(test, i), WHOLE));
  return sides[0].known && sides[1].known &&
         solve(site_attribute(test, "direction"), sides[0].start - sides[1].start,
               sides[0].step - sides[1].step, trips);
}

bool loop_trip_count(const Module *module, Site loop, Arena *arena, double *trips) {
  Field config = field_parse(arena, SPAN("backend_config"), site_attribute(loop, "backend_config"));
  const Field *stated = field_at(&config, "known_trip_count");
  // JSON from protobuf leaves out a zero.
  const Field *count = field_child(stated, SPAN("n"));
  int64_t integer = 0;
  if (stated && (!count || value_integer(count->text, &integer)) && integer >= 0) {
    *trips = (double)integer;
    return true;
  }
  return counted_trips(module, loop, trips);
}

bool loop_keeps_element(const Computation *body, uint32_t element) {
  Site root = site_root(body);
  Site value = root.instruction && site_opcode(root) == OP_TUPLE ? site_operand(root, element) : (Site){};
  if (!value.instruction || site_opcode(value) != OP_GET_TUPLE_ELEMENT)
    return false;
  Site state = site_operand(value, 0);
  return state.instruction && site_opcode(state) == OP_PARAMETER && site_integer(value, "index") == element;
}
