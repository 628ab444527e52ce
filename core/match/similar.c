// Pairs what the anchors left, likeliest first. Each new couple proposes its neighbours.
#include "match/likeness.h"

constexpr int FEW_COMBINATIONS = 36;
constexpr int ROUNDS = 3;

typedef struct {
  Pairing *pairing;
  Buckets *buckets;
  Couples waiting[LIKENESS_LIMIT]; // by likeness
  int best;
  IndexVector near[SIDES];
} Search;

static void propose(Search *search, uint32_t a, uint32_t b) {
  Pairing *pairing = search->pairing;
  if (!half_is_free(&pairing->side[SIDE_A], a) || !half_is_free(&pairing->side[SIDE_B], b))
    return;
  int points = likeness(pairing, a, b);
  if (points)
    VECTOR_PUSH(search->waiting[points], (Couple){{a, b}});
  search->best = points > search->best ? points : search->best;
}

typedef enum { BY_LABEL_AND_SOURCE, BY_LABEL, BY_SOURCE, BY_SHAPE, BY_OPCODE, KEYINGS } Keying;

static uint64_t key_by(Keying keying, const Half *half, uint32_t index) {
  uint64_t key =
      keying == BY_LABEL_AND_SOURCE || keying == BY_LABEL ? half->label[index] : half_opcode(half, index);
  if (keying == BY_LABEL_AND_SOURCE || keying == BY_SOURCE)
    return key_with(key, half_hint(half, index).op_name);
  return key_with(key, keying == BY_SHAPE ? half_at(half, index)->shape->digest.low : 0);
}

// Proposes among the instructions in `near`: all combinations of a few, and otherwise those that are alike.
static void propose_near(Search *search, CoupleRule rule) {
  const IndexVector *near = search->near;
  if (near[SIDE_A].count * near[SIDE_B].count <= FEW_COMBINATIONS) {
    for (size_t i = 0; i < near[SIDE_A].count; i++)
      for (size_t j = 0; j < near[SIDE_B].count; j++)
        propose(search, near[SIDE_A].items[i], near[SIDE_B].items[j]);
    return;
  }
  for (Keying keying = 0; keying < KEYINGS; keying++) {
    for (int side = 0; side < SIDES; side++)
      for (size_t i = 0; i < near[side].count; i++)
        buckets_add(search->buckets, side, near[side].items[i],
                    key_by(keying, &search->pairing->side[side], near[side].items[i]));
    const Couples *couples = buckets_couple(search->buckets, rule);
    for (size_t i = 0; i < couples->count; i++)
      propose(search, couples->items[i].at[SIDE_A], couples->items[i].at[SIDE_B]);
  }
}

static Indices neighbours(Half *half, uint32_t index, bool users) {
  return users ? half_users(half, index) : half_operands(half, index);
}

static void add_free(IndexVector *near, const Half *half, Indices list) {
  for (uint32_t i = 0; i < list.count; i++)
    if (half_is_free(half, list.items[i]))
      VECTOR_PUSH(*near, list.items[i]);
}

static void propose_neighbours(Search *search, Couple couple, bool users) {
  for (int side = 0; side < SIDES; side++) {
    Half *half = &search->pairing->side[side];
    IndexVector *near = &search->near[side];
    near->count = 0;
    add_free(near, half, neighbours(half, couple.at[side], users));
    for (size_t i = 0, direct = near->count; i < direct; i++)
      if (is_see_through(half, near->items[i]))
        add_free(near, half, neighbours(half, near->items[i], users));
  }
  propose_near(search, WHEN_SHARED);
}

static void propose_around(Search *search, Couple couple) {
  Indices old = half_operands(&search->pairing->side[SIDE_A], couple.at[SIDE_A]);
  Indices new = half_operands(&search->pairing->side[SIDE_B], couple.at[SIDE_B]);
  propose_neighbours(search, couple, false);
  if (search->near[SIDE_A].count * search->near[SIDE_B].count > FEW_COMBINATIONS)
    for (uint32_t slot = 0; slot < old.count && slot < new.count; slot++)
      propose(search, old.items[slot], new.items[slot]);
  propose_neighbours(search, couple, true);
}

// Returns how many couples it joined.
static size_t join_likeliest(Search *search) {
  Pairing *pairing = search->pairing;
  size_t joined = 0;
  while (search->best > 0) {
    Couples *waiting = &search->waiting[search->best];
    if (!waiting->count) {
      search->best--;
      continue;
    }
    Couple couple = waiting->items[--waiting->count];
    uint32_t a = couple.at[SIDE_A], b = couple.at[SIDE_B];
    if (!half_is_free(&pairing->side[SIDE_A], a) || !half_is_free(&pairing->side[SIDE_B], b))
      continue;
    // Couples that were joined since may speak against this one.
    if (likeness(pairing, a, b) < search->best) {
      propose(search, a, b);
      continue;
    }
    pairing_join(pairing, a, b);
    propose_around(search, couple);
    joined++;
  }
  return joined;
}

// Proposes around each couple that borders on an instruction without a partner.
static void propose_at_borders(Search *search) {
  Half *old = &search->pairing->side[SIDE_A];
  bool *borders = memory_zeroed(old->count, sizeof *borders);
  for (uint32_t a = 0; a < old->count; a++) {
    Indices operands = half_operands(old, a);
    for (uint32_t k = 0; k < operands.count; k++)
      if (half_is_free(old, a) != half_is_free(old, operands.items[k]))
        borders[half_is_free(old, a) ? operands.items[k] : a] = true;
  }
  for (uint32_t a = 0; a < old->count; a++)
    if (borders[a])
      propose_around(search, (Couple){{a, old->partner[a]}});
  free(borders);
}

static void propose_anywhere(Search *search, CoupleRule rule) {
  for (int side = 0; side < SIDES; side++) {
    search->near[side].count = 0;
    for (uint32_t i = 0; i < search->pairing->side[side].count; i++)
      if (half_is_free(&search->pairing->side[side], i))
        VECTOR_PUSH(search->near[side], i);
  }
  propose_near(search, rule);
}

void pair_similar(Pairing *pairing, Buckets *buckets) {
  Search search = {.pairing = pairing, .buckets = buckets};
  propose(&search, pairing->side[SIDE_A].computation->root, pairing->side[SIDE_B].computation->root);
  propose_at_borders(&search);
  join_likeliest(&search);
  for (int round = 0; round < ROUNDS; round++) {
    propose_anywhere(&search, round ? WHEN_SHARED : WHEN_AS_MANY);
    if (!join_likeliest(&search) && round)
      break;
  }
  for (int points = 0; points < LIKENESS_LIMIT; points++)
    VECTOR_FREE(search.waiting[points]);
  for (int side = 0; side < SIDES; side++)
    VECTOR_FREE(search.near[side]);
}
