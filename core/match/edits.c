// The edits that a pairing leaves: instructions that differ from their partners, and subgraphs without any.
#include "match/header.h"

Edit *match_add_edit(Match *match, EditKind kind, Pairing *pairing, Couple at) {
  uint32_t index = (uint32_t)match->edits.count;
  VECTOR_PUSH(match->edits,
              (Edit){.kind = kind, .pairing = pairing, .at = at, .passed = NO_INDEX, .cause = index});
  return &VECTOR_LAST(match->edits);
}

void match_modify(Match *match, Pairing *pairing, uint32_t a, unsigned aspect) {
  Half *old = &pairing->side[SIDE_A], *new = &pairing->side[SIDE_B];
  if (old->edit[a] == NO_INDEX) {
    old->edit[a] = new->edit[old->partner[a]] = (uint32_t)match->edits.count;
    match_add_edit(match, EDIT_MODIFIED, pairing, (Couple){{a, old->partner[a]}});
  }
  match->edits.items[old->edit[a]].aspects |= aspect;
}

static Field fields_of(Match *match, const Edit *edit, int side) {
  const Canon *canon = match->versions[side].canon;
  if (edit->kind == EDIT_HEADER)
    return header_fields(match, side);
  const Half *half = &edit->pairing->side[side];
  if (edit->kind == EDIT_COMPUTATION)
    return rule_run_computation_fields(canon->run, &match->scratch, half->computation);
  return rule_run_instruction_fields(canon->run, &match->scratch, half->computation,
                                     half_at(half, edit->at.at[side]));
}

typedef struct {
  FieldVisitor *visit;
  void *context;
} Visit;

// MaxText writes this in place of each kernel's body.
static bool is_placeholder(const Field *field) {
  return span_is(field->rewritten_by ? field->original : field->text, "<mosaic_body>");
}

static void visit_unless_placeholder(void *context, const FieldPath *path, const Field *a, const Field *b) {
  const Visit *inner = context;
  if (!a || !b || !(is_placeholder(a) || is_placeholder(b)))
    inner->visit(inner->context, path, a, b);
}

void match_field_differences(Match *match, const Edit *edit, FieldVisitor *visit, void *context) {
  arena_reset(&match->scratch);
  Field a = fields_of(match, edit, SIDE_A), b = fields_of(match, edit, SIDE_B);
  if (match->partial)
    field_differences(&a, &b, visit_unless_placeholder, &(Visit){visit, context});
  else
    field_differences(&a, &b, visit, context);
}

void match_renumbered_fields(Match *match, const Edit *edit, FieldVisitor *visit, void *context) {
  Field a = fields_of(match, edit, SIDE_A), b = fields_of(match, edit, SIDE_B);
  field_shared_ids(&a, &b, visit, context);
}

static void note_difference(void *found, const FieldPath *, const Field *, const Field *) {
  *(bool *)found = true;
}

static bool fields_differ(Match *match, EditKind kind, Pairing *pairing, Couple at) {
  bool found = false;
  match_field_differences(match, &(Edit){.kind = kind, .pairing = pairing, .at = at}, note_difference,
                          &found);
  return found;
}

void match_compare_fields(Match *match, EditKind kind, Pairing *pairing, Couple at) {
  if (fields_differ(match, kind, pairing, at))
    match_add_edit(match, kind, pairing, at);
}

static bool own_differs(Match *match, Pairing *pairing, uint32_t a, uint32_t b) {
  if (digest_equal(pairing->side[SIDE_A].own[a], pairing->side[SIDE_B].own[b]))
    return false;
  return !match->partial || !pairing_same_opcode(pairing, a, b) ||
         fields_differ(match, EDIT_MODIFIED, pairing, (Couple){{a, b}});
}

// Control predecessors are a set, so their order means nothing.
static bool same_controls(const Pairing *pairing, uint32_t a, uint32_t b) {
  Indices old = half_controls(&pairing->side[SIDE_A], a), new = half_controls(&pairing->side[SIDE_B], b);
  Digest old_sum = {}, new_sum = {};
  for (uint32_t i = 0; i < old.count; i++)
    old_sum = digest_sum(old_sum, digest_with((Digest){}, pairing->side[SIDE_A].partner[old.items[i]]));
  for (uint32_t i = 0; i < new.count; i++)
    new_sum = digest_sum(new_sum, digest_with((Digest){}, new.items[i]));
  return digest_equal(old_sum, new_sum);
}

static void list_modified(Match *match, Pairing *pairing) {
  const Half *old = &pairing->side[SIDE_A], *new = &pairing->side[SIDE_B];
  bool has_roots = !old->computation->cut && !new->computation->cut;
  for (uint32_t b = 0; b < new->count; b++) {
    uint32_t a = new->partner[b];
    if (a == NO_INDEX)
      continue;
    bool new_root = (b == new->computation->root) && a != old->computation->root;
    unsigned aspects = (own_differs(match, pairing, a, b) ? ASPECT_OWN : 0) |
                       (pairing_same_operands(pairing, a, b) ? 0 : ASPECT_OPERANDS) |
                       (same_controls(pairing, a, b) ? 0 : ASPECT_CONTROLS) |
                       (has_roots && new_root ? ASPECT_ROOT : 0);
    if (aspects)
      match_modify(match, pairing, a, aspects);
  }
}

static void add_neighbours(Half *half, Indices neighbours, uint32_t edit, IndexVector *members) {
  for (uint32_t i = 0; i < neighbours.count; i++) {
    uint32_t neighbour = neighbours.items[i];
    if (neighbour < half->count && half_is_free(half, neighbour) && half->edit[neighbour] == NO_INDEX) {
      half->edit[neighbour] = edit;
      VECTOR_PUSH(*members, neighbour);
    }
  }
}

// Of several of the entry's parameters the first says most. Otherwise it is the weightiest instruction, by
// preference of a kind that the other module lacks.
static uint64_t telling(const Half *half, const Version *other, uint32_t index) {
  if (half_is_entry_parameter(half, index))
    return UINT64_MAX - half_parameter_number(half, index);
  if (half_is_leaf(half, index))
    return half_opcode(half, index) == OP_BROADCAST ? 1 : 2;
  return 2 * (2 * half_weight(half, index) + half_is_novel(half, other, index));
}

static uint32_t principal(const Half *half, const Version *other, Indices members) {
  uint32_t best = members.items[0];
  for (uint32_t i = 1; i < members.count; i++)
    if (telling(half, other, members.items[i]) > telling(half, other, best))
      best = members.items[i];
  return best;
}

// Layers share their leaves, so a leaf goes with the first subgraph that uses it and joins it to no other.
static void add_subgraph(Match *match, Pairing *pairing, int side, uint32_t seed, IndexVector *members) {
  Half *half = &pairing->side[side];
  members->count = 0;
  add_neighbours(half, (Indices){&seed, 1}, (uint32_t)match->edits.count, members);
  bool only_leaves = half_is_leaf(half, seed);
  for (size_t i = 0; i < members->count; i++) {
    add_neighbours(half, half_operands(half, members->items[i]), half->edit[seed], members);
    if (only_leaves || !half_is_leaf(half, members->items[i]))
      add_neighbours(half, half_users(half, members->items[i]), half->edit[seed], members);
  }
  VECTOR_SORT(*members, compare_indices);
  Edit *edit = match_add_edit(match, side == SIDE_A ? EDIT_REMOVED : EDIT_ADDED, pairing,
                              (Couple){{NO_INDEX, NO_INDEX}});
  edit->members =
      (Indices){arena_copy(&match->arena, members->items, members->count * sizeof *members->items),
                (uint32_t)members->count};
  edit->at.at[side] = principal(half, &match->versions[!side], edit->members);
}

static void list_subgraphs(Match *match, Pairing *pairing, int side) {
  const Half *half = &pairing->side[side];
  IndexVector members = {};
  for (int leaves = false; leaves <= true; leaves++)
    for (uint32_t seed = 0; seed < half->count; seed++)
      if (half_is_free(half, seed) && half->edit[seed] == NO_INDEX && half_is_leaf(half, seed) == leaves)
        add_subgraph(match, pairing, side, seed, &members);
  VECTOR_FREE(members);
}

void match_list_edits(Match *match, Pairing *pairing) {
  const Computation *old = pairing->side[SIDE_A].computation, *new = pairing->side[SIDE_B].computation;
  // A computation's attributes follow its closing brace.
  if (!old->cut && !new->cut)
    match_compare_fields(match, EDIT_COMPUTATION, pairing, (Couple){{old->root, new->root}});
  list_modified(match, pairing);
  list_subgraphs(match, pairing, SIDE_B);
  list_subgraphs(match, pairing, SIDE_A);
}
