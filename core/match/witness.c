// Finds the instruction whose metadata says best where an edit comes from.
#include "graph/site.h"
#include "match/entries.h"

constexpr int FURTHEST_STEPS = 8;
constexpr int MOST_NEIGHBOURS = 256;

static bool has_line(Witness witness) {
  return witness.instruction && version_hint(witness.version, witness.computation, witness.instruction).line;
}

static Witness witness_in(Version *version, const Computation *computation, uint32_t index) {
  return (Witness){version, computation, index == NO_INDEX ? nullptr : &computation->instructions[index]};
}

static Witness witness_at(const Half *half, uint32_t index) {
  return witness_in(half->version, half->computation, index);
}

static Indices users_of(Witness value) {
  return value.instruction ? version_users(value.version, value.computation,
                                           instruction_index(value.computation, value.instruction))
                           : (Indices){};
}

static Witness first_user(Witness value) {
  return witness_in(value.version, value.computation,
                    users_of(value).count ? users_of(value).items[0] : NO_INDEX);
}

static uint32_t slot_in(Witness user, Witness value) {
  for (uint32_t slot = 0; slot < user.instruction->operand_count && slot < MOST_NEIGHBOURS; slot++)
    if (instruction_operand(user.computation, user.instruction, slot) == value.instruction)
      return slot;
  return NO_INDEX;
}

// A loop's body comes before its condition. Null when it calls nothing.
static const Computation *first_callee(Witness call) {
  const IndexVector *callees = version_callees(call.version, call.computation, call.instruction);
  return callees->count ? module_computation(call.version->module, callees->items[0]) : nullptr;
}

static Witness parameter_of(Witness call, uint32_t number) {
  const Computation *callee = first_callee(call);
  return witness_in(call.version, callee,
                    callee ? version_parameter(call.version, callee, number) : NO_INDEX);
}

static Witness element_of(Witness tuple, uint32_t position) {
  Indices users = users_of(tuple);
  for (uint32_t i = 0; i < users.count && i < MOST_NEIGHBOURS; i++) {
    if (site_integer(site_at(tuple.computation, users.items[i]), "index") == position)
      return witness_in(tuple.version, tuple.computation, users.items[i]);
  }
  return (Witness){};
}

// What the value is called inside the call or loop that `user` hands it to, if that is all `user` does.
static Witness handed_on(Witness value, Witness user) {
  Opcode opcode = instruction_opcode(user.instruction);
  if (passes_operands_as_parameters(opcode))
    return parameter_of(user, slot_in(user, value));
  Witness loop = opcode == OP_TUPLE ? first_user(user) : (Witness){};
  if (loop.instruction && instruction_opcode(loop.instruction) == OP_WHILE)
    return element_of(parameter_of(loop, 0), slot_in(user, value));
  return (Witness){};
}

// The first instruction with a line that computes something from the value, or else the last that passes it
// on.
static Witness consumer(Witness value) {
  Witness found = {};
  for (int step = 0; step < FURTHEST_STEPS; step++) {
    Witness user = first_user(value);
    if (!user.instruction)
      break;
    Witness inside = handed_on(value, user);
    found = has_line(user) ? user : found;
    if (!inside.instruction && has_line(user) &&
        version_weight(user.version, user.computation, user.instruction) > WEIGHT_LAYOUT)
      break;
    value = inside.instruction ? inside : user;
  }
  return found;
}

// A fusion that has no line of its own takes the last one in its body.
static Witness last_inside(Witness call) {
  const Computation *callee = first_callee(call);
  for (uint32_t back = 1; callee && back <= callee->instruction_count && back <= MOST_NEIGHBOURS; back++)
    if (has_line(witness_in(call.version, callee, callee->instruction_count - back)))
      return witness_in(call.version, callee, callee->instruction_count - back);
  return (Witness){};
}

static bool is_users(Witness witness) {
  return version_hint(witness.version, witness.computation, witness.instruction).is_users;
}

// The nearest call that passes the test.
static Witness nearest_caller(const Edit *edit, bool (*test)(Witness)) {
  const Pairing *pairing = edit->pairing;
  int side = edit_side(edit);
  for (int step = 0; step < FURTHEST_STEPS && pairing->caller; step++, pairing = pairing->caller)
    if (test(witness_at(&pairing->caller->side[side], pairing->call.at[side])))
      return witness_at(&pairing->caller->side[side], pairing->call.at[side]);
  return (Witness){};
}

static Witness nearest_with_line(const Edit *edit) {
  const Half *half = edit_half(edit);
  Witness self = {half->version, half->computation, half_at(half, edit_at(edit))};
  // JAX gives constants no line. One that has a line got it from a call that was inlined.
  bool is_constant = half_opcode(half, edit_at(edit)) == OP_CONSTANT;
  if ((has_line(self) && !is_constant) || half_is_entry_parameter(half, edit_at(edit)))
    return self;
  for (uint32_t i = edit->members.count; !is_constant && i-- > 0;)
    if (has_line(witness_at(half, edit->members.items[i])))
      return witness_at(half, edit->members.items[i]);
  Witness found = last_inside(self);
  found = found.instruction ? found : consumer(self);
  if (!found.instruction && !has_line(self))
    found = nearest_caller(edit, has_line);
  const Pairing *caller = edit->pairing->caller;
  if (!found.instruction && !has_line(self) && caller)
    found = consumer(witness_at(&caller->side[edit_side(edit)], edit->pairing->call.at[edit_side(edit)]));
  return found.instruction ? found : self;
}

Witness edit_witness(const Edit *edit) {
  if (!edit->pairing)
    return (Witness){};
  // The frames of a jitted library function end at its own jit. The user's line is then on the call.
  Witness found = nearest_with_line(edit);
  Witness call = is_users(found) ? found : nearest_caller(edit, is_users);
  return call.instruction ? call : found;
}
