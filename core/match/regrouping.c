// After any edit XLA draws its fusions anew, so work leaves one and turns up in another. Metadata tells that
// from work that has really come or gone. A new element type has such side effects too.
#include <math.h>
#include <stdio.h>

#include "match/entries.h"

constexpr int LARGEST_FUSION = 512;

typedef struct {
  Match *match;
  DigestMap counts[SIDES]; // of the instructions with each opcode, op_name and line
} Census;

// What an added or removed subgraph holds.
typedef struct {
  bool is_fused, has_shared_work, has_own_work;
  uint64_t novel_type; // a key of an element type that the other module lacks; or 0
} Contents;

static uint64_t type_key(ElementType type) {
  return key_with(0, type);
}

static bool is_work(Version *version, const Computation *computation, const Instruction *instruction) {
  return instruction->operand_count && instruction_opcode(instruction) != OP_FUSION &&
         version_weight(version, computation, instruction) > WEIGHT_LAYOUT;
}

// A heavy instruction with another shape is other work.
static Digest work_key(Version *version, const Computation *computation, const Instruction *instruction) {
  Hint hint = version_hint(version, computation, instruction);
  bool is_heavy = version_weight(version, computation, instruction) >= WEIGHT_HEAVY;
  uint64_t kind = key_with(is_heavy ? instruction->shape->digest.low : 0, instruction_opcode(instruction));
  return (Digest){key_with(kind, hint.op_name), key_with(hint.line, hint.caller)};
}

static void count_work(Version *version, DigestMap *counts) {
  for (uint32_t c = 0; c < version->module->computations.count; c++) {
    const Computation *computation = module_computation(version->module, c);
    for (uint32_t i = 0; i < computation->instruction_count; i++) {
      const Instruction *instruction = &computation->instructions[i];
      if (!is_work(version, computation, instruction))
        continue;
      uint32_t *count = digest_map_slot(counts, work_key(version, computation, instruction));
      *count = *count == NO_INDEX ? 1 : *count + 1;
    }
  }
}

// XLA copies cheap arithmetic into each fusion that needs it, so its counts need not agree.
static bool is_shared(Census *census, Digest key, bool may_be_copied) {
  for (int side = 0; side < SIDES; side++)
    if (!census->counts[side].count)
      count_work(&census->match->versions[side], &census->counts[side]);
  uint32_t a = digest_map_get(&census->counts[SIDE_A], key), b = digest_map_get(&census->counts[SIDE_B], key);
  return a != NO_INDEX && b != NO_INDEX && (may_be_copied || a == b);
}

static void add_instruction(Census *census, int side, const Computation *computation, uint32_t index,
                            Contents *contents) {
  Version *version = &census->match->versions[side];
  const Instruction *instruction = &computation->instructions[index];
  const Shape *shape = instruction->shape;
  if (version_lacks_type(&census->match->versions[!side], shape->type))
    contents->novel_type = type_key(shape->type);
  if (contents->has_own_work || !is_work(version, computation, instruction))
    return;
  Weight weight = version_weight(version, computation, instruction);
  bool shared =
      contents->is_fused && weight != WEIGHT_COLLECTIVE &&
      is_shared(census, work_key(version, computation, instruction),
                weight == WEIGHT_ARITHMETIC && version_hint(version, computation, instruction).line);
  contents->has_shared_work |= shared;
  contents->has_own_work |= !shared;
}

static Contents contents_of(Census *census, const Edit *edit) {
  const Half *half = edit_half(edit);
  Contents contents = {.is_fused = pairing_call_opcode(edit->pairing) == OP_FUSION};
  for (uint32_t i = 0; i < edit->members.count; i++)
    contents.is_fused |= half_opcode(half, edit->members.items[i]) == OP_FUSION;
  for (uint32_t i = 0; i < edit->members.count; i++) {
    uint32_t member = edit->members.items[i];
    add_instruction(census, edit_side(edit), half->computation, member, &contents);
    contents.has_own_work |= half_is_entry_parameter(half, member);
    if (half_opcode(half, member) != OP_FUSION || !half_callees(half, member)->count)
      continue;
    const Computation *body = module_computation(half->version->module, half_callees(half, member)->items[0]);
    contents.has_own_work |= body->instruction_count > LARGEST_FUSION;
    for (uint32_t k = 0; k < body->instruction_count && !contents.has_own_work; k++)
      add_instruction(census, edit_side(edit), body, k, &contents);
  }
  return contents;
}

static void read_literals(void *values, const FieldPath *path, const Field *a, const Field *b) {
  const Field *fields[SIDES] = {a, b};
  for (int side = 0; side < SIDES && a && b && span_is(path->key, "literal"); side++) {
    char text[32];
    snprintf(text, sizeof text, "%.*s", SPAN_FORMAT(fields[side]->text));
    ((float *)values)[side] = strtof(text, nullptr);
  }
}

// XLA folds a cast to a narrow type and back into the constant. Returns a key of that type if it is novel; or
// 0.
static uint64_t rounding_type(Match *match, const Edit *edit) {
  static const struct {
    ElementType type;
    int digits;
  } narrow[] = {{TYPE_BF16, 8}, {TYPE_F16, 11}};
  float values[SIDES] = {NAN, NAN};
  match_field_differences(match, edit, read_literals, values);
  for (size_t i = 0; i < sizeof narrow / sizeof *narrow; i++) {
    for (int side = 0; side < SIDES; side++) {
      int exponent = 0;
      float digits = rintf(ldexpf(frexpf(values[!side], &exponent), narrow[i].digits));
      if (values[side] != values[!side] && values[side] == ldexpf(digits, exponent - narrow[i].digits) &&
          match->versions[side].has_type[narrow[i].type] && !match->versions[!side].has_type[narrow[i].type])
        return type_key(narrow[i].type);
    }
  }
  return 0;
}

static uint64_t modified_type(Match *match, const Edit *edit) {
  if (!pairing_same_opcode(edit->pairing, edit->at.at[SIDE_A], edit->at.at[SIDE_B]))
    return 0;
  for (int side = 0; side < SIDES; side++) {
    ElementType type = half_at(&edit->pairing->side[side], edit->at.at[side])->shape->type;
    if (version_lacks_type(&match->versions[!side], type))
      return type_key(type);
  }
  return half_opcode(edit_half(edit), edit_at(edit)) == OP_CONSTANT ? rounding_type(match, edit) : 0;
}

void entries_mark_regrouping(Entries *entries) {
  Census census = {.match = entries->match};
  for (size_t i = 0; i < entries->match->edits.count; i++) {
    const Edit *edit = &entries->match->edits.items[i];
    Character *character = &entries->characters[i];
    if (edit->cause != i)
      continue;
    if (edit->kind == EDIT_MODIFIED)
      character->novel_type = modified_type(entries->match, edit);
    if (!edit_is_subgraph(edit))
      continue;
    Contents contents = contents_of(&census, edit);
    if (contents.has_own_work)
      continue;
    character->novel_type = contents.novel_type;
    character->regrouped = contents.has_shared_work && !contents.novel_type;
    if (character->regrouped) {
      character->rank = RANK_LAYOUT;
      character->signature = key_with(character->signature, true);
    }
  }
  for (int side = 0; side < SIDES; side++)
    digest_map_free(&census.counts[side]);
}
