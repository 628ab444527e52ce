// The fields of an instruction, a computation or the header, after rules.
#include "rules/run.h"

RuleRun *rule_run_new(RuleSet *rules, const Module *module, RuleMemory *memory) {
  RuleRun *run = memory_zeroed(1, sizeof *run);
  run->rules = rules;
  run->module = module;
  run->owns_memory = !memory;
  run->memory = memory ? memory : rule_memory_new();
  run->drops_computation_names = rule_set_always_drops(rules, SCOPE_COMPUTATION, SPAN("name"));
  run->unseen_counts = ARENA_NEW(&run->arena, uint64_t, rules->bindings.count);
  return run;
}

void rule_run_free(RuleRun *run) {
  if (!run)
    return;
  arena_free(&run->arena);
  arena_free(&run->scratch);
  digest_map_free(&run->ids);
  digest_map_free(&run->noted);
  VECTOR_FREE(run->entries);
  VECTOR_FREE(run->unseen);
  VECTOR_FREE(run->notes);
  if (run->owns_memory)
    rule_memory_free(run->memory);
  VECTOR_FREE(run->held);
  VECTOR_FREE(run->collected);
  VECTOR_FREE(run->text);
  free(run);
}

uint32_t rule_run_id_count(const RuleRun *run) {
  return (uint32_t)run->entries.count;
}

uint64_t rule_run_unseen_count(const RuleRun *run, uint32_t binding) {
  uint64_t count = run->unseen_counts[binding];
  for (size_t i = 0; i < run->unseen.count; i++)
    count += run->unseen.items[i] == binding;
  return count;
}

Spans rule_run_notes(const RuleRun *run) {
  return (Spans){run->notes.items, (uint32_t)run->notes.count};
}

void field_collect_ids(const Field *field, IndexVector *ids) {
  if (field->kind == FIELD_ID)
    VECTOR_PUSH(*ids, field->id);
  for (uint32_t i = 0; i < field->child_count; i++)
    field_collect_ids(&field->children[i], ids);
}

Field verbatim_field(Span key, Span text) {
  return (Field){.key = key, .text = text, .kind = FIELD_BARE, .syntax = SYNTAX_VERBATIM};
}

Field attribute_field(Arena *arena, const Attribute *attribute) {
  return attribute->calls ? verbatim_field(attribute->key, SPAN(""))
                          : field_parse(arena, attribute->key, attribute->value);
}

// A group under construction, with room for all its fields.
typedef struct {
  Field group;
  RuleRun *run;
  Subject subject;
  Arena *arena;
} Fields;

static Fields fields_for(RuleRun *run, Arena *arena, Subject subject, size_t room) {
  return (Fields){{.kind = FIELD_GROUP, .children = ARENA_NEW(arena, Field, room)}, run, subject, arena};
}

static Scope scope_of(Subject subject) {
  return subject.instruction ? SCOPE_INSTRUCTION : subject.computation ? SCOPE_COMPUTATION : SCOPE_MODULE;
}

static void add(Fields *fields, Field field) {
  Subject subject = fields->subject;
  PathNodes nodes = rule_set_nodes(fields->run->rules, scope_of(subject), field.key, fields->arena);
  if (rule_run_field(fields->run, &field, nodes, subject, fields->arena))
    fields->group.children[fields->group.child_count++] = field;
}

static Field finish(Fields *fields, AttributeList attributes, const Attribute *left_out) {
  for (uint32_t i = 0; i < attributes.count; i++)
    if (attributes.items[i] != left_out)
      add(fields, attribute_field(fields->arena, attributes.items[i]));
  field_sort_children(&fields->group);
  return fields->group;
}

// `changes` holds each key, then its new value.
static AttributeList with_changes(AttributeList attributes, Spans changes, Arena *arena) {
  const Attribute **items = ARENA_NEW(arena, const Attribute *, attributes.count + changes.count / 2);
  uint32_t count = 0;
  for (uint32_t i = 0; i < changes.count; i += 2)
    if (changes.items[i + 1].data)
      items[count++] = arena_copy(arena, &(Attribute){.key = changes.items[i], .value = changes.items[i + 1]},
                                  sizeof(Attribute));
  for (uint32_t i = 0; i < attributes.count; i++) {
    bool changed = false;
    for (uint32_t k = 0; k < changes.count; k += 2)
      changed |= span_equal(changes.items[k], attributes.items[i]->key);
    if (!changed)
      items[count++] = attributes.items[i];
  }
  return (AttributeList){items, count};
}

// Attributes that are always dropped are hidden, since a streaming parse never keeps them.
static AttributeList visible_to_scripts(const RuleSet *rules, AttributeList attributes, Arena *arena) {
  const Attribute **items = ARENA_NEW(arena, const Attribute *, attributes.count);
  uint32_t count = 0;
  for (uint32_t i = 0; i < attributes.count; i++)
    if (!attributes.items[i]->calls &&
        !rule_set_always_drops(rules, SCOPE_INSTRUCTION, attributes.items[i]->key))
      items[count++] = attributes.items[i];
  return (AttributeList){items, count};
}

static AttributeList after_instruction_scripts(RuleRun *run, Subject subject, Arena *arena) {
  RuleSet *rules = run->rules;
  AttributeList attributes = instruction_attributes(subject.computation, subject.instruction);
  for (size_t i = 0; i < rules->instruction_bindings.count; i++) {
    uint32_t binding = rules->instruction_bindings.items[i];
    if (!binding_applies(run, &rules->bindings.items[binding], subject, arena))
      continue;
    Spans changes =
        script_instruction(rules, binding, visible_to_scripts(rules, attributes, arena), subject, arena)
            .items;
    if (changes.count && rules->bindings.items[binding].unseen.data)
      VECTOR_PUSH(run->unseen, binding);
    attributes = with_changes(attributes, changes, arena);
  }
  return attributes;
}

Field rule_run_instruction_fields(RuleRun *run, Arena *arena, const Computation *computation,
                                  const Instruction *instruction) {
  Subject subject = {run->module, computation, instruction};
  AttributeList attributes = after_instruction_scripts(run, subject, arena);
  Fields fields = fields_for(run, arena, subject, (size_t)attributes.count + 2);
  if (!instruction->implied)
    add(&fields, verbatim_field(SPAN("name"), span_of(instruction_name(computation, instruction))));
  add(&fields, verbatim_field(SPAN("shape"), instruction->shape->text));
  return finish(&fields, attributes, nullptr);
}

bool rule_run_ignores_computation(const RuleRun *run, const Computation *computation) {
  return run->drops_computation_names && computation->attributes.count == 0;
}

Field rule_run_computation_fields(RuleRun *run, Arena *arena, const Computation *computation) {
  if (rule_run_ignores_computation(run, computation))
    return (Field){.kind = FIELD_GROUP};
  Fields fields = fields_for(run, arena, (Subject){run->module, computation, nullptr},
                             (size_t)computation->attributes.count + 1);
  if (!computation->implied)
    add(&fields, verbatim_field(SPAN("name"), computation->name));
  return finish(&fields, computation->attributes, nullptr);
}

Field rule_run_header_fields(RuleRun *run, Arena *arena, const Attribute *left_out) {
  const Module *module = run->module;
  Fields fields =
      fields_for(run, arena, (Subject){module, nullptr, nullptr}, (size_t)module->attributes.count + 1);
  add(&fields, verbatim_field(SPAN("name"), module->name));
  return finish(&fields, module->attributes, left_out);
}
