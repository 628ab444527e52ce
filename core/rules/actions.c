// What `drop`, `rewrite` and `renumber` do to a field.
#include "rules/run.h"

typedef struct {
  RuleRun *run;
  Subject subject;
  Arena *arena;
} Pass;

static const Binding *binding_at(const Pass *pass, uint32_t index) {
  return &pass->run->rules->bindings.items[index];
}

static void took_effect(const Pass *pass, uint32_t binding) {
  if (binding_at(pass, binding)->unseen.data)
    VECTOR_PUSH(pass->run->unseen, binding);
}

// The first binding at these nodes, from `from` on, that has the action and applies. NO_INDEX when none does.
static inline uint32_t next_binding(const Pass *pass, PathNodes nodes, Action action, uint32_t from) {
  uint32_t best = NO_INDEX;
  for (uint32_t n = 0; n < nodes.count; n++) {
    const IndexVector *bound = &nodes.items[n]->bindings;
    for (size_t i = 0; i < bound->count && bound->items[i] < best; i++) {
      const Binding *binding = binding_at(pass, bound->items[i]);
      if (bound->items[i] >= from && binding->action == action &&
          binding_applies(pass->run, binding, pass->subject, pass->arena))
        best = bound->items[i];
    }
  }
  return best;
}

static uint32_t computation_of(Subject subject) {
  return subject.computation ? subject.computation->index : NO_INDEX;
}

uint32_t rule_run_id(RuleRun *run, Digest value, Subject subject) {
  uint32_t *id = digest_map_slot(&run->ids, value);
  if (*id == NO_INDEX) {
    *id = (uint32_t)run->entries.count;
    VECTOR_PUSH(run->entries, (PoolEntry){value, computation_of(subject)});
  }
  return *id;
}

// Makes the field an id of the pool. With `known`, only if its value is in the pool already.
static bool renumber(const Pass *pass, Field *field, Span pool, bool known) {
  RuleRun *run = pass->run;
  Span value = field->text;
  if (field->kind != FIELD_STRING) {
    run->text.count = 0;
    field_print(&run->text, field);
    value = text_span(&run->text);
  }
  Digest key = digest_pair(digest_span(pool), digest_span(value));
  uint32_t id = known ? digest_map_get(&run->ids, key) : rule_run_id(run, key, pass->subject);
  run->is_particular |= known;
  if (known && (id == NO_INDEX || run->entries.items[id].first_computation > computation_of(pass->subject))) {
    run->missed_known = true;
    return false;
  }
  run->renumbered++;
  field->kind = FIELD_ID;
  field->id = id;
  field->child_count = 0;
  return true;
}

static void note(RuleRun *run, Span text) {
  uint32_t *seen = digest_map_slot(&run->noted, digest_span(text));
  if (*seen == NO_INDEX)
    VECTOR_PUSH(run->notes, arena_copy_span(&run->arena, text));
  *seen = 0;
  run->is_particular = true;
}

// Ids that sat inside the text follow it, as items of a list.
static void attach_ids(const Pass *pass, Field *field, const ScriptResult *result) {
  Field *items = ARENA_NEW(pass->arena, Field, (size_t)result->items.count + 1);
  items[0] = (Field){.text = field->text, .syntax = field->syntax};
  for (uint32_t i = 0; i < result->items.count; i++) {
    items[i + 1] = verbatim_field((Span){}, result->items.items[i]);
    renumber(pass, &items[i + 1], result->pool, false);
  }
  field->kind = FIELD_LIST;
  field->children = items;
  field->child_count = result->items.count + 1;
}

static Field rewritten(const Pass *pass, const Field *field, const ScriptResult *result) {
  if (result->kind == RESULT_BARE)
    return (Field){.key = field->key, .text = result->text, .kind = FIELD_BARE, .syntax = field->syntax};
  if (field->kind == FIELD_STRING)
    return (Field){.key = field->key, .text = result->text, .kind = FIELD_STRING, .syntax = field->syntax};
  return field_parse_as(pass->arena, field->key, result->text, field->syntax);
}

static bool rewrite(const Pass *pass, Field *field, uint32_t binding) {
  ScriptResult result = script_rewrite(pass->run->rules, binding, field->text, pass->subject, pass->arena);
  if (result.note.data)
    note(pass->run, result.note);
  if (result.kind == RESULT_KEEP)
    return true;
  took_effect(pass, binding);
  if (result.kind == RESULT_ABSENT)
    return false;
  Field before = *field;
  *field = rewritten(pass, field, &result);
  field->rewritten_by = before.rewritten_by ? before.rewritten_by : binding + 1;
  field->original = before.rewritten_by ? before.original : before.text;
  if (result.items.count)
    attach_ids(pass, field, &result);
  return true;
}

// A group that was written empty must equal one that a drop has emptied.
static bool could_be_emptied(const Pass *pass, PathNodes nodes) {
  for (uint32_t n = 0; n < nodes.count; n++) {
    for (const PathNode *child = nodes.items[n]->first_child; child; child = child->next_sibling) {
      PathNodes below = {&child, 1};
      if (!child->any_run && !nodes.items[n]->any_run &&
          (next_binding(pass, below, ACTION_DROP, 0) != NO_INDEX || could_be_emptied(pass, below)))
        return true;
    }
  }
  return false;
}

static bool apply(const Pass *pass, Field *field, PathNodes nodes);

static bool apply_to_children(const Pass *pass, Field *parent, PathNodes nodes) {
  if (parent->child_count == 0)
    return parent->kind != FIELD_GROUP || !could_be_emptied(pass, nodes);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < parent->child_count; i++) {
    Field *child = &parent->children[i];
    PathNodes below = path_nodes_step(nodes, child->key, pass->arena);
    if (below.count == 0 && kept == i) {
      kept++;
      continue;
    }
    // An item that is left empty keeps its place, or the items after it would move up.
    bool emptied_item = parent->kind == FIELD_LIST && child->kind == FIELD_GROUP &&
                        next_binding(pass, below, ACTION_DROP, 0) == NO_INDEX;
    if (apply(pass, child, below) || (emptied_item && child->child_count == 0))
      parent->children[kept++] = *child;
  }
  parent->child_count = kept;
  return kept > 0;
}

static bool apply(const Pass *pass, Field *field, PathNodes nodes) {
  if (nodes.count == 0)
    return true;
  if (nodes.count == 1 && nodes.items[0]->bindings.count == 0)
    return apply_to_children(pass, field, nodes);
  uint32_t binding = next_binding(pass, nodes, ACTION_DROP, 0);
  if (binding != NO_INDEX) {
    took_effect(pass, binding);
    return false;
  }
  for (binding = 0; (binding = next_binding(pass, nodes, ACTION_REWRITE, binding)) != NO_INDEX; binding++)
    if (!rewrite(pass, field, binding))
      return false;
  for (binding = 0; (binding = next_binding(pass, nodes, ACTION_RENUMBER, binding)) != NO_INDEX; binding++) {
    if (renumber(pass, field, binding_at(pass, binding)->pool, binding_at(pass, binding)->known)) {
      took_effect(pass, binding);
      return true;
    }
  }
  return apply_to_children(pass, field, nodes);
}

bool rule_run_field(RuleRun *run, Field *field, PathNodes nodes, Subject subject, Arena *arena) {
  return apply(&(Pass){run, subject, arena}, field, nodes);
}
