#include "match/entries.h"

// Up to this many entries fit on a screen, so kindred ones need not share a place.
constexpr int FEW_ENTRIES = 3;

static void account_for(Entries *entries, Entry *entry, uint32_t index) {
  const Edit *edit = &entries->match->edits.items[index];
  const Character *character = &entries->characters[index];
  if (character->plumbing || character->derived) {
    entry->rank = entry->first == index ? character->rank : entry->rank;
    return;
  }
  // The users of regrouped work are rewired, which makes it matter no more.
  bool counts =
      entry->first == index || !entries->characters[entry->first].regrouped || character->rank > RANK_HEAVY;
  entry->rank = counts && character->rank > entry->rank ? character->rank : entry->rank;
  entry->reach += edit_is_subgraph(edit) ? edit->members.count : 1;
  if (edit_is_subgraph(edit) || character->reshaped)
    entry->bytes += size_of(&entries->sizes, half_at(edit_half(edit), edit_at(edit))->shape).bytes;
}

static uint32_t add_to_entry(Entries *entries, DigestMap *by_key, uint32_t parent, uint32_t edit) {
  uint32_t *index =
      digest_map_slot(by_key, (Digest){entries->characters[edit].signature, key_with(0, parent)});
  if (*index == NO_INDEX) {
    *index = (uint32_t)entries->list.count;
    VECTOR_PUSH(entries->list, (Entry){.first = edit, .last = edit, .parent = parent});
  }
  Entry *entry = &entries->list.items[*index];
  entries->next[entry->last] = edit;
  entries->next[edit] = NO_INDEX;
  entry->last = edit;
  entry->count++;
  account_for(entries, entry, edit);
  return *index;
}

// One entry for each signature among the edits without a cause, and under it for each among their followers.
static void gather(Entries *entries) {
  Match *match = entries->match;
  DigestMap by_key = {};
  uint32_t *entry_of = ARENA_NEW(&match->arena, uint32_t, match->edits.count);
  entries->list.count = 0;
  for (uint32_t i = 0; i < match->edits.count; i++)
    if (match->edits.items[i].cause == i)
      entry_of[i] = add_to_entry(entries, &by_key, NO_INDEX, i);
  entries->top_count = entries->list.count;
  for (uint32_t i = 0; i < match->edits.count; i++) {
    if (match->edits.items[i].cause == i)
      continue;
    uint32_t parent = entry_of[entries_first_cause(entries, i)];
    add_to_entry(entries, &by_key, parent, i);
    account_for(entries, &entries->list.items[parent], i);
  }
  digest_map_free(&by_key);
}

static bool is_costly(Rank rank) {
  return rank == RANK_HEAVY || rank == RANK_HEAVY_WORK || rank == RANK_COLLECTIVE || rank == RANK_NOVEL_COST;
}

static int compare_entries(const void *left, const void *right) {
  const Entry *x = left, *y = right;
  int order = THREE_WAY(x->parent + 1, y->parent + 1);
  order = order ? order : THREE_WAY(y->rank, x->rank);
  order = order || !is_costly(x->rank) ? order : THREE_WAY(y->bytes, x->bytes);
  order = order ? order : THREE_WAY(y->reach, x->reach);
  return order ? order : THREE_WAY(x->first, y->first);
}

static void sort(Entries *entries) {
  Entry *list = entries->list.items;
  uint32_t *place_of = ARENA_NEW(&entries->match->arena, uint32_t, entries->match->edits.count);
  // While the top entries move, followers know their parent by its first edit.
  for (size_t i = entries->top_count; i < entries->list.count; i++)
    list[i].parent = list[list[i].parent].first;
  qsort(list, entries->top_count, sizeof *list, compare_entries);
  for (uint32_t i = 0; i < entries->top_count; i++)
    place_of[list[i].first] = i;
  for (size_t i = entries->top_count; i < entries->list.count; i++)
    list[i].parent = place_of[list[i].parent];
  qsort(list + entries->top_count, entries->list.count - entries->top_count, sizeof *list, compare_entries);
}

constexpr int KINSHIPS = 4;

// Entries are kin when they change shapes or shardings alike, bring the same new type, only regroup fusions,
// change the same fields, or come from one source line.
static void kinships(const Entries *entries, uint32_t index, uint64_t keys[KINSHIPS]) {
  const Edit *edit = &entries->match->edits.items[index];
  Witness witness = edit_witness(edit);
  uint32_t line =
      witness.instruction ? version_hint(witness.version, witness.computation, witness.instruction).line : 0;
  const Character *character = &entries->characters[index];
  keys[0] = character->resizing;
  keys[1] = character->regrouped ? key_of_text(SPAN("regrouped")) : character->novel_type;
  keys[2] = character->paths;
  // Regrouped work is never the edit, so nothing else on its line goes under it.
  keys[3] = line && edit->kind != EDIT_MOVED && !character->regrouped
                ? key_with(line, (uint64_t)edit_side(edit))
                : 0;
}

// Where in the entry computation the edit, or the call that leads to it, stands. Parameters come first.
static uint32_t position(const Edit *edit) {
  if (edit->pairing->caller)
    return edit->pairing->outermost_call.at[edit_side(edit)] + 1;
  return half_is_entry_parameter(edit_half(edit), edit_at(edit)) ? 0 : edit_at(edit) + 1;
}

// A new element type spreads downstream, so its elder is where it first appears.
static void choose_type_elders(const Entries *entries, DigestMap *elders) {
  const Edit *edits = entries->match->edits.items;
  for (size_t i = 0; i < entries->top_count; i++) {
    uint32_t first = entries->list.items[i].first;
    uint64_t type = entries->characters[first].novel_type;
    const Half *half = type ? edit_half(&edits[first]) : nullptr;
    if (!half || entries_suits_user(entries, half, edit_at(&edits[first])))
      continue;
    uint32_t *elder = digest_map_slot(elders, (Digest){type, false});
    *elder = *elder == NO_INDEX || position(&edits[first]) < position(&edits[*elder]) ? first : *elder;
  }
}

// Puts each top entry under the most important of its kin.
static void adopt_kin(Entries *entries) {
  DigestMap elders = {};
  choose_type_elders(entries, &elders);
  for (size_t i = 0; i < entries->top_count; i++) {
    uint32_t first = entries->list.items[i].first, elder = NO_INDEX;
    uint64_t keys[KINSHIPS];
    kinships(entries, first, keys);
    // A collective that comes or goes is never hidden under anything less.
    bool communicates = entries->characters[first].communicates;
    for (int k = 0; k < KINSHIPS && elder == NO_INDEX; k++)
      elder = keys[k] ? digest_map_get(&elders, (Digest){keys[k], communicates}) : NO_INDEX;
    elder = elder == first ? NO_INDEX : elder;
    // Only kinship by shape or type is handed on, or one entry would soon have all the others.
    int handed_on = entries->characters[first].novel_type ? 2 : 1;
    for (int k = 0; k < (elder == NO_INDEX ? KINSHIPS : handed_on); k++) {
      for (uint64_t takes_collectives = 0; takes_collectives <= communicates; takes_collectives++) {
        uint32_t *slot = digest_map_slot(&elders, (Digest){keys[k], takes_collectives});
        *slot = *slot != NO_INDEX ? *slot : elder != NO_INDEX ? elder : first;
      }
    }
    for (uint32_t edit = first; elder != NO_INDEX && edit != NO_INDEX; edit = entries->next[edit])
      entries->match->edits.items[edit].cause = elder;
  }
  digest_map_free(&elders);
}

void entries_fold(Entries *entries, Match *match) {
  entries->match = match;
  if (!match->edits.count)
    return;
  entries->characters = ARENA_NEW(&match->arena, Character, match->edits.count);
  entries->next = ARENA_NEW(&match->arena, uint32_t, match->edits.count);
  for (size_t i = 0; i < match->edits.count; i++)
    entries->characters[i] = edit_character(match, &match->edits.items[i]);
  entries_trace_causes(entries);
  entries_mark_regrouping(entries);
  gather(entries);
  sort(entries);
  if (entries->top_count > FEW_ENTRIES) {
    adopt_kin(entries);
    gather(entries);
    sort(entries);
  }
}

void entries_free(Entries *entries) {
  VECTOR_FREE(entries->list);
  sizes_free(&entries->sizes);
}
