#include "match/header.h"

#include "canon/entry_layout.h"
#include "match/items.h"

#define LAYOUT_KEY SPAN("entry_computation_layout")

// Its text has no data where the entry does not say enough.
static Field implied_field(Match *match, int side) {
  const Module *module = match->versions[side].module;
  Span text = entry_layout_implied(module_computation(module, module->entry), &match->scratch);
  return (Field){.key = LAYOUT_KEY, .text = text, .kind = FIELD_BARE, .syntax = SYNTAX_HLO};
}

static Field with_child(Arena *arena, Field group, Field child) {
  Field *children = ARENA_NEW(arena, Field, (size_t)group.child_count + 1);
  for (uint32_t i = 0; i < group.child_count; i++)
    children[i] = group.children[i];
  children[group.child_count++] = child;
  group.children = children;
  field_sort_children(&group);
  return group;
}

Field header_fields(Match *match, int side) {
  const Canon *canon = match->versions[side].canon;
  // What the header repeats of the entry can be left out only where both sides have their entry.
  if (match->partial)
    return rule_run_header_fields(canon->run, &match->scratch, nullptr);
  Field other = canon_header_fields(match->versions[!side].canon, &match->scratch);
  const Field *stated = field_child(&other, LAYOUT_KEY);
  if (!stated)
    return canon_header_fields(canon, &match->scratch);
  Field written = rule_run_header_fields(canon->run, &match->scratch, nullptr);
  // No rule has seen a value that is made up here, so it can't stand beside one that a rule rewrote.
  if (attribute_named(canon->module->attributes, LAYOUT_KEY) || stated->rewritten_by)
    return written;
  Field implied = implied_field(match, side);
  return implied.text.data ? with_child(&match->scratch, written, implied) : written;
}

bool header_layouts_outrun_entries(Match *match, const FieldPath *path, const Field *a, const Field *b) {
  ItemDifferences stated, own;
  if (match->partial || !item_differences(path, a, b, &stated) || !items_in_step(&stated))
    return false;
  Field old = implied_field(match, SIDE_A), new = implied_field(match, SIDE_B);
  if (span_equal(old.text, new.text))
    return true;
  return item_differences(path, &old, &new, &own) && items_in_step(&own) && stated.differing > own.differing;
}
