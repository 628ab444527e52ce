// Which edits follow from which. Only an edit's first cause matters, so causes form a union-find forest.
#include "match/entries.h"

uint32_t entries_first_cause(Entries *entries, uint32_t edit) {
  Edit *edits = entries->match->edits.items;
  while (edits[edit].cause != edit)
    edit = edits[edit].cause = edits[edits[edit].cause].cause;
  return edit;
}

// False when there is no cause, or it follows from the edit.
static bool follow(Entries *entries, uint32_t edit, uint32_t cause) {
  Edit *edits = entries->match->edits.items;
  if (cause == NO_INDEX || edits[edit].cause != edit || entries_first_cause(entries, cause) == edit)
    return false;
  edits[edit].cause = cause;
  return true;
}

static uint32_t reshaped_edit(const Entries *entries, const Half *half, uint32_t index) {
  uint32_t edit = half->edit[index];
  return edit != NO_INDEX && entries->characters[edit].reshaped ? edit : NO_INDEX;
}

bool entries_suits_user(const Entries *entries, const Half *half, uint32_t index) {
  if (half_opcode(half, index) == OP_BROADCAST && half_operands(half, index).count) {
    index = half_operands(half, index).items[0];
    if (reshaped_edit(entries, half, index) == NO_INDEX && !half_is_free(half, index))
      return true;
  }
  // A fusion of nothing or of one constant, such as a buffer of zeros.
  Indices operands = half_operands(half, index);
  if (half_opcode(half, index) == OP_FUSION && operands.count <= 1)
    return !operands.count || half_is_leaf(half, operands.items[0]);
  return half_is_leaf(half, index);
}

static uint32_t cause_in_operand_shapes(const Entries *entries, const Edit *edit) {
  const Half *new = &edit->pairing->side[SIDE_B];
  Indices operands = half_operands(new, edit->at.at[SIDE_B]);
  for (uint32_t slot = 0; slot < operands.count; slot++)
    if (reshaped_edit(entries, new, operands.items[slot]) != NO_INDEX &&
        !entries_suits_user(entries, new, operands.items[slot]))
      return new->edit[operands.items[slot]];
  return NO_INDEX;
}

// The subgraph of an operand that is new or gone.
static uint32_t cause_in_wiring(const Edit *edit) {
  for (int side = SIDE_B; side >= SIDE_A; side--) {
    const Half *half = &edit->pairing->side[side];
    Indices operands = half_operands(half, edit->at.at[side]);
    for (uint32_t slot = 0; slot < operands.count; slot++)
      if (half_is_free(half, operands.items[slot]))
        return half->edit[operands.items[slot]];
  }
  return NO_INDEX;
}

// The edit of what the caller passes for a parameter.
static uint32_t cause_in_caller(const Entries *entries, const Edit *edit) {
  const Pairing *pairing = edit->pairing;
  uint32_t number = half_parameter_number(&pairing->side[SIDE_B], edit->at.at[SIDE_B]);
  if (!pairing->caller || number == NO_INDEX)
    return NO_INDEX;
  const Half *caller = &pairing->caller->side[SIDE_B];
  Indices arguments = half_operands(caller, pairing->call.at[SIDE_B]);
  uint32_t cause = number < arguments.count ? caller->edit[arguments.items[number]] : NO_INDEX;
  return cause != NO_INDEX &&
                 (entries->characters[cause].reshaped || half_is_free(caller, arguments.items[number]))
             ? cause
             : caller->edit[pairing->call.at[SIDE_B]];
}

static uint32_t cause_in_users(const Entries *entries, const Edit *edit) {
  Half *new = &edit->pairing->side[SIDE_B];
  Indices users = half_users(new, edit->at.at[SIDE_B]);
  for (uint32_t i = 0; i < users.count; i++)
    if (reshaped_edit(entries, new, users.items[i]) != NO_INDEX)
      return new->edit[users.items[i]];
  const Pairing *pairing = edit->pairing;
  const Half *caller = pairing->caller ? &pairing->caller->side[SIDE_B] : nullptr;
  return caller && entries_suits_user(entries, caller, pairing->call.at[SIDE_B])
             ? reshaped_edit(entries, caller, pairing->call.at[SIDE_B])
             : NO_INDEX;
}

static void trace_modified(Entries *entries, uint32_t index) {
  const Edit *edit = &entries->match->edits.items[index];
  const Character *character = &entries->characters[index];
  const Half *old = &edit->pairing->side[SIDE_A], *new = &edit->pairing->side[SIDE_B];
  if (character->original)
    return;
  if (character->reshaped && entries_suits_user(entries, new, edit->at.at[SIDE_B]) &&
      follow(entries, index, cause_in_users(entries, edit)))
    return;
  if (follow(entries, index, cause_in_operand_shapes(entries, edit)))
    return;
  if ((character->reshaped || !character->paths) && follow(entries, index, cause_in_wiring(edit)))
    return;
  if (edit->aspects == ASPECT_ROOT && half_is_free(old, old->computation->root))
    follow(entries, index, old->edit[old->computation->root]);
  if (!character->reshaped || follow(entries, index, cause_in_caller(entries, edit)))
    return;
  const Pairing *callee = match_callee_pairing(entries->match, edit->pairing, edit->at);
  if (callee && !(edit->aspects & ASPECT_CALLEES))
    follow(entries, index, callee->side[SIDE_B].edit[callee->side[SIDE_B].computation->root]);
}

// A conversion comes or goes because what it converts has another shape.
static void trace_subgraph(Entries *entries, uint32_t index) {
  const Edit *edit = &entries->match->edits.items[index];
  const Half *half = edit_half(edit);
  for (uint32_t i = 0; !entries->characters[index].original && i < edit->members.count; i++) {
    Indices operands = half_operands(half, edit->members.items[i]);
    for (uint32_t k = 0; k < operands.count; k++)
      if (follow(entries, index, reshaped_edit(entries, half, operands.items[k])))
        return;
  }
}

static void offer_lead(const Entries *entries, Pairing *pairing, uint32_t edit) {
  if (edit != NO_INDEX &&
      (pairing->lead == NO_INDEX || entries->characters[edit].rank > entries->characters[pairing->lead].rank))
    pairing->lead = edit;
}

// Returns the lead of the whole module.
static uint32_t choose_leads(Entries *entries) {
  Match *match = entries->match;
  for (uint32_t i = 0; i < match->edits.count; i++) {
    uint32_t cause = entries_first_cause(entries, i);
    if (match->edits.items[i].pairing && !entries->characters[cause].plumbing)
      offer_lead(entries, match->edits.items[i].pairing, cause);
  }
  Pairing whole = {.lead = NO_INDEX};
  for (size_t i = match->pairings.count; i-- > 0;) {
    Pairing *pairing = match->pairings.items[i];
    offer_lead(entries, pairing->caller ? pairing->caller : &whole, pairing->lead);
  }
  for (size_t i = 0; i < match->pairings.count; i++) {
    Pairing *pairing = match->pairings.items[i];
    if (pairing->lead == NO_INDEX)
      pairing->lead = pairing->caller ? pairing->caller->lead : whole.lead;
  }
  return whole.lead;
}

// What differs inside a callee that was exchanged for another is a detail of the exchange.
static void trace_exchanged_callees(Entries *entries) {
  Match *match = entries->match;
  for (size_t i = 0; i < match->pairings.count; i++) {
    Pairing *pairing = match->pairings.items[i];
    uint32_t call = pairing->caller ? pairing->caller->side[SIDE_B].edit[pairing->call.at[SIDE_B]] : NO_INDEX;
    if (pairing->caller)
      pairing->lead = call != NO_INDEX && (match->edits.items[call].aspects & ASPECT_CALLEES)
                          ? call
                          : pairing->caller->lead;
  }
  for (uint32_t i = 0; i < match->edits.count; i++)
    if (match->edits.items[i].pairing)
      follow(entries, i, match->edits.items[i].pairing->lead);
  for (size_t i = 0; i < match->pairings.count; i++)
    match->pairings.items[i]->lead = NO_INDEX;
}

// An edit that changes the list of the entry's parameters or results.
static uint32_t signature_edit(const Entries *entries) {
  const Match *match = entries->match;
  for (uint32_t i = 0; i < match->edits.count; i++) {
    const Edit *edit = &match->edits.items[i];
    const Half *half = edit->pairing ? edit_half(edit) : nullptr;
    if (!half || !half_is_entry(half))
      continue;
    for (uint32_t k = 0; k < edit->members.count; k++)
      if (half_opcode(half, edit->members.items[k]) == OP_PARAMETER)
        return i;
    if (entries->characters[i].reshaped &&
        (half_opcode(half, edit_at(edit)) == OP_PARAMETER || edit_at(edit) == half->computation->root))
      return i;
  }
  return NO_INDEX;
}

static void trace_plumbing(Entries *entries) {
  Match *match = entries->match;
  uint32_t module_lead = choose_leads(entries);
  for (uint32_t i = 0; i < match->edits.count; i++) {
    const Edit *edit = &match->edits.items[i];
    if (entries->characters[i].derived)
      follow(entries, i, signature_edit(entries));
    if (!entries->characters[i].plumbing)
      continue;
    const Pairing *callee =
        edit->kind == EDIT_MODIFIED ? match_callee_pairing(match, edit->pairing, edit->at) : nullptr;
    follow(entries, i, edit->uncalled ? module_lead : callee ? callee->lead : edit->pairing->lead);
  }
}

void entries_trace_causes(Entries *entries) {
  const Match *match = entries->match;
  trace_exchanged_callees(entries);
  for (uint32_t i = 0; i < match->edits.count; i++) {
    if (match->edits.items[i].kind == EDIT_MODIFIED)
      trace_modified(entries, i);
    else if (edit_is_subgraph(&match->edits.items[i]))
      trace_subgraph(entries, i);
  }
  trace_plumbing(entries);
}
