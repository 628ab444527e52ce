// What differs in an edit, field by field. Edges and callees are fields here too.
#include "match/header.h"
#include "match/mention.h"
#include "match/push.h"

constexpr int MOST_OPERANDS = 64;
constexpr int LONGEST_VALUE = 4000;
constexpr int LEAD_IN = 1000;

static void begin_field(Pusher *pusher) {
  lua_newtable(pusher->lua);
  pusher_set_text(pusher, "field");
}

// Sets the two values. Long ones are cut to the stretch where they first differ.
static void set_values(lua_State *lua, const Span values[SIDES]) {
  Span a = values[SIDE_A], b = values[SIDE_B];
  size_t same = 0;
  while (same < a.size && same < b.size && a.data[same] == b.data[same])
    same++;
  size_t start = (a.size > LONGEST_VALUE || b.size > LONGEST_VALUE) && same > LEAD_IN ? same - LEAD_IN : 0;
  for (int side = 0; side < SIDES; side++) {
    if (!values[side].data)
      continue;
    Span rest = span_between(values[side].data + start, span_end(values[side]));
    lua_pushstring(lua, start ? "..." : "");
    script_push_span(lua, span_clip(rest, LONGEST_VALUE));
    lua_pushstring(lua, rest.size > LONGEST_VALUE ? "..." : "");
    lua_concat(lua, 3);
    lua_setfield(lua, -2, side_keys[side]);
  }
}

// Empties the scratch text into a copy that lasts while the field is written.
static Span take_text(Pusher *pusher) {
  Span copy = arena_copy_span(&pusher->match->scratch, text_span(&pusher->text));
  pusher->text.count = 0;
  return copy;
}

// Plain text reads best as it was written.
static Span shown_text(Pusher *pusher, const Field *field) {
  if (!field)
    return (Span){};
  if (field->kind == FIELD_BARE && field->text.size && !memchr(field->text.data, '\n', field->text.size) &&
      !memchr(field->text.data, '*', field->text.size))
    return field->text;
  field_print(&pusher->text, field);
  return take_text(pusher);
}

// A rule's `describe` and the words for the header's lists need the whole values.
static void set_originals(lua_State *lua, const Field *a, const Field *b) {
  const Field *fields[SIDES] = {a, b};
  for (int side = 0; side < SIDES; side++) {
    const Field *field = fields[side];
    if (field && field->rewritten_by)
      script_set_integer(lua, "binding", field->rewritten_by);
    if (field)
      script_set_span(lua, side == SIDE_A ? "a_original" : "b_original",
                      field->rewritten_by ? field->original : field->text);
  }
}

typedef struct {
  Pusher *pusher;
  const char *prefix;
} FieldList;

static void write_path(const FieldList *list, const FieldPath *path) {
  text_add(&list->pusher->text, list->prefix);
  field_path_print(&list->pusher->text, path);
}

// Pushes a list of the differing items as fields, with the counts.
static void push_items(const FieldList *list, const FieldPath *path, const ItemDifferences *items) {
  lua_State *lua = list->pusher->lua;
  lua_newtable(lua);
  script_set_integer(lua, "differing", (lua_Integer)items->differing);
  script_set_integer(lua, "a_total", (lua_Integer)items->total[SIDE_A]);
  script_set_integer(lua, "b_total", (lua_Integer)items->total[SIDE_B]);
  for (size_t i = 0; i < items->listed_count; i++) {
    write_path(list, path);
    text_format(&list->pusher->text, "[%zu]", items->listed[i].place);
    begin_field(list->pusher);
    set_values(lua, items->listed[i].text);
    script_append(lua);
  }
}

static void append_difference(void *context, const FieldPath *path, const Field *a, const Field *b) {
  const FieldList *list = context;
  Pusher *pusher = list->pusher;
  write_path(list, path);
  begin_field(pusher);
  ItemDifferences items;
  bool narrowed = item_differences(path, a, b, &items);
  if (narrowed) {
    push_items(list, path, &items);
    if (a && b && header_is_layout(path))
      set_layout_owners(pusher, a->text, b->text, &items);
    lua_setfield(pusher->lua, -2, "items");
  } else {
    set_values(pusher->lua, (Span[]){shown_text(pusher, a), shown_text(pusher, b)});
  }
  if (!narrowed || (a && a->rewritten_by) || (b && b->rewritten_by))
    set_originals(pusher->lua, a, b);
  script_append(pusher->lua);
}

// An attribute that names callees is an empty field. Where one side lacks it, write_callees() says more.
static void append_unless_callees(void *context, const FieldPath *path, const Field *a, const Field *b) {
  const Field *present = a ? a : b;
  if ((a && b) || path->parent || present->text.size)
    append_difference(context, path, a, b);
}

// Adds one side's value to the scratch text. False when that side has none.
typedef bool Writer(Text *out, const Half *half, uint32_t index, uint32_t slot);

// `named` is null unless each value stands for one instruction.
static void append_written(Pusher *pusher, const Edit *edit, Writer *write, uint32_t slot,
                           const Couple *named) {
  begin_field(pusher);
  Span values[SIDES] = {};
  for (int side = 0; side < SIDES; side++)
    if (write(&pusher->text, &edit->pairing->side[side], edit->at.at[side], slot))
      values[side] = take_text(pusher);
  if (named && span_equal(values[SIDE_A], values[SIDE_B]))
    for (int side = 0; side < SIDES; side++) {
      text_append(&pusher->text, values[side]);
      mention_tell_apart(&pusher->text, &pusher->match->scratch, edit->pairing, *named, side);
      values[side] = take_text(pusher);
    }
  set_values(pusher->lua, values);
  script_append(pusher->lua);
}

static bool write_opcode(Text *out, const Half *half, uint32_t index, uint32_t) {
  text_append(out, half_opcode_name(half, index));
  return true;
}

static bool write_root(Text *out, const Half *half, uint32_t, uint32_t) {
  text_add(out, half_name(half, half->computation->root));
  return true;
}

static bool write_entry_mark(Text *out, const Half *half, uint32_t, uint32_t) {
  text_add(out, half->computation->marked_entry ? "true" : "false");
  return true;
}

static bool write_operand(Text *out, const Half *half, uint32_t index, uint32_t slot) {
  Indices operands = half_operands(half, index);
  if (slot < operands.count)
    mention_write(out, half, operands.items[slot]);
  return slot < operands.count;
}

static bool write_controls(Text *out, const Half *half, uint32_t index, uint32_t) {
  Indices controls = half_controls(half, index);
  for (uint32_t i = 0; i < controls.count; i++)
    text_format(out, "%s%%%s", i ? ", " : "", half_name(half, controls.items[i]));
  return controls.count > 0;
}

static bool write_callees(Text *out, const Half *half, uint32_t index, uint32_t) {
  const IndexVector *callees = half_callees(half, index);
  for (size_t i = 0; i < callees->count; i++) {
    const Computation *callee = module_computation(half->version->module, callees->items[i]);
    Span root = instruction_opcode_name(half->version->module, &callee->instructions[callee->root]);
    text_format(out, "%s%%%.*s (%s)", i ? ", " : "", SPAN_FORMAT(callee->name), root.data);
  }
  return callees->count > 0;
}

static void append_named(Pusher *pusher, const Edit *edit, const char *name, Writer *write) {
  text_add(&pusher->text, name);
  append_written(pusher, edit, write, 0, nullptr);
}

static void append_root(Pusher *pusher, const Edit *edit) {
  const Half *halves = edit->pairing->side;
  text_add(&pusher->text, "root");
  append_written(pusher, edit, write_root, 0,
                 &(Couple){{halves[SIDE_A].computation->root, halves[SIDE_B].computation->root}});
}

// Adds to the last field where its new operand comes from.
static void set_operand_source(Pusher *pusher, const Half *half, uint32_t operand) {
  lua_rawgeti(pusher->lua, -1, (lua_Integer)lua_rawlen(pusher->lua, -1));
  if (half_opcode(half, operand) != OP_PARAMETER &&
      push_source(pusher, (Witness){half->version, half->computation, half_at(half, operand)}))
    lua_setfield(pusher->lua, -2, "source");
  lua_pop(pusher->lua, 1);
}

static void append_operands(Pusher *pusher, const Edit *edit) {
  const Half *old = &edit->pairing->side[SIDE_A], *new = &edit->pairing->side[SIDE_B];
  Indices x = half_operands(old, edit->at.at[SIDE_A]), y = half_operands(new, edit->at.at[SIDE_B]);
  for (uint32_t slot = 0, listed = 0; (slot < x.count || slot < y.count) && listed < MOST_OPERANDS; slot++) {
    bool in_both = slot < x.count && slot < y.count;
    if (in_both && old->partner[x.items[slot]] == y.items[slot])
      continue;
    text_format(&pusher->text, "operand.%u", slot);
    append_written(pusher, edit, write_operand, slot,
                   in_both ? &(Couple){{x.items[slot], y.items[slot]}} : nullptr);
    if (!listed && slot < y.count)
      set_operand_source(pusher, new, y.items[slot]);
    listed++;
  }
}

// The key under which the instruction names its callees, if it has just one.
static const char *callee_key(const Edit *edit) {
  int side = half_at(edit_half(edit), edit_at(edit))->calls ? SIDE_B : SIDE_A;
  const Half *half = &edit->pairing->side[side];
  AttributeList attributes = instruction_attributes(half->computation, half_at(half, edit->at.at[side]));
  const Attribute *only = nullptr;
  for (uint32_t i = 0; i < attributes.count; i++) {
    if (attributes.items[i]->calls && only)
      return "callees";
    only = attributes.items[i]->calls ? attributes.items[i] : only;
  }
  return only ? arena_copy_span(&half->version->arena, only->key).data : "callees";
}

static void append_modifications(Pusher *pusher, const Edit *edit) {
  if (!pairing_same_opcode(edit->pairing, edit->at.at[SIDE_A], edit->at.at[SIDE_B]))
    append_named(pusher, edit, "opcode", write_opcode);
  if (edit->aspects & ASPECT_OWN)
    match_field_differences(pusher->match, edit,
                            edit->aspects & ASPECT_CALLEES ? append_unless_callees : append_difference,
                            &(FieldList){pusher, ""});
  if (edit->aspects & ASPECT_CALLEES)
    append_named(pusher, edit, callee_key(edit), write_callees);
  if (edit->aspects & ASPECT_OPERANDS)
    append_operands(pusher, edit);
  if (edit->aspects & ASPECT_CONTROLS)
    append_named(pusher, edit, "control-predecessors", write_controls);
  if (edit->aspects & ASPECT_ROOT)
    append_root(pusher, edit);
  if (edit->aspects & ASPECT_IDS)
    match_renumbered_fields(pusher->match, edit, append_difference, &(FieldList){pusher, ""});
}

void push_fields(Pusher *pusher, const Edit *edit) {
  lua_newtable(pusher->lua);
  if (edit->kind == EDIT_MODIFIED)
    append_modifications(pusher, edit);
  else if (edit->aspects & ASPECT_ENTRY)
    append_named(pusher, edit, "computation.ENTRY", write_entry_mark);
  else if (edit->kind == EDIT_HEADER || edit->kind == EDIT_COMPUTATION)
    match_field_differences(pusher->match, edit, append_difference,
                            &(FieldList){pusher, edit->kind == EDIT_HEADER ? "" : "computation."});
}
