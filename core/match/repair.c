// Where an operand seems rewired, tries whether the partners were merely chosen crosswise.
#include "match/pairing.h"

constexpr int PASSES = 3;
constexpr int STEPS_PER_INSTRUCTION = 32;
constexpr int LEAST_STEPS = 1 << 16;

typedef struct {
  Pairing *pairing;
  int64_t steps_left; // keeps the time linear where instructions have very many neighbours
} Repair;

// An edit outweighs partners that come from different places in the source.
constexpr int EDIT_POINTS = 4;

constexpr int LONGEST_CHAIN = 32;
constexpr int WORST_DETOUR = 2 * EDIT_POINTS;

static uint32_t edit_points(Repair *repair, uint32_t a) {
  repair->steps_left -= 1 + half_at(&repair->pairing->side[SIDE_A], a)->operand_count;
  return EDIT_POINTS * pairing_cost(repair->pairing, a);
}

static uint32_t own_points(Repair *repair, uint32_t a) {
  const Half *old = &repair->pairing->side[SIDE_A], *new = &repair->pairing->side[SIDE_B];
  if (a == NO_INDEX)
    return 0;
  if (half_is_free(old, a))
    return edit_points(repair, a);
  Hint x = half_hint(old, a), y = half_hint(new, old->partner[a]);
  bool root_differs = (a == old->computation->root) != (old->partner[a] == new->computation->root);
  return edit_points(repair, a) + EDIT_POINTS * root_differs +
         (x.op_name != y.op_name || x.line != y.line || x.caller != y.caller);
}

// Of two instructions, of which the second may be NO_INDEX, and of each of their users once.
static uint32_t points_around(Repair *repair, uint32_t first, uint32_t second) {
  const Half *old = &repair->pairing->side[SIDE_A];
  Indices x = half_users(old, first), y = second == NO_INDEX ? (Indices){} : half_users(old, second);
  uint32_t points = own_points(repair, first) + own_points(repair, second);
  for (uint32_t i = 0, j = 0, last = NO_INDEX; i < x.count || j < y.count;) {
    uint32_t user = j == y.count || (i < x.count && x.items[i] < y.items[j]) ? x.items[i++] : y.items[j++];
    points += user == last || user == first || user == second ? 0 : edit_points(repair, user);
    last = user;
  }
  return points;
}

static void set_partners(Pairing *pairing, uint32_t a, uint32_t b) {
  if (a != NO_INDEX)
    pairing->side[SIDE_A].partner[a] = b;
  if (b != NO_INDEX)
    pairing->side[SIDE_B].partner[b] = a;
}

typedef struct {
  Couple joined, others; // the latter were the partners of the former
} Exchange;

// Joins `a` with `b`, and their present partners with each other. Returns the points that this saves.
static int64_t exchange(Repair *repair, Couple couple, Exchange *done) {
  Pairing *pairing = repair->pairing;
  uint32_t a = couple.at[SIDE_A], b = couple.at[SIDE_B];
  uint32_t other_a = pairing->side[SIDE_B].partner[b], other_b = pairing->side[SIDE_A].partner[a];
  int64_t before = points_around(repair, a, other_a);
  set_partners(pairing, a, b);
  set_partners(pairing, other_a, other_b);
  *done = (Exchange){couple, {{other_a, other_b}}};
  return before - points_around(repair, a, other_a);
}

static void take_back(Pairing *pairing, Exchange done) {
  set_partners(pairing, done.joined.at[SIDE_A], done.others.at[SIDE_B]);
  set_partners(pairing, done.others.at[SIDE_A], done.joined.at[SIDE_B]);
}

// Appends the operands that are alike and stand in one slot of the couple, yet are no partners.
static size_t add_crossed_operands(const Pairing *pairing, Couple couple, Couple *queue, size_t count) {
  const Half *old = &pairing->side[SIDE_A], *new = &pairing->side[SIDE_B];
  Indices x = half_operands(old, couple.at[SIDE_A]), y = half_operands(new, couple.at[SIDE_B]);
  for (uint32_t slot = 0; x.count == y.count && slot < x.count && count < LONGEST_CHAIN; slot++)
    if (old->partner[x.items[slot]] != y.items[slot] &&
        old->label[x.items[slot]] == new->label[y.items[slot]])
      queue[count++] = (Couple){{x.items[slot], y.items[slot]}};
  return count;
}

// Layers repeat whole chains. Uncrossing one link only moves the seeming edit up the chain, so this goes on
// through the operands, and keeps the exchanges as far as they save most.
static bool try_exchange(Repair *repair, uint32_t a, uint32_t b) {
  Pairing *pairing = repair->pairing;
  const uint32_t *partner = pairing->side[SIDE_A].partner;
  if (partner[a] == b || !pairing_same_opcode(pairing, a, b))
    return false;
  Couple queue[LONGEST_CHAIN] = {{{a, b}}};
  Exchange done[LONGEST_CHAIN];
  size_t queued = 1, count = 0, kept = 0;
  int64_t saved = 0, best = 0;
  for (size_t i = 0; i < queued && saved >= best - WORST_DETOUR && repair->steps_left > 0; i++) {
    if (partner[queue[i].at[SIDE_A]] == queue[i].at[SIDE_B])
      continue;
    saved += exchange(repair, queue[i], &done[count++]);
    kept = saved > best ? count : kept;
    best = saved > best ? saved : best;
    queued = add_crossed_operands(pairing, queue[i], queue, queued);
  }
  while (count > kept)
    take_back(pairing, done[--count]);
  return kept > 0;
}

static bool repair_operands(Repair *repair, uint32_t user) {
  const Half *old = &repair->pairing->side[SIDE_A], *new = &repair->pairing->side[SIDE_B];
  Indices x = half_operands(old, user), y = half_operands(new, old->partner[user]);
  bool improved = false;
  for (uint32_t slot = 0; x.count == y.count && slot < x.count && repair->steps_left > 0; slot++)
    improved |= try_exchange(repair, x.items[slot], y.items[slot]);
  return improved;
}

void pair_repair(Pairing *pairing) {
  const Half *old = &pairing->side[SIDE_A];
  Repair repair = {pairing, LEAST_STEPS + (int64_t)old->count * STEPS_PER_INSTRUCTION};
  bool improved = true;
  for (int pass = 0; improved && pass < PASSES; pass++) {
    improved = false;
    for (uint32_t user = old->count; user-- > 0;)
      if (!half_is_free(old, user))
        improved |= repair_operands(&repair, user);
  }
}
