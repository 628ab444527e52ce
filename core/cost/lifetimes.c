#include "cost/lifetimes.h"

#include "cost/donation.h"
#include "cost/trips.h"

typedef struct {
  Lifetimes *lifetimes;
  Meter *meter;
  Site site;
  uint32_t now;
} Step;

static Value *value_at(const Lifetimes *lifetimes, uint32_t id) {
  return &lifetimes->values.items[id];
}

static uint32_t add_value(Lifetimes *lifetimes, Value value) {
  VECTOR_PUSH(lifetimes->values, value);
  return (uint32_t)lifetimes->values.count - 1;
}

// Gives the place of the first one.
static uint32_t reserve_parts(Lifetimes *lifetimes, uint32_t count) {
  VECTOR_PUSH(lifetimes->parts, count);
  VECTOR_RESERVE(lifetimes->parts, count);
  lifetimes->parts.count += count;
  return (uint32_t)lifetimes->parts.count - count;
}

static void set_part(Lifetimes *lifetimes, uint32_t place, uint32_t value) {
  lifetimes->parts.items[place] = value;
}

static uint32_t add_tuple(Lifetimes *lifetimes, uint32_t first) {
  return add_value(lifetimes, (Value){.parts = first - 1});
}

// NO_INDEX when the value has no such part.
static uint32_t part_of(const Lifetimes *lifetimes, uint32_t id, int64_t index) {
  const uint32_t *count = &lifetimes->parts.items[id == NO_INDEX ? 0 : value_at(lifetimes, id)->parts];
  return index >= 0 && index < *count ? count[1 + index] : NO_INDEX;
}

static inline uint32_t allocate_array(const Step *step, const Shape *shape) {
  double bytes = size_of(&step->meter->sizes, shape).stored;
  if (site_opcode(step->site) == OP_PARAMETER)
    return add_value(step->lifetimes, (Value){.bytes = bytes, .argument = true});
  return add_value(step->lifetimes, (Value){.bytes = bytes, .last_use = step->now});
}

static uint32_t allocate(const Step *step, const Shape *shape) {
  if (shape->kind != SHAPE_TUPLE)
    return allocate_array(step, shape);
  uint32_t first = reserve_parts(step->lifetimes, shape->element_count);
  for (uint32_t i = 0; i < shape->element_count; i++)
    set_part(step->lifetimes, first + i, allocate(step, shape->elements[i]));
  return add_tuple(step->lifetimes, first);
}

static uint32_t operand_value(const Step *step, uint32_t position) {
  if (position >= step->site.instruction->operand_count)
    return NO_INDEX;
  return step->lifetimes->results
      .items[instruction_operands(step->site.computation, step->site.instruction)[position]];
}

static uint32_t tuple_of_operands(const Step *step) {
  uint32_t count = step->site.instruction->operand_count, first = reserve_parts(step->lifetimes, count);
  for (uint32_t i = 0; i < count; i++)
    set_part(step->lifetimes, first + i, operand_value(step, i));
  return add_tuple(step->lifetimes, first);
}

// A pair of the result and the operands, which the done uses.
static uint32_t start_async(const Step *step) {
  uint32_t first = reserve_parts(step->lifetimes, 2);
  set_part(step->lifetimes, first, allocate(step, operation_result(step->site.instruction)));
  set_part(step->lifetimes, first + 1, tuple_of_operands(step));
  return add_tuple(step->lifetimes, first);
}

// What the body only reads stays in its buffer.
static uint32_t finish_loop(const Step *step) {
  const Shape *state = step->site.instruction->shape;
  const Computation *body = site_callee(step->meter->module, step->site, "body");
  if (state->kind != SHAPE_TUPLE)
    return NO_INDEX;
  uint32_t first = reserve_parts(step->lifetimes, state->element_count);
  for (uint32_t i = 0; i < state->element_count; i++) {
    uint32_t kept =
        loop_keeps_element(body, i) ? part_of(step->lifetimes, operand_value(step, 0), i) : NO_INDEX;
    set_part(step->lifetimes, first + i, kept != NO_INDEX ? kept : allocate(step, state->elements[i]));
  }
  return add_tuple(step->lifetimes, first);
}

static inline void use_operands(const Step *step) {
  const uint32_t *operands = instruction_operands(step->site.computation, step->site.instruction);
  for (uint32_t i = 0, count = step->site.instruction->operand_count; i < count; i++)
    value_at(step->lifetimes, step->lifetimes->results.items[operands[i]])->last_use = step->now;
}

// NO_INDEX for an instruction whose result is simply new.
static uint32_t special_value(const Step *step) {
  Opcode opcode = site_opcode(step->site);
  switch (opcode) {
  case OP_PARAMETER: VECTOR_PUSH(step->lifetimes->parameters, step->now); return NO_INDEX;
  case OP_CONSTANT: return add_value(step->lifetimes, (Value){});
  case OP_TUPLE: return tuple_of_operands(step);
  case OP_GET_TUPLE_ELEMENT:
    return part_of(step->lifetimes, operand_value(step, 0), site_integer(step->site, "index"));
  case OP_ASYNC_UPDATE: return operand_value(step, 0);
  case OP_WHILE: use_operands(step); return finish_loop(step);
  default: break;
  }
  if (operation_forwards(step->site))
    return operand_value(step, 0);
  if (operation_starts_async(step->site))
    return start_async(step);
  if (!operation_ends_async(step->site))
    return NO_INDEX;
  use_operands(step);
  return part_of(step->lifetimes, operand_value(step, 0), 0);
}

static uint32_t value_of(const Step *step) {
  Opcode opcode = site_opcode(step->site);
  // Until layouts are assigned, any reshape may turn out to be a bitcast.
  bool forwards = opcode == OP_RESHAPE && !step->meter->module->scheduled;
  uint32_t value = forwards ? operand_value(step, 0) : is_simple(opcode) ? NO_INDEX : special_value(step);
  if (value != NO_INDEX)
    return value;
  use_operands(step);
  const Shape *shape = step->site.instruction->shape;
  return is_simple(opcode) ? allocate_array(step, shape) : allocate(step, shape);
}

static void mark_donations(Lifetimes *lifetimes, Meter *meter, const Computation *entry) {
  // One more than the value of each parameter, by its number.
  int64_t count = (int64_t)lifetimes->parameters.count;
  uint32_t *parameters = ARENA_NEW(&meter->scratch, uint32_t, count);
  for (int64_t i = 0; i < count; i++) {
    uint32_t parameter = lifetimes->parameters.items[i];
    int64_t number = site_integer(site_at(entry, parameter), "parameter_number");
    if (number >= 0 && number < count)
      parameters[number] = lifetimes->results.items[parameter] + 1;
  }
  Donations donations = donations_read(meter->module, &meter->scratch);
  for (size_t i = 0; i < donations.count; i++) {
    Donation donation = donations.items[i];
    bool exists = donation.parameter >= 0 && donation.parameter < count;
    uint32_t id = exists ? parameters[donation.parameter] - 1 : NO_INDEX;
    for (uint32_t depth = 0; depth < donation.path.count; depth++)
      id = part_of(lifetimes, id, donation.path.items[depth]);
    if (id != NO_INDEX)
      value_at(lifetimes, id)->donated = true;
  }
  VECTOR_FREE(donations);
}

// What holds of a tuple holds of its parts.
static void hand_down(Lifetimes *lifetimes, uint32_t end, bool is_entry) {
  for (uint32_t id = (uint32_t)lifetimes->values.count; id-- > 0;) {
    Value *value = value_at(lifetimes, id);
    if (is_entry && value->argument && !value->donated)
      value->last_use = end;
    for (uint32_t i = 0; i < lifetimes->parts.items[value->parts]; i++) {
      Value *part = value_at(lifetimes, part_of(lifetimes, id, i));
      part->last_use = part->last_use > value->last_use ? part->last_use : value->last_use;
      part->donated |= value->donated;
    }
  }
}

void lifetimes_find(Lifetimes *lifetimes, Meter *meter, const Computation *computation) {
  uint32_t count = computation->instruction_count;
  lifetimes->values.count = lifetimes->parts.count = lifetimes->parameters.count = 0;
  reserve_parts(lifetimes, 0); // those of every buffer
  VECTOR_RESERVE(lifetimes->values, 2 * (size_t)count);
  VECTOR_RESIZE(lifetimes->results, count);
  for (uint32_t now = 0; now < count; now++) {
    Step step = {lifetimes, meter, site_at(computation, now), now};
    lifetimes->results.items[now] = value_of(&step);
  }
  value_at(lifetimes, lifetimes->results.items[computation->root])->last_use = count;
  bool is_entry = computation->index == meter->module->entry;
  if (is_entry)
    mark_donations(lifetimes, meter, computation);
  hand_down(lifetimes, count, is_entry);
}

void lifetimes_free(Lifetimes *lifetimes) {
  VECTOR_FREE(lifetimes->values);
  VECTOR_FREE(lifetimes->parts);
  VECTOR_FREE(lifetimes->results);
  VECTOR_FREE(lifetimes->parameters);
}
