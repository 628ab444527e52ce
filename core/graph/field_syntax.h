// What the readers of each field syntax share. A reader takes from `rest`, and returns false on anything
// amiss.
#pragma once

#include "graph/characters.h"
#include "graph/field.h"

constexpr int USUAL_MEMBERS = 16;

// The children of a group or list while they are read. The usual few stay on the stack.
typedef struct {
  Field *items;
  uint32_t count;
  Field usual[USUAL_MEMBERS];
} Members;

static inline void members_start(Members *members) {
  members->items = members->usual;
  members->count = 0;
}

void members_grow(Members *members, Arena *arena);

// Adds a zeroed member.
static inline Field *members_add(Members *members, Arena *arena) {
  if (members->count >= USUAL_MEMBERS && (members->count & (members->count - 1)) == 0)
    members_grow(members, arena);
  return memset(&members->items[members->count++], 0, sizeof(Field));
}

// Makes them the parent's children, and sorts a group's. False when a key repeats: which one counts is then
// up to whoever reads the dump.
bool members_finish(Members *members, Arena *arena, Field *parent);

// Inside raw blobs there are no comments, only white space.
static inline void payload_skip_space(Span *rest) {
  while (rest->size && *rest->data <= ' ' && is_space(*rest->data))
    *rest = (Span){rest->data + 1, rest->size - 1};
}

static inline bool payload_take(Span *rest, char expected) {
  payload_skip_space(rest);
  if (rest->size == 0 || *rest->data != expected)
    return false;
  *rest = (Span){rest->data + 1, rest->size - 1};
  return true;
}

bool field_read_json(Arena *arena, Span *rest, Field *field, int depth);
bool field_read_mlir(Arena *arena, Span *rest, Field *field, int depth);
