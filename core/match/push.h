// Entries as Lua tables: see lua/types/native/match.lua.
#pragma once

#include "match/entries.h"
#include "match/items.h"
#include "script/glue.h"

static const char *const side_keys[SIDES] = {"a", "b"};

typedef struct {
  lua_State *lua;
  Match *match;
  const Entries *entries;
  Text text; // scratch that survives a Lua error
} Pusher;

// Each of these pushes one value. A change at the top has a drawing, and a follower has none.
void push_change(Pusher *pusher, const Entry *entry);
void push_fields(Pusher *pusher, const Edit *edit);
void push_neighbourhood(Pusher *pusher, const Edit *edit);

// For two values of entry_computation_layout: gives each item in the list on top of the stack its
// `parameter` or `output`.
void set_layout_owners(Pusher *pusher, Span a, Span b, const ItemDifferences *items);

// Pushes `file:line`. False, with nothing pushed, where that is unknown.
bool push_source(Pusher *pusher, Witness witness);

// Sets a key of the table on top of the stack to the scratch text, and empties that.
static inline void pusher_set_text(Pusher *pusher, const char *key) {
  script_set_span(pusher->lua, key, text_span(&pusher->text));
  pusher->text.count = 0;
}
