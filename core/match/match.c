// Pairs computations, from the entries down through the calls.
#include "match/match.h"

// One computation can be paired with many. This bounds the work at a multiple of the modules' size.
constexpr int WORK_PER_INSTRUCTION = 4;
constexpr int LEAST_WORK = 1 << 14;

static const ComputationSummary *summary_at(const Match *match, int side, Couple computations) {
  return version_summary(&match->versions[side], computations.at[side]);
}

static bool same_graph(const Match *match, Couple computations) {
  return digest_equal(summary_at(match, SIDE_A, computations)->graph,
                      summary_at(match, SIDE_B, computations)->graph);
}

static bool same_schedules(const Match *match, Couple computations, bool own_order_counts) {
  const ComputationSummary *a = summary_at(match, SIDE_A, computations),
                           *b = summary_at(match, SIDE_B, computations);
  return digest_equal(a->callee_order, b->callee_order) &&
         (!own_order_counts || digest_equal(a->order, b->order));
}

// Whether the side has more computations like this one than the other side.
static bool is_surplus(const Match *match, int side, uint32_t computation) {
  Digest graph = version_summary(&match->versions[side], computation)->graph;
  return version_copies(&match->versions[side], graph) > version_copies(&match->versions[!side], graph);
}

static Digest key_of(Couple computations) {
  return digest_bytes(&computations, sizeof computations);
}

Pairing *match_add_pairing(Match *match, Couple computations) {
  Pairing *pairing = pairing_new(&match->arena, match->versions, computations);
  *digest_map_slot(&match->pairing_of, key_of(computations)) = (uint32_t)match->pairings.count;
  VECTOR_PUSH(match->pairings, pairing);
  return pairing;
}

Pairing *match_callee_pairing(const Match *match, const Pairing *pairing, Couple call) {
  const IndexVector *old = half_callees(&pairing->side[SIDE_A], call.at[SIDE_A]);
  const IndexVector *new = half_callees(&pairing->side[SIDE_B], call.at[SIDE_B]);
  for (size_t i = 0; i < old->count && i < new->count; i++) {
    Couple callees = {{old->items[i], new->items[i]}};
    uint32_t index = digest_map_get(&match->pairing_of, key_of(callees));
    if (index != NO_INDEX && !same_graph(match, callees))
      return match->pairings.items[index];
  }
  return nullptr;
}

// False when there is no work left for it.
static bool descend(Match *match, Pairing *caller, Couple call, Couple callees) {
  if (digest_map_get(&match->pairing_of, key_of(callees)) != NO_INDEX)
    return true;
  size_t work = 0;
  for (int side = 0; side < SIDES; side++)
    work += module_computation(match->versions[side].module, callees.at[side])->instruction_count;
  if (work > match->work_left)
    return false;
  match->work_left -= work;
  Pairing *pairing = match_add_pairing(match, callees);
  pairing->caller = caller;
  pairing->call = call;
  pairing->outermost_call = caller->caller ? caller->outermost_call : call;
  return true;
}

static bool only_schedules_differ(const Match *match) {
  return digest_equal(match->versions[SIDE_A].canon->digest.graph,
                      match->versions[SIDE_B].canon->digest.graph);
}

// Whether the call has changed, rather than the callee: it now names a computation that side a had as well.
static bool is_exchange(const Match *match, Couple callees) {
  return !is_surplus(match, SIDE_B, callees.at[SIDE_B]) &&
         !span_equal(module_computation(match->versions[SIDE_A].module, callees.at[SIDE_A])->name,
                     module_computation(match->versions[SIDE_B].module, callees.at[SIDE_B])->name);
}

static void compare_callees(Match *match, Pairing *pairing, Couple call, Couple callees) {
  if (!same_graph(match, callees)) {
    if (!descend(match, pairing, call, callees) || is_exchange(match, callees))
      match_modify(match, pairing, call.at[SIDE_A], ASPECT_CALLEES);
    return;
  }
  bool is_fusion = half_opcode(&pairing->side[SIDE_B], call.at[SIDE_B]) == OP_FUSION;
  if (summary_at(match, SIDE_B, callees)->id_count || !same_schedules(match, callees, !is_fusion))
    descend(match, pairing, call, callees);
}

static void compare_calls(Match *match, Pairing *pairing) {
  const Half *old = &pairing->side[SIDE_A], *new = &pairing->side[SIDE_B];
  Couples callees = {};
  for (uint32_t b = 0; b < new->count; b++) {
    uint32_t a = new->partner[b];
    if (a == NO_INDEX || !(half_at(old, a)->calls || half_at(new, b)->calls))
      continue;
    if (!pairing_callees(pairing, (Couple){{a, b}}, &callees))
      match_modify(match, pairing, a, ASPECT_CALLEES);
    for (size_t i = 0; i < callees.count; i++)
      compare_callees(match, pairing, (Couple){{a, b}}, callees.items[i]);
  }
  VECTOR_FREE(callees);
}

static void compare_computations(Match *match, Pairing *pairing) {
  const Computation *old = pairing->side[SIDE_A].computation, *new = pairing->side[SIDE_B].computation;
  if (same_graph(match, (Couple){{old->index, new->index}})) {
    pair_by_number(pairing);
  } else {
    pair_instructions(pairing, &match->buckets);
    match_list_edits(match, pairing);
  }
  compare_calls(match, pairing);
  match_link_ids(match, pairing);
  bool is_fused = pairing_call_opcode(pairing) == OP_FUSION;
  if (is_fused || !match->versions[SIDE_A].module->scheduled || !match->versions[SIDE_B].module->scheduled)
    return;
  match_list_lost_overlaps(match, pairing);
  if (only_schedules_differ(match))
    match_list_moves(match, pairing);
}

static bool is_uncalled(const Version *version, uint32_t computation) {
  return !version_summary(version, computation)->called && computation != version->module->entry;
}

typedef enum { BY_SCHEDULE, BY_GRAPH, BY_NAME, BY_TURN, UNCALLED_KEYINGS } UncalledKeying;

static uint64_t uncalled_key(UncalledKeying keying, const Version *version, uint32_t computation) {
  const ComputationSummary *summary = version_summary(version, computation);
  switch (keying) {
  case BY_SCHEDULE:
    return key_with(key_with(summary->graph.low, summary->order.low), summary->callee_order.low);
  case BY_GRAPH: return summary->graph.low;
  case BY_NAME: return key_of_text(module_computation(version->module, computation)->name);
  default: return 0;
  }
}

// Pairs the computations that nothing calls, and leaves those without a partner marked in `left`.
static void pair_uncalled(Match *match, bool *left[SIDES]) {
  for (UncalledKeying keying = 0; keying < UNCALLED_KEYINGS; keying++) {
    for (int side = 0; side < SIDES; side++)
      for (uint32_t i = 0; i < match->versions[side].module->computations.count; i++)
        if (left[side][i] && (keying <= BY_GRAPH || is_surplus(match, side, i)))
          buckets_add(&match->buckets, side, i, uncalled_key(keying, &match->versions[side], i));
    const Couples *couples = buckets_couple(&match->buckets, WHEN_SHARED);
    for (size_t i = 0; i < couples->count; i++) {
      Couple couple = couples->items[i];
      left[SIDE_A][couple.at[SIDE_A]] = left[SIDE_B][couple.at[SIDE_B]] = false;
      if (keying != BY_SCHEDULE || summary_at(match, SIDE_B, couple)->id_count)
        match_add_pairing(match, couple);
    }
  }
}

void match_add_uncalled(Match *match, int side, uint32_t computation) {
  Couple computations = {{NO_INDEX, NO_INDEX}}, root = computations;
  computations.at[side] = computation;
  Pairing *pairing = pairing_new(&match->arena, match->versions, computations);
  root.at[side] = pairing->side[side].computation->root;
  Edit *edit = match_add_edit(match, side == SIDE_A ? EDIT_REMOVED : EDIT_ADDED, pairing, root);
  edit->members = (Indices){&pairing->side[side].computation->root, 1};
  edit->uncalled = true;
}

static void compare_uncalled(Match *match) {
  bool *left[SIDES];
  for (int side = 0; side < SIDES; side++) {
    const Version *version = &match->versions[side];
    left[side] = ARENA_NEW(&match->arena, bool, version->module->computations.count);
    for (uint32_t i = 0; i < version->module->computations.count; i++)
      left[side][i] = is_uncalled(version, i);
  }
  pair_uncalled(match, left);
  for (int side = 0; side < SIDES; side++)
    for (uint32_t i = 0; i < match->versions[side].module->computations.count; i++)
      if (left[side][i])
        match_add_uncalled(match, side, i);
}

static void match_whole_modules(Match *match) {
  const Module *old = match->versions[SIDE_A].module, *new = match->versions[SIDE_B].module;
  match->work_left = LEAST_WORK + WORK_PER_INSTRUCTION * (old->instruction_count + new->instruction_count);
  match_add_pairing(match, (Couple){{old->entry, new->entry}});
  compare_uncalled(match);
  for (size_t i = 0; i < match->pairings.count; i++)
    compare_computations(match, match->pairings.items[i]);
}

void match_dumps(Match *match, const Dump *a, const Dump *b, bool partial) {
  match->partial = partial;
  version_start(&match->versions[SIDE_A], a);
  version_start(&match->versions[SIDE_B], b);
  for (int side = 0; side < SIDES; side++)
    version_find_principals(&match->versions[side], &match->versions[!side]);
  match_compare_fields(match, EDIT_HEADER, nullptr, (Couple){{NO_INDEX, NO_INDEX}});
  if (partial)
    match_prefixes(match);
  else
    match_whole_modules(match);
  match_list_id_edits(match);
}

size_t match_paired_count(Match *match) {
  const Version *new = &match->versions[SIDE_B];
  arena_reset(&match->scratch);
  uint32_t *paired = ARENA_NEW(&match->scratch, uint32_t, new->module->computations.count);
  for (size_t i = 0; i < match->pairings.count; i++) {
    const Half *half = &match->pairings.items[i]->side[SIDE_B];
    uint32_t count = 0, *most = &paired[half->computation->index];
    for (uint32_t b = 0; b < half->count; b++)
      count += !half_is_free(half, b);
    *most = count > *most ? count : *most;
  }
  size_t total = 0;
  for (uint32_t i = 0; i < new->module->computations.count; i++)
    total += version_copies(&match->versions[SIDE_A], version_summary(new, i)->graph)
                 ? module_computation(new->module, i)->instruction_count
                 : paired[i];
  return total;
}

void match_free(Match *match) {
  for (int side = 0; side < SIDES; side++)
    version_free(&match->versions[side]);
  VECTOR_FREE(match->pairings);
  VECTOR_FREE(match->edits);
  VECTOR_FREE(match->id_links);
  digest_map_free(&match->pairing_of);
  buckets_free(&match->buckets);
  arena_free(&match->arena);
  arena_free(&match->scratch);
}
