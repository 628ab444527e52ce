#include "noise/alignment.h"

typedef struct {
  Match *match;
  bool *paired[SIDES]; // by computation
  Couples callees;
} Walk;

static Digest graph_of(const Match *match, int side, uint32_t computation) {
  return version_summary(&match->versions[side], computation)->graph;
}

// Each pairing takes a computation that had none, so the work stays linear.
static void pair_if_new(Walk *walk, Couple computations) {
  uint32_t a = computations.at[SIDE_A], b = computations.at[SIDE_B];
  if (walk->paired[SIDE_A][a] && walk->paired[SIDE_B][b])
    return;
  if (!digest_equal(graph_of(walk->match, SIDE_A, a), graph_of(walk->match, SIDE_B, b)))
    return;
  walk->paired[SIDE_A][a] = walk->paired[SIDE_B][b] = true;
  pair_by_number(match_add_pairing(walk->match, computations));
}

static void pair_uncalled(Walk *walk) {
  Match *match = walk->match;
  for (int side = 0; side < SIDES; side++)
    for (uint32_t i = 0; i < match->versions[side].module->computations.count; i++)
      if (!walk->paired[side][i] && !version_summary(&match->versions[side], i)->called)
        buckets_add(&match->buckets, side, i, graph_of(match, side, i).low);
  const Couples *couples = buckets_couple(&match->buckets, WHEN_SHARED);
  for (size_t i = 0; i < couples->count; i++)
    pair_if_new(walk, couples->items[i]);
}

static void pair_callees(Walk *walk, const Pairing *pairing, Couple call) {
  pairing_callees(pairing, call, &walk->callees);
  for (size_t i = 0; i < walk->callees.count; i++)
    pair_if_new(walk, walk->callees.items[i]);
}

static void add_partners(Alignment *alignment, Walk *walk, const Pairing *pairing) {
  const Half *old = &pairing->side[SIDE_A];
  Couple computations = {{old->computation->index, pairing->side[SIDE_B].computation->index}};
  VECTOR_PUSH(alignment->partners, (Partners){computations, {{NO_INDEX, NO_INDEX}}});
  for (uint32_t a = 0; a < old->count; a++) {
    if (half_is_free(old, a))
      continue;
    Couple instructions = {{a, old->partner[a]}};
    VECTOR_PUSH(alignment->partners, (Partners){computations, instructions});
    pair_callees(walk, pairing, instructions);
  }
}

void alignment_find(Alignment *alignment, Match *match, const Dump *a, const Dump *b) {
  match_dumps(match, a, b, false);
  Walk walk = {.match = match};
  for (int side = 0; side < SIDES; side++) {
    const Module *module = match->versions[side].module;
    walk.paired[side] = ARENA_NEW(&match->arena, bool, module->computations.count);
    for (size_t i = 0; i < match->pairings.count; i++)
      walk.paired[side][match->pairings.items[i]->side[side].computation->index] = true;
  }
  pair_uncalled(&walk);
  for (size_t i = 0; i < match->pairings.count; i++)
    add_partners(alignment, &walk, match->pairings.items[i]);
  VECTOR_FREE(walk.callees);
}
