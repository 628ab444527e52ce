#include "match/push.h"

constexpr int LONGEST_VALUE = 400;
constexpr int MOST_LINES = 24;
constexpr int MOST_SOURCES = 64;
constexpr int MOST_CALLERS = 3;
constexpr int MOST_NAMES = 100000;

static void append_name(lua_State *lua, const Half *half, uint32_t index) {
  if (lua_rawlen(lua, -1) >= MOST_NAMES)
    return;
  lua_pushstring(lua, half_name(half, index));
  script_append(lua);
}

static bool has_instruction(const Edit *edit, int side) {
  return edit->kind != EDIT_HEADER && edit->kind != EDIT_COMPUTATION && edit->at.at[side] != NO_INDEX;
}

static void set_names(Pusher *pusher, const Entry *entry, int side) {
  lua_newtable(pusher->lua);
  for (uint32_t i = entry->first; i != NO_INDEX; i = pusher->entries->next[i]) {
    const Edit *edit = &pusher->match->edits.items[i];
    if (!has_instruction(edit, side))
      continue;
    append_name(pusher->lua, &edit->pairing->side[side], edit->at.at[side]);
    if (edit->lost_overlap)
      append_name(pusher->lua, &edit->pairing->side[side], edit->done.at[side]);
    for (uint32_t k = 0; k < edit->members.count; k++)
      if (edit->members.items[k] != edit->at.at[side])
        append_name(pusher->lua, &edit->pairing->side[side], edit->members.items[k]);
  }
  lua_setfield(pusher->lua, -2, side_keys[side]);
}

static void add_line(Text *text, const Half *half, uint32_t index) {
  text_add(text, text->count ? "\n" : "");
  instruction_print(text, half->version->module, half->computation, half_at(half, index), LONGEST_VALUE);
}

static void set_text(Pusher *pusher, const Edit *edit, int side) {
  if (!has_instruction(edit, side))
    return;
  add_line(&pusher->text, &edit->pairing->side[side], edit->at.at[side]);
  for (uint32_t k = 0; k < edit->members.count && k < MOST_LINES; k++)
    if (edit->members.items[k] != edit->at.at[side])
      add_line(&pusher->text, &edit->pairing->side[side], edit->members.items[k]);
  pusher_set_text(pusher, side == SIDE_A ? "a_text" : "b_text");
}

static SourcePlace place_of(Pusher *pusher, Witness witness) {
  return source_place(&witness.version->tables, &pusher->match->scratch, witness.computation,
                      witness.instruction);
}

static void push_place(Pusher *pusher, SourcePlace place) {
  text_format(&pusher->text, "%.*s:%lld", SPAN_FORMAT(place.file), (long long)place.line);
  script_push_span(pusher->lua, text_span(&pusher->text));
  pusher->text.count = 0;
}

bool push_source(Pusher *pusher, Witness witness) {
  SourcePlace place = place_of(pusher, witness);
  if (place.file.size)
    push_place(pusher, place);
  return place.file.size > 0;
}

static void set_callers(Pusher *pusher, const SourceTables *tables, SourcePlace place) {
  lua_newtable(pusher->lua);
  SourcePlace inner = place;
  for (int step = 0; step < MOST_CALLERS && source_step_out(tables, &place); step++, inner = place) {
    // A lambda or a comprehension is a frame of its own on the same line.
    if (place.line == inner.line && span_equal(place.file, inner.file))
      continue;
    push_place(pusher, place);
    script_append(pusher->lua);
  }
  lua_setfield(pusher->lua, -2, "callers");
}

static void set_sources(Pusher *pusher, const Entry *entry) {
  lua_newtable(pusher->lua);
  uint32_t looked_at = 0;
  for (uint32_t i = entry->first; i != NO_INDEX && looked_at++ < MOST_SOURCES; i = pusher->entries->next[i])
    if (push_source(pusher, edit_witness(&pusher->match->edits.items[i])))
      script_append(pusher->lua);
  lua_setfield(pusher->lua, -2, "sources");
}

static void set_place(Pusher *pusher, const Entry *entry, const Edit *edit) {
  const Half *half = edit_half(edit);
  script_set_span(pusher->lua, "computation", half->computation->name);
  if (edit->kind == EDIT_COMPUTATION)
    return;
  script_set_span(pusher->lua, "opcode", half_opcode_name(half, edit_at(edit)));
  Opcode inside = half_principal(half, edit_at(edit));
  if (inside != half_opcode(half, edit_at(edit)) && inside != OP_UNKNOWN)
    script_set_span(pusher->lua, "contains", opcode_table[inside].name);
  SourcePlace place = place_of(pusher, edit_witness(edit));
  if (place.op_name.size)
    script_set_span(pusher->lua, "op_name", place.op_name);
  set_callers(pusher, &half->version->tables, place);
  set_sources(pusher, entry);
}

typedef struct {
  uint32_t first, count;
} Occurrences;

// Each opcode of a subgraph with its count and weight.
static void set_opcodes(Pusher *pusher, const Edit *edit) {
  lua_State *lua = pusher->lua;
  const Half *half = edit_half(edit);
  size_t opcode_count = OP_UNKNOWN + half->version->module->unknown_opcodes.count;
  arena_reset(&pusher->match->scratch);
  Occurrences *seen = ARENA_NEW(&pusher->match->scratch, Occurrences, opcode_count);
  for (uint32_t k = edit->members.count; k-- > 0;) {
    size_t opcode = half_at(half, edit->members.items[k])->opcode_id;
    seen[opcode].first = edit->members.items[k];
    seen[opcode].count++;
  }
  lua_newtable(lua);
  for (size_t opcode = 0; opcode < opcode_count; opcode++) {
    if (!seen[opcode].count)
      continue;
    lua_newtable(lua);
    script_set_span(lua, "opcode", half_opcode_name(half, seen[opcode].first));
    script_set_integer(lua, "count", seen[opcode].count);
    script_set_integer(lua, "weight", half_weight(half, seen[opcode].first));
    script_append(lua);
  }
  lua_setfield(lua, -2, "opcodes");
}

static void set_particulars(lua_State *lua, const Edit *edit) {
  if (edit->uncalled)
    script_set_boolean(lua, "uncalled", true);
  if (edit->aspects & ASPECT_CALLEES)
    script_set_boolean(lua, "exchanged", true);
  if (edit->aspects & ASPECT_IDS)
    script_set_boolean(lua, "other_ids", true);
  if (edit->lost_overlap)
    script_set_integer(lua, "overlap", edit->lost_overlap);
  if (edit->passed != NO_INDEX)
    script_set_span(lua, edit->moved_later ? "after" : "before",
                    span_of(half_name(edit_half(edit), edit->passed)));
}

void push_change(Pusher *pusher, const Entry *entry) {
  static const char *const kinds[] = {
      [EDIT_MODIFIED] = "modified", [EDIT_ADDED] = "added",        [EDIT_REMOVED] = "removed",
      [EDIT_MOVED] = "moved",       [EDIT_COMPUTATION] = "module", [EDIT_HEADER] = "module",
  };
  lua_State *lua = pusher->lua;
  const Edit *edit = &pusher->match->edits.items[entry->first];
  lua_newtable(lua);
  script_set_span(lua, "kind", span_of(kinds[edit->kind]));
  script_set_integer(lua, "count", entry->count);
  for (int side = 0; side < SIDES; side++) {
    set_names(pusher, entry, side);
    set_text(pusher, edit, side);
  }
  if (edit->pairing)
    set_place(pusher, entry, edit);
  if (edit_is_subgraph(edit))
    set_opcodes(pusher, edit);
  set_particulars(lua, edit);
  if (pusher->entries->characters[entry->first].regrouped)
    script_set_boolean(lua, "regrouped", true);
  push_fields(pusher, edit);
  lua_setfield(lua, -2, "fields");
  if (entry->parent == NO_INDEX && has_instruction(edit, edit_side(edit))) {
    push_neighbourhood(pusher, edit);
    lua_setfield(lua, -2, "graph");
  }
}
