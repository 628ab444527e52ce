#include "match/pairing.h"

// The most edits that pairing by line may leave and still win over a cheaper pairing: one exchange.
constexpr int ONE_EXCHANGE = 2;

static uint64_t label_of(const Half *half, uint32_t index) {
  uint64_t label = half->own[index].low;
  const IndexVector *callees = half_callees(half, index);
  for (size_t i = 0; i < callees->count; i++)
    label = key_with(label, version_summary(half->version, callees->items[i])->graph.low);
  return label;
}

Pairing *pairing_new(Arena *arena, Version *versions, Couple computations) {
  static const Computation absent = {};
  Pairing *pairing = ARENA_NEW(arena, Pairing, 1);
  pairing->lead = NO_INDEX;
  for (int side = 0; side < SIDES; side++) {
    Half *half = &pairing->side[side];
    uint32_t index = computations.at[side];
    half->version = &versions[side];
    half->computation = index == NO_INDEX ? &absent : module_computation(half->version->module, index);
    half->own = index == NO_INDEX ? nullptr : half->version->canon->forms.items[index].own;
    half->count = half->computation->instruction_count;
    half->partner = no_indices(arena, half->count);
    half->edit = no_indices(arena, half->count);
    half->label = ARENA_NEW(arena, uint64_t, half->count);
    for (uint32_t i = 0; half->own && i < half->count; i++)
      half->label[i] = label_of(half, i);
  }
  return pairing;
}

void pairing_join_all(Pairing *pairing, const Couples *couples) {
  for (size_t i = 0; i < couples->count; i++) {
    const uint32_t *at = couples->items[i].at;
    if (half_is_free(&pairing->side[SIDE_A], at[SIDE_A]) && half_is_free(&pairing->side[SIDE_B], at[SIDE_B]))
      pairing_join(pairing, at[SIDE_A], at[SIDE_B]);
  }
}

void pairing_clear(Pairing *pairing) {
  for (int side = 0; side < SIDES; side++)
    memset(pairing->side[side].partner, 0xff, pairing->side[side].count * sizeof(uint32_t));
}

bool pairing_same_opcode(const Pairing *pairing, uint32_t a, uint32_t b) {
  const Half *old = &pairing->side[SIDE_A], *new = &pairing->side[SIDE_B];
  Opcode opcode = half_opcode(old, a);
  return opcode == half_opcode(new, b) &&
         (opcode != OP_UNKNOWN || span_equal(half_opcode_name(old, a), half_opcode_name(new, b)));
}

bool pairing_same_operands(const Pairing *pairing, uint32_t a, uint32_t b) {
  Indices old = half_operands(&pairing->side[SIDE_A], a), new = half_operands(&pairing->side[SIDE_B], b);
  if (old.count != new.count)
    return false;
  for (uint32_t i = 0; i < old.count; i++)
    if (pairing->side[SIDE_A].partner[old.items[i]] != new.items[i])
      return false;
  return true;
}

uint32_t pairing_cost(const Pairing *pairing, uint32_t a) {
  const Half *old = &pairing->side[SIDE_A], *new = &pairing->side[SIDE_B];
  uint32_t b = old->partner[a];
  if (b == NO_INDEX)
    return 2;
  return (uint32_t)(old->label[a] != new->label[b]) + !pairing_same_operands(pairing, a, b);
}

void pair_by_number(Pairing *pairing) {
  const uint32_t *walk[SIDES];
  for (int side = 0; side < SIDES; side++)
    walk[side] = pairing->side[side].version->canon->forms.items[pairing->side[side].computation->index].walk;
  for (uint32_t number = 0; number < pairing->side[SIDE_A].count; number++)
    pairing_join(pairing, walk[SIDE_A][number], walk[SIDE_B][number]);
}

void pair_by_line(Pairing *pairing) {
  for (uint32_t i = 0; i < pairing->side[SIDE_A].count && i < pairing->side[SIDE_B].count; i++)
    pairing_join(pairing, i, i);
}

static uint32_t total_cost(const Pairing *pairing) {
  uint32_t total = 0;
  for (uint32_t a = 0; a < pairing->side[SIDE_A].count; a++)
    total += pairing_cost(pairing, a);
  return total;
}

// Whether a line has both another opcode and other operands, as when two counts of lines agree by chance.
static bool lines_pair_strangers(const Pairing *pairing) {
  for (uint32_t a = 0; a < pairing->side[SIDE_A].count; a++)
    if (!pairing_same_opcode(pairing, a, a) && !pairing_same_operands(pairing, a, a))
      return true;
  return false;
}

// Whether by their metadata the partners are other instructions than those on the same lines.
static bool sources_speak_against_lines(const Pairing *pairing) {
  const Half *old = &pairing->side[SIDE_A], *new = &pairing->side[SIDE_B];
  for (uint32_t a = 0; a < old->count; a++) {
    uint32_t b = old->partner[a];
    if (b != NO_INDEX && b != a && strcmp(half_name(old, a), half_name(new, a)) != 0 &&
        half_hint(old, a).op_name == half_hint(new, b).op_name &&
        half_hint(old, a).op_name != half_hint(new, a).op_name)
      return true;
  }
  return false;
}

// A graph can often be edited into another in several equally short ways. Where the lines still correspond
// one to one, they say which way was taken.
void pair_instructions(Pairing *pairing, Buckets *buckets) {
  uint32_t by_line = UINT32_MAX;
  if (pairing->side[SIDE_A].count == pairing->side[SIDE_B].count) {
    pair_by_line(pairing);
    by_line = total_cost(pairing);
    if (by_line <= 1)
      return;
    by_line = by_line > ONE_EXCHANGE && lines_pair_strangers(pairing) ? UINT32_MAX : by_line;
    pairing_clear(pairing);
  }
  pair_anchors(pairing, buckets);
  pair_similar(pairing, buckets);
  pair_repair(pairing);
  if (by_line != UINT32_MAX &&
      (by_line <= total_cost(pairing) || (by_line <= ONE_EXCHANGE && !sources_speak_against_lines(pairing))))
    pair_by_line(pairing);
}

bool pairing_callees(const Pairing *pairing, Couple call, Couples *callees) {
  const IndexVector *old = half_callees(&pairing->side[SIDE_A], call.at[SIDE_A]);
  const IndexVector *new = half_callees(&pairing->side[SIDE_B], call.at[SIDE_B]);
  callees->count = 0;
  for (size_t i = 0; i < old->count && i < new->count; i++)
    VECTOR_PUSH(*callees, (Couple){{old->items[i], new->items[i]}});
  return old->count == new->count;
}
