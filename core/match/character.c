// What each edit is like: which edits are repeats of it, and how much it matters.
#include "match/entries.h"
#include "match/header.h"
#include "match/items.h"

// The first thing in which two shapes differ: the type, a size, or else the layout or structure.
static uint64_t resizing(const Shape *a, const Shape *b) {
  if (digest_equal(a->digest, b->digest))
    return 0;
  if (a->kind != b->kind || a->element_count != b->element_count || a->rank != b->rank)
    return 1;
  for (uint32_t i = 0; i < a->element_count; i++)
    if (!digest_equal(a->elements[i]->digest, b->elements[i]->digest))
      return resizing(a->elements[i], b->elements[i]);
  if (!span_equal(a->type_name, b->type_name))
    return key_with(key_of_text(a->type_name), key_of_text(b->type_name));
  for (uint32_t i = 0; i < a->rank; i++)
    if (a->dimensions[i].size != b->dimensions[i].size)
      return key_with((uint64_t)a->dimensions[i].size, (uint64_t)b->dimensions[i].size);
  return key_with(key_of_text(a->layout_details), key_of_text(b->layout_details));
}

typedef struct {
  Match *match;
  uint64_t paths, values;
  uint64_t resharding;  // a key of the first sharding that differs
  bool beyond_places;   // a field differs that is more than a place in a list, or restates one
  bool beyond_mentions; // a field differs that is more than an item that a group gains or loses
  bool beyond_entry; // a header field differs that does more than restate the entry's parameters or results
} FieldKeys;

static uint64_t path_key(const FieldPath *path) {
  return path ? key_with(path_key(path->parent), key_of_text(path->key)) : 0;
}

static uint64_t item_key(const ItemDifference *item) {
  return key_with(key_of_text(item->text[SIDE_A]), key_of_text(item->text[SIDE_B]));
}

// One table can stand in a module in several shapes, so only the items that differ count.
static uint64_t values_key(const FieldPath *path, const Field *a, const Field *b, uint64_t *first_item) {
  ItemDifferences items;
  if (!item_differences(path, a, b, &items)) {
    *first_item = a && b ? item_key(&(ItemDifference){0, {a->text, b->text}}) : 0;
    return key_with(a ? field_digest(a).low : 0, b ? field_digest(b).low : 0);
  }
  uint64_t key = items.differing;
  for (size_t i = 0; i < items.listed_count; i++)
    key = key_with(key + items.listed[i].place, item_key(&items.listed[i]));
  *first_item = item_key(&items.listed[0]);
  return key;
}

static void add_field(void *context, const FieldPath *path, const Field *a, const Field *b) {
  FieldKeys *keys = context;
  Span key = path->parent ? SPAN("") : path->key;
  keys->beyond_entry |= header_is_layout(path)
                            ? header_layouts_outrun_entries(keys->match, path, a, b)
                            : !span_starts_with(key, "allow_spmd_sharding_") &&
                                  !span_is(key, "input_output_alias") && !span_is(key, "buffer_donor");
  keys->beyond_mentions |= !path->parent || (a && b);
  if (span_is(key, "shape"))
    return;
  keys->paths = key_with(keys->paths, path_key(path));
  if (span_is(key, "name") || span_is(key, "parameter_number") || span_is(key, "index"))
    return;
  keys->beyond_places = true;
  uint64_t first_item = 0;
  keys->values = key_with(keys->values, values_key(path, a, b, &first_item));
  keys->resharding = span_is(key, "sharding") ? first_item : keys->resharding;
}

static uint64_t wiring_key(const Pairing *pairing, Couple at) {
  const Half *old = &pairing->side[SIDE_A], *new = &pairing->side[SIDE_B];
  Indices x = half_operands(old, at.at[SIDE_A]), y = half_operands(new, at.at[SIDE_B]);
  uint64_t key = (uint64_t)THREE_WAY(x.count, y.count);
  for (uint32_t slot = 0; x.count == y.count && slot < x.count; slot++)
    if (old->partner[x.items[slot]] != y.items[slot])
      key = key_with(key, slot);
  return key;
}

// Whether a change of this instruction's shape, place in a list or operands needs a cause elsewhere.
static bool only_passes_on(Match *match, const Edit *edit, bool reshaped) {
  const Pairing *pairing = edit->pairing;
  const Half *old = &pairing->side[SIDE_A], *new = &pairing->side[SIDE_B];
  uint32_t a = edit->at.at[SIDE_A], b = edit->at.at[SIDE_B];
  switch (half_opcode(new, b)) {
  case OP_PARAMETER: return !reshaped ? pairing->renumbered || pairing->caller : !half_is_entry(new);
  case OP_GET_TUPLE_ELEMENT:
    return half_tuple(old, a) && half_tuple(new, b) &&
           !digest_equal(half_tuple(old, a)->digest, half_tuple(new, b)->digest);
  case OP_OPT_BARRIER:
  case OP_TUPLE: return reshaped;
  default: return match_callee_pairing(match, pairing, edit->at) && !(edit->aspects & ASPECT_CALLEES);
  }
}

static Rank higher(Rank a, Rank b) {
  return a > b ? a : b;
}

static Rank instruction_rank(const Half *half, const Version *other, uint32_t index) {
  static const Rank by_weight[] = {
      [WEIGHT_PLUMBING] = RANK_LAYOUT,       [WEIGHT_LAYOUT] = RANK_LAYOUT,
      [WEIGHT_ARITHMETIC] = RANK_ARITHMETIC, [WEIGHT_HEAVY] = RANK_HEAVY,
      [WEIGHT_COLLECTIVE] = RANK_COLLECTIVE,
  };
  if (half_is_entry_parameter(half, index))
    return RANK_PARAMETER;
  Weight weight = half_weight(half, index);
  if (version_lacks(other, half_at(half, index)))
    return weight >= WEIGHT_HEAVY && !other->has_opcode[half_opcode(half, index)]
               ? RANK_NOVEL_COST
               : higher(RANK_NOVEL, by_weight[weight]);
  return by_weight[weight];
}

static Rank modified_rank(const Edit *edit, bool reshaped, bool has_other_value) {
  const Half *half = edit_half(edit);
  const Instruction *instruction = half_at(half, edit_at(edit));
  Rank rank = instruction_rank(half, edit->pairing->side[SIDE_A].version, edit_at(edit));
  if (has_other_value)
    return reshaped ? rank : higher(rank, RANK_VALUE);
  // Other operands alone change no cost. After any change, XLA combines collectives into other tuples.
  bool only_rewired =
      (edit->aspects & ASPECT_OPERANDS) && (!reshaped || instruction->shape->kind == SHAPE_TUPLE);
  Rank limit = instruction->calls ? RANK_ARITHMETIC : RANK_HEAVY;
  return only_rewired && rank > limit ? limit : rank;
}

static Character modified_character(Match *match, const Edit *edit) {
  const Pairing *pairing = edit->pairing;
  const Half *old = &pairing->side[SIDE_A], *new = &pairing->side[SIDE_B];
  uint32_t a = edit->at.at[SIDE_A], b = edit->at.at[SIDE_B];
  FieldKeys keys = {.match = match};
  if (edit->aspects & ASPECT_OWN)
    match_field_differences(match, edit, add_field, &keys);
  bool same_opcode = pairing_same_opcode(pairing, a, b);
  uint64_t opcodes = key_with(key_of_text(half_opcode_name(old, a)), key_of_text(half_opcode_name(new, b)));
  Character character = {.resizing = resizing(half_at(old, a)->shape, half_at(new, b)->shape)};
  character.reshaped = character.resizing != 0;
  character.paths =
      keys.beyond_places && half_opcode(new, b) != OP_CONSTANT ? key_with(opcodes, keys.paths) : 0;
  character.plumbing = edit->aspects == ASPECT_IDS || (same_opcode && !keys.beyond_places &&
                                                       only_passes_on(match, edit, character.reshaped));
  character.original =
      !same_opcode || (half_opcode(new, b) == OP_CONSTANT && keys.beyond_places && !character.reshaped);
  character.rank = modified_rank(edit, character.reshaped, !same_opcode || keys.beyond_places);
  if (character.rank == RANK_NOVEL && !old->version->has_opcode[half_opcode(new, b)] &&
      half_weight(new, b) > WEIGHT_LAYOUT)
    character.rank = RANK_REPLACED;
  uint64_t parts[] = {opcodes,
                      edit->aspects,
                      character.resizing,
                      keys.paths,
                      character.reshaped ? 0 : keys.values,
                      wiring_key(pairing, edit->at)};
  character.signature = digest_bytes(parts, sizeof parts).low;
  character.resizing = character.reshaped ? character.resizing : keys.resharding;
  return character;
}

static Character subgraph_character(const Match *match, const Edit *edit) {
  const Half *half = edit_half(edit);
  const Version *other = &match->versions[!edit_side(edit)];
  Character character = {.plumbing = true};
  bool only_leaves = half_is_leaf(half, edit_at(edit));
  for (uint32_t i = 0; i < edit->members.count; i++) {
    uint32_t member = edit->members.items[i];
    Opcode opcode = half_opcode(half, member);
    if (only_leaves || !half_is_leaf(half, member))
      character.signature += key_of_text(half_opcode_name(half, member));
    character.original |= half_is_entry_parameter(half, member) ||
                          (half_weight(half, member) > WEIGHT_LAYOUT && !half_is_leaf(half, member));
    character.communicates |= half_weight(half, member) == WEIGHT_COLLECTIVE;
    character.rank = higher(character.rank, instruction_rank(half, other, member));
    character.rank = higher(character.rank, half_is_novel(half, other, member) ? RANK_NOVEL : RANK_PLUMBING);
    character.plumbing &=
        opcode == OP_COPY || opcode == OP_BITCAST ||
        (half_weight(half, member) == WEIGHT_PLUMBING && !half_is_entry_parameter(half, member));
  }
  character.rank = character.rank == RANK_HEAVY ? RANK_HEAVY_WORK : character.rank;
  const Instruction *principal = half_at(half, edit_at(edit));
  if (instruction_opcode(principal) == OP_CONVERT && principal->operand_count)
    character.resizing =
        resizing(instruction_operand(half->computation, principal, 0)->shape, principal->shape);
  character.plumbing |= edit->uncalled;
  character.signature = key_with(character.signature, character.resizing + edit->uncalled);
  return character;
}

static Character fields_character(Match *match, const Edit *edit) {
  FieldKeys keys = {.match = match};
  match_field_differences(match, edit, add_field, &keys);
  return (Character){.signature = key_with(keys.paths, keys.values),
                     .derived = edit->kind == EDIT_HEADER && !keys.beyond_entry,
                     .rank =
                         edit->kind == EDIT_HEADER && keys.beyond_mentions ? RANK_HEADER : RANK_ARITHMETIC};
}

static Character move_character(const Match *match, const Edit *edit) {
  const Half *half = edit_half(edit);
  uint32_t at = edit_at(edit);
  Character character = {.signature =
                             key_with(key_of_text(half_opcode_name(half, at)), edit->lost_overlap > 0)};
  // It hardly matters where an instruction stands that computes nothing.
  if (half_at(half, at)->operand_count)
    character.rank =
        edit->lost_overlap ? RANK_LOST_OVERLAP : instruction_rank(half, &match->versions[SIDE_A], at);
  return character;
}

Character edit_character(Match *match, const Edit *edit) {
  Character character = edit->kind == EDIT_MODIFIED ? modified_character(match, edit)
                        : edit->kind == EDIT_MOVED  ? move_character(match, edit)
                        : edit_is_subgraph(edit)    ? subgraph_character(match, edit)
                                                    : fields_character(match, edit);
  character.signature = key_with(character.signature, edit->kind);
  character.rank = character.plumbing ? RANK_PLUMBING : character.rank;
  return character;
}
