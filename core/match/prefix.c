// Compares modules that may be cut off: computation by computation in file order, as far as both go.
#include "match/match.h"

// Callees are compared in their own turn, so a call must only name the same places in the file.
static void compare_calls(Match *match, Pairing *pairing) {
  const Half *old = &pairing->side[SIDE_A], *new = &pairing->side[SIDE_B];
  for (uint32_t a = 0; a < old->count; a++) {
    if (half_is_free(old, a))
      continue;
    const IndexVector *x = half_callees(old, a), *y = half_callees(new, old->partner[a]);
    if (x->count != y->count || (x->count && memcmp(x->items, y->items, x->count * sizeof *x->items) != 0))
      match_modify(match, pairing, a, ASPECT_CALLEES);
  }
}

static void mark_fused(const Version *version, bool *fused, size_t count) {
  for (size_t i = 0; i < version->module->computations.count; i++) {
    const Computation *computation = module_computation(version->module, (uint32_t)i);
    for (uint32_t k = 0; k < computation->instruction_count; k++) {
      const Instruction *instruction = &computation->instructions[k];
      const Computation *callee = instruction_opcode(instruction) == OP_FUSION
                                      ? instruction_callee(version->module, computation, instruction, "calls")
                                      : nullptr;
      if (callee && callee->index < count)
        fused[callee->index] = true;
    }
  }
}

// Where one side stops early, the other's further lines are not compared.
static void shorten_to_cut(Half *half, const Half *other) {
  if (other->computation->cut && other->count < half->count)
    half->count = other->count;
}

// False when the files have drifted apart, so that equal places say no more.
static bool compare_in_place(Match *match, uint32_t index, bool order_counts) {
  Pairing *pairing = match_add_pairing(match, (Couple){{index, index}});
  Half *old = &pairing->side[SIDE_A], *new = &pairing->side[SIDE_B];
  shorten_to_cut(old, new);
  shorten_to_cut(new, old);
  if (old->computation->cut || new->computation->cut)
    pair_by_line(pairing);
  else if (digest_equal(version_summary(old->version, index)->graph,
                        version_summary(new->version, index)->graph))
    pair_by_number(pairing);
  else
    pair_instructions(pairing, &match->buckets);
  size_t edits = match->edits.count;
  match_list_edits(match, pairing);
  if (old->computation->marked_entry != new->computation->marked_entry)
    match_add_edit(match, EDIT_COMPUTATION, pairing,
                   (Couple){{old->computation->root, new->computation->root}})
        ->aspects = ASPECT_ENTRY;
  compare_calls(match, pairing);
  match_link_ids(match, pairing);
  bool same_graph = match->edits.count == edits;
  if (order_counts)
    match_list_lost_overlaps(match, pairing);
  if (order_counts && same_graph)
    match_list_moves(match, pairing);
  match->compared_computations++;
  match->compared_instructions += old->count < new->count ? old->count : new->count;
  return old->count == new->count &&
         old->version->sketches[index].opcodes == new->version->sketches[index].opcodes;
}

// After a whole module's entry, the other side can have no more.
static void compare_ends(Match *match, int side) {
  const Module *module = match->versions[side].module, *other = match->versions[!side].module;
  size_t end = other->computations.count;
  if (end < module->computations.count && other->has_entry && other->entry + 1 == end &&
      !module_computation(other, other->entry)->cut)
    match_add_uncalled(match, side, (uint32_t)end);
}

void match_prefixes(Match *match) {
  const Module *old = match->versions[SIDE_A].module, *new = match->versions[SIDE_B].module;
  size_t count =
      old->computations.count < new->computations.count ? old->computations.count : new->computations.count;
  bool *fused = ARENA_NEW(&match->arena, bool, count);
  for (int side = 0; side < SIDES; side++)
    mark_fused(&match->versions[side], fused, count);
  for (uint32_t i = 0; i < count; i++) {
    if (!compare_in_place(match, i, old->scheduled && new->scheduled && !fused[i]) && match->edits.count) {
      match->drifted = i + 1 < count ? module_computation(new, i) : nullptr;
      return;
    }
  }
  for (int side = 0; side < SIDES; side++)
    compare_ends(match, side);
}
