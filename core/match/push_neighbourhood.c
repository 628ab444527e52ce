// A small drawing of an edit's surroundings, with both sides in one graph.
#include "match/push.h"

constexpr int MOST_NODES = 12;
constexpr int MOST_NEIGHBOURS = 3;
constexpr int LONGEST_SHAPE = 60;

// A node is a couple of partners, or an instruction without one.
typedef struct {
  Pairing *pairing;
  Couple nodes[MOST_NODES];
  uint32_t count;
} Drawing;

static uint32_t find(const Drawing *drawing, int side, uint32_t index) {
  for (uint32_t i = 0; i < drawing->count; i++)
    if (drawing->nodes[i].at[side] == index)
      return i;
  return NO_INDEX;
}

static void add_node(Drawing *drawing, int side, uint32_t index) {
  if (drawing->count == MOST_NODES || find(drawing, side, index) != NO_INDEX)
    return;
  Couple *node = &drawing->nodes[drawing->count++];
  node->at[side] = index;
  node->at[!side] = drawing->pairing->side[side].partner[index];
}

static void add_some(Drawing *drawing, int side, Indices list) {
  for (uint32_t i = 0; i < list.count && i < MOST_NEIGHBOURS; i++)
    add_node(drawing, side, list.items[i]);
}

// Among many operands, those that were rewired are the ones to show.
static void add_rewired(Drawing *drawing, Couple node) {
  const Half *old = &drawing->pairing->side[SIDE_A], *new = &drawing->pairing->side[SIDE_B];
  Indices x = half_operands(old, node.at[SIDE_A]), y = half_operands(new, node.at[SIDE_B]);
  for (uint32_t slot = 0; slot < x.count && slot < y.count && drawing->count < MOST_NODES / 2; slot++) {
    if (old->partner[x.items[slot]] != y.items[slot]) {
      add_node(drawing, SIDE_A, x.items[slot]);
      add_node(drawing, SIDE_B, y.items[slot]);
    }
  }
}

static bool is_on_both_sides(Couple node) {
  return node.at[SIDE_A] != NO_INDEX && node.at[SIDE_B] != NO_INDEX;
}

// Spreads from the edit, and on through instructions that are themselves new or gone.
static void choose_nodes(Drawing *drawing, const Edit *edit) {
  add_node(drawing, edit_side(edit), edit_at(edit));
  if (is_on_both_sides(edit->at))
    add_rewired(drawing, edit->at);
  for (uint32_t i = 0; i < drawing->count; i++) {
    Couple node = drawing->nodes[i];
    for (int side = SIDE_B; side >= SIDE_A && (!i || !is_on_both_sides(node)); side--) {
      if (node.at[side] != NO_INDEX) {
        add_some(drawing, side, half_operands(&drawing->pairing->side[side], node.at[side]));
        add_some(drawing, side, half_users(&drawing->pairing->side[side], node.at[side]));
      }
    }
  }
}

static const char *state_of(bool on_a, bool on_b, const char *on_both) {
  return !on_a ? "added" : !on_b ? "removed" : on_both;
}

static void append_node(lua_State *lua, const Drawing *drawing, Couple node, bool moved) {
  int side = node.at[SIDE_B] == NO_INDEX ? SIDE_A : SIDE_B;
  const Half *half = &drawing->pairing->side[side];
  const char *paired = moved ? "moved" : half->edit[node.at[side]] == NO_INDEX ? "same" : "modified";
  lua_newtable(lua);
  script_set_span(lua, "name", span_of(half_name(half, node.at[side])));
  script_set_span(lua, "opcode", half_opcode_name(half, node.at[side]));
  script_set_span(lua, "shape", span_clip(half_at(half, node.at[side])->shape->text, LONGEST_SHAPE));
  script_set_span(lua, "state", span_of(state_of(node.at[SIDE_A] != NO_INDEX, side == SIDE_B, paired)));
  script_append(lua);
}

static void append_edges_into(lua_State *lua, const Drawing *drawing, uint32_t to) {
  bool feeds[MOST_NODES][SIDES] = {};
  for (int side = 0; side < SIDES; side++) {
    uint32_t user = drawing->nodes[to].at[side];
    Indices operands = user == NO_INDEX ? (Indices){} : half_operands(&drawing->pairing->side[side], user);
    for (uint32_t k = 0; k < operands.count; k++)
      if (find(drawing, side, operands.items[k]) != NO_INDEX)
        feeds[find(drawing, side, operands.items[k])][side] = true;
  }
  for (uint32_t from = 0; from < drawing->count; from++) {
    if (!feeds[from][SIDE_A] && !feeds[from][SIDE_B])
      continue;
    lua_newtable(lua);
    script_set_integer(lua, "from", from + 1);
    script_set_integer(lua, "to", to + 1);
    script_set_span(lua, "state", span_of(state_of(feeds[from][SIDE_A], feeds[from][SIDE_B], "same")));
    script_append(lua);
  }
}

void push_neighbourhood(Pusher *pusher, const Edit *edit) {
  lua_State *lua = pusher->lua;
  Drawing drawing = {.pairing = edit->pairing};
  choose_nodes(&drawing, edit);
  lua_newtable(lua);
  lua_newtable(lua);
  for (uint32_t i = 0; i < drawing.count; i++)
    append_node(lua, &drawing, drawing.nodes[i], !i && edit->kind == EDIT_MOVED);
  lua_setfield(lua, -2, "nodes");
  lua_newtable(lua);
  for (uint32_t i = 0; i < drawing.count; i++)
    append_edges_into(lua, &drawing, i);
  lua_setfield(lua, -2, "edges");
}
