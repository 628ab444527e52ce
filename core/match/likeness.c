#include "match/likeness.h"

constexpr int NEIGHBOURS = 8; // that are looked at, on each side of an instruction
constexpr int HUB_USERS = 16; // sharing an operand with this many users says little
constexpr int AGREES = 4;     // the points for a neighbour that both have
constexpr int ENOUGH = 7;
constexpr int TIE_BREAKS = 4;

static int clamp(int value, int low, int high) {
  return value < low ? low : value > high ? high : value;
}

bool is_see_through(const Half *half, uint32_t index) {
  return half_is_free(half, index) && half_at(half, index)->operand_count == 1 &&
         half_weight(half, index) == WEIGHT_LAYOUT;
}

static uint32_t beneath(const Half *half, uint32_t index) {
  return is_see_through(half, index) ? half_operands(half, index).items[0] : index;
}

// By the text as written, which is good enough for a guess.
static bool attributes_alike(const Pairing *pairing, uint32_t a, uint32_t b) {
  const Half *old = &pairing->side[SIDE_A], *new = &pairing->side[SIDE_B];
  AttributeList attributes = instruction_attributes(old->computation, half_at(old, a));
  for (uint32_t i = 0; i < attributes.count; i++) {
    const Attribute *attribute = attributes.items[i];
    if (attribute->calls || span_is(attribute->key, "metadata") || span_is(attribute->key, "channel_id"))
      continue;
    const Attribute *other =
        attribute_named(instruction_attributes(new->computation, half_at(new, b)), attribute->key);
    if (!other || !span_equal(attribute->value, other->value))
      return false;
  }
  return true;
}

static bool same_dimensions(const Shape *a, const Shape *b) {
  bool same = a->kind == b->kind && a->rank == b->rank && a->element_count == b->element_count;
  for (uint32_t i = 0; same && i < a->rank; i++)
    same = a->dimensions[i].size == b->dimensions[i].size;
  return same;
}

static int shape_points(const Shape *a, const Shape *b) {
  if (digest_equal(a->digest, b->digest))
    return 2;
  return same_dimensions(a, b) || (a->type == b->type && a->rank == b->rank) ? 1 : -1;
}

static int quarters_shared(uint64_t a, uint64_t b) {
  return (a | b) ? 4 * __builtin_popcountll(a & b) / __builtin_popcountll(a | b) : 4;
}

static int callee_points(const Pairing *pairing, uint32_t a, uint32_t b) {
  const Half *old = &pairing->side[SIDE_A], *new = &pairing->side[SIDE_B];
  const IndexVector *old_callees = half_callees(old, a), *new_callees = half_callees(new, b);
  if (!old_callees->count || !new_callees->count)
    return 0;
  Sketch x = old->version->sketches[old_callees->items[0]], y = new->version->sketches[new_callees->items[0]];
  return quarters_shared(x.opcodes, y.opcodes) + quarters_shared(x.digests, y.digests) / 2 - 3;
}

// Whether the instructions take their values from a list that has changed, so that their places say nothing.
static bool places_shift(const Pairing *pairing, uint32_t a, uint32_t b) {
  if (half_opcode(&pairing->side[SIDE_A], a) == OP_PARAMETER)
    return pairing->renumbered;
  return half_tuple_size(&pairing->side[SIDE_A], a) != half_tuple_size(&pairing->side[SIDE_B], b);
}

static int content_points(const Pairing *pairing, uint32_t a, uint32_t b) {
  const Half *old = &pairing->side[SIDE_A], *new = &pairing->side[SIDE_B];
  int points = 2 + shape_points(half_at(old, a)->shape, half_at(new, b)->shape);
  // All elements of a tuple agree in their operand.
  if (places_shift(pairing, a, b))
    return points - (half_opcode(old, a) == OP_GET_TUPLE_ELEMENT ? AGREES / 2 : 0);
  if (old->label[a] == new->label[b])
    return 10;
  return points + 2 * attributes_alike(pairing, a, b) + callee_points(pairing, a, b);
}

static int hint_points(const Pairing *pairing, uint32_t a, uint32_t b) {
  Hint old = half_hint(&pairing->side[SIDE_A], a), new = half_hint(&pairing->side[SIDE_B], b);
  int points = old.op_name && new.op_name ? (old.op_name == new.op_name ? 2 : -2) : 0;
  // One helper can be called from many lines.
  return points + (old.line && old.line == new.line ? (old.caller == new.caller ? 2 : 1) : 0);
}

static bool is_among(Indices list, uint32_t index) {
  for (uint32_t i = 0; i < list.count && i < 2 * NEIGHBOURS; i++)
    if (list.items[i] == index)
      return true;
  return false;
}

// What it says of two instructions that they have this operand in common.
static int shared_operand_points(const Half *half, uint32_t operand) {
  uint32_t users = half_users(half, operand).count;
  if (users > 1 && half_is_leaf(half, operand))
    return 1; // every layer has such a user
  return users < HUB_USERS || half_opcode(half, operand) == OP_PARAMETER ? AGREES : AGREES / 2;
}

static int slot_points(Pairing *pairing, uint32_t a, Indices operands, uint32_t slot) {
  Half *old = &pairing->side[SIDE_A], *new = &pairing->side[SIDE_B];
  uint32_t b = slot < operands.count ? operands.items[slot] : NO_INDEX;
  if (b != NO_INDEX && old->partner[a] == b)
    return shared_operand_points(old, a);
  if (!half_is_free(old, a) && is_among(operands, old->partner[a]))
    return AGREES - 1;
  if (b == NO_INDEX)
    return 0;
  if (old->partner[beneath(old, a)] == beneath(new, b))
    return AGREES - 1;
  if (half_is_free(old, a) && half_is_free(new, b))
    return old->label[a] == new->label[b];
  return -2;
}

static int operand_points(Pairing *pairing, uint32_t a, uint32_t b) {
  Indices old = half_operands(&pairing->side[SIDE_A], a), new = half_operands(&pairing->side[SIDE_B], b);
  int points = 0;
  for (uint32_t slot = 0; slot < old.count; slot += 1 + (old.count - 1) / NEIGHBOURS)
    points += slot_points(pairing, old.items[slot], new, slot);
  return clamp(points, -AGREES, 3 * AGREES);
}

static uint32_t beyond(Half *half, uint32_t user) {
  return is_see_through(half, user) && half_users(half, user).count ? half_users(half, user).items[0] : user;
}

// Whether `a` and `b` are the same operand of a user and its partner.
static bool fill_one_slot(const Pairing *pairing, uint32_t user, uint32_t a, uint32_t b) {
  const Half *old = &pairing->side[SIDE_A], *new = &pairing->side[SIDE_B];
  Indices x = half_operands(old, user), y = half_operands(new, old->partner[user]);
  for (uint32_t slot = 0; slot < x.count && slot < y.count && slot < 8 * NEIGHBOURS; slot++)
    if (x.items[slot] == a && y.items[slot] == b)
      return true;
  return false;
}

static int user_points(Pairing *pairing, uint32_t a, uint32_t b) {
  Half *old = &pairing->side[SIDE_A], *new = &pairing->side[SIDE_B];
  if (a == old->computation->root && b == new->computation->root)
    return 2 * AGREES;
  Indices x = half_users(old, a), y = half_users(new, b);
  if (!x.count || !y.count)
    return x.count == y.count;
  int points = 0;
  for (uint32_t i = 0; i < x.count && i < NEIGHBOURS; i++) {
    uint32_t user = x.items[i];
    if (!half_is_free(old, user) && is_among(y, old->partner[user]))
      points += fill_one_slot(pairing, user, a, b) ? AGREES : AGREES - 1;
  }
  if (points)
    return clamp(points, 0, 3 * AGREES);
  if (old->partner[beyond(old, x.items[0])] == beyond(new, y.items[0]))
    return AGREES - 1;
  if (half_is_free(old, x.items[0]) && half_is_free(new, y.items[0]))
    return old->label[x.items[0]] == new->label[y.items[0]];
  return -2;
}

// With another opcode, an instruction must take the very place of the old one.
static int replacement_points(Pairing *pairing, uint32_t a, uint32_t b) {
  const Half *old = &pairing->side[SIDE_A], *new = &pairing->side[SIDE_B];
  uint32_t operand_count = half_at(old, a)->operand_count;
  if (half_opcode(old, a) == OP_PARAMETER || half_opcode(new, b) == OP_PARAMETER ||
      half_at(old, a)->calls != half_at(new, b)->calls || operand_count != half_at(new, b)->operand_count ||
      !same_dimensions(half_at(old, a)->shape, half_at(new, b)->shape))
    return 0;
  int users = user_points(pairing, a, b);
  bool fits = operand_count && pairing_same_operands(pairing, a, b)
                  ? users > 0
                  : users >= AGREES && half_weight(old, a) == half_weight(new, b) &&
                        operand_points(pairing, a, b) >= clamp((int)operand_count, 0, 2);
  return fits ? ENOUGH : 0;
}

int likeness(Pairing *pairing, uint32_t a, uint32_t b) {
  int points = pairing_same_opcode(pairing, a, b)
                   ? content_points(pairing, a, b) + hint_points(pairing, a, b) +
                         operand_points(pairing, a, b) + user_points(pairing, a, b)
                   : replacement_points(pairing, a, b);
  if (points < ENOUGH)
    return 0;
  bool same_name = strcmp(half_name(&pairing->side[SIDE_A], a), half_name(&pairing->side[SIDE_B], b)) == 0;
  return clamp(points * TIE_BREAKS + 2 * same_name + (a == b), 0, LIKENESS_LIMIT - 1);
}
