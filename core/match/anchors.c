// The partners that are beyond doubt: parameters, and instructions whose whole past or future is unique.
#include "match/pairing.h"

constexpr int ROUNDS = 2;

static uint64_t identity(const Pairing *pairing, int side, uint32_t index) {
  return key_with(0, side == SIDE_A ? index : pairing->side[SIDE_B].partner[index]);
}

// A callee's parameter goes with the one that is passed the same value.
static void pair_parameters_by_arguments(Pairing *pairing, Buckets *buckets) {
  for (int side = 0; side < SIDES; side++) {
    const Half *half = &pairing->side[side], *caller = &pairing->caller->side[side];
    Indices arguments = half_operands(caller, pairing->call.at[side]);
    for (uint32_t i = 0; i < half->count; i++) {
      uint32_t number = half_parameter_number(half, i);
      if (number < arguments.count && !half_is_free(caller, arguments.items[number]))
        buckets_add(buckets, side, i, identity(pairing->caller, side, arguments.items[number]));
    }
  }
  pairing_join_all(pairing, buckets_couple(buckets, WHEN_UNIQUE));
}

// JAX gives each of the entry's parameters its path in the arguments as op_name.
static void pair_parameters_by_name(Pairing *pairing, Buckets *buckets) {
  for (int side = 0; side < SIDES; side++) {
    const Half *half = &pairing->side[side];
    for (uint32_t i = 0; i < half->count; i++)
      if (half_opcode(half, i) == OP_PARAMETER && half_hint(half, i).op_name)
        buckets_add(buckets, side, i, key_with(0, half_hint(half, i).op_name));
  }
  pairing_join_all(pairing, buckets_couple(buckets, WHEN_UNIQUE));
}

static uint32_t parameter_count(const Half *half) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < half->count; i++)
    count += half_opcode(half, i) == OP_PARAMETER;
  return count;
}

static void pair_parameters(Pairing *pairing, Buckets *buckets) {
  const Half *old = &pairing->side[SIDE_A], *new = &pairing->side[SIDE_B];
  pairing->renumbered = parameter_count(old) != parameter_count(new);
  if (passes_operands_as_parameters(pairing_call_opcode(pairing)))
    pair_parameters_by_arguments(pairing, buckets);
  else if (pairing->renumbered)
    pair_parameters_by_name(pairing, buckets);
  for (uint32_t a = 0; a < old->count; a++)
    if (!half_is_free(old, a) && half_parameter_number(old, a) != half_parameter_number(new, old->partner[a]))
      pairing->renumbered = true;
  if (pairing->renumbered)
    return;
  for (int side = 0; side < SIDES; side++)
    for (uint32_t i = 0; i < pairing->side[side].count; i++)
      if (half_opcode(&pairing->side[side], i) == OP_PARAMETER)
        buckets_add(buckets, side, i, key_with(0, half_parameter_number(&pairing->side[side], i)));
  pairing_join_all(pairing, buckets_couple(buckets, WHEN_UNIQUE));
}

// The label, but for numbers that only say where in a list a value is, once that list has changed.
static uint64_t anchor_label(const Pairing *pairing, const Half *half, uint32_t index) {
  if (half_opcode(half, index) == OP_PARAMETER && pairing->renumbered)
    return half_at(half, index)->shape->digest.low;
  return half->label[index] + half_tuple_size(half, index);
}

// An instruction that has a partner stands for itself, so that an edit does not spoil the keys beyond it.
static void key_by_operands(Pairing *pairing, int side, uint64_t *keys, Buckets *buckets) {
  const Half *half = &pairing->side[side];
  for (uint32_t i = 0; i < half->count; i++) {
    if (!half_is_free(half, i)) {
      keys[i] = identity(pairing, side, i);
      continue;
    }
    keys[i] = anchor_label(pairing, half, i);
    Indices operands = half_operands(half, i);
    for (uint32_t k = 0; k < operands.count; k++)
      keys[i] = key_with(keys[i], keys[operands.items[k]]);
    buckets_add(buckets, side, i, keys[i]);
  }
}

static void key_by_users(Pairing *pairing, int side, uint64_t *sums, Buckets *buckets) {
  const Half *half = &pairing->side[side];
  memset(sums, 0, half->count * sizeof *sums);
  sums[half->computation->root] = 1;
  for (uint32_t i = half->count; i-- > 0;) {
    bool is_free = half_is_free(half, i);
    uint64_t key = is_free ? key_with(anchor_label(pairing, half, i), sums[i]) : identity(pairing, side, i);
    if (is_free)
      buckets_add(buckets, side, i, key);
    Indices operands = half_operands(half, i);
    for (uint32_t k = 0; k < operands.count; k++)
      sums[operands.items[k]] += key_with(key, (uint64_t)operands.count << 32 | k);
  }
}

typedef void Keying(Pairing *pairing, int side, uint64_t *scratch, Buckets *buckets);

static size_t sweep(Pairing *pairing, Keying *keying, uint64_t *scratch, Buckets *buckets) {
  for (int side = 0; side < SIDES; side++)
    keying(pairing, side, scratch, buckets);
  const Couples *couples = buckets_couple(buckets, WHEN_UNIQUE);
  pairing_join_all(pairing, couples);
  return couples->count;
}

void pair_anchors(Pairing *pairing, Buckets *buckets) {
  pair_parameters(pairing, buckets);
  uint32_t old_count = pairing->side[SIDE_A].count, new_count = pairing->side[SIDE_B].count;
  uint64_t *scratch = memory_allocate(old_count > new_count ? old_count : new_count, sizeof *scratch);
  for (int round = 0; round < ROUNDS; round++) {
    sweep(pairing, key_by_operands, scratch, buckets);
    if (!sweep(pairing, key_by_users, scratch, buckets))
      break;
  }
  free(scratch);
}
