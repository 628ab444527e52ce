#include "query/index.h"

#include <inttypes.h>
#include <stdio.h>

#include "graph/value.h"

void index_open(Index *index, const Module *module) {
  *index = (Index){.module = module};
  index->uses = computation_uses(module, &index->arena);
  index->users = ARENA_NEW(&index->arena, Users, module->computations.count);
}

void index_close(Index *index) {
  sizes_free(&index->sizes);
  arena_free(&index->arena);
  arena_free(&index->scratch);
  index->module = nullptr;
}

bool index_has_any_opcode(Index *index, const bool *chosen) {
  size_t count = OP_UNKNOWN + index->module->unknown_opcodes.count;
  if (!index->has_opcode) {
    index->has_opcode = ARENA_NEW(&index->arena, bool, count);
    for (uint32_t number = 0; number < index->module->computations.count; number++) {
      const Computation *computation = module_computation(index->module, number);
      for (uint32_t i = 0; i < computation->instruction_count; i++)
        index->has_opcode[computation->instructions[i].opcode_id] = true;
    }
  }
  for (size_t id = 0; id < count; id++)
    if (chosen[id] && index->has_opcode[id])
      return true;
  return false;
}

Users index_users(Index *index, const Computation *computation) {
  Users *users = &index->users[computation->index];
  if (!users->first)
    *users = computation_users(computation, &index->arena);
  return *users;
}

static void add_caller(Index *index, Site site) {
  AttributeList attributes = calling_attributes(site);
  for (uint32_t a = 0; a < attributes.count; a++) {
    const Attribute *attribute = attributes.items[a];
    for (uint32_t c = 0; c < attribute->callee_count; c++) {
      Callers *callers = &index->callers[attribute->callees[c]];
      if (!callers->items)
        callers->items = ARENA_NEW(&index->arena, Caller, index->uses[attribute->callees[c]].caller_count);
      callers->items[callers->count++] = (Caller){site, span_is(attribute->key, "false_computation") ? 1 : c};
    }
  }
}

Callers index_callers(Index *index, const Computation *computation) {
  if (!index->callers) {
    index->callers = ARENA_NEW(&index->arena, Callers, index->module->computations.count);
    for (uint32_t number = 0; number < index->module->computations.count; number++) {
      const Computation *outer = module_computation(index->module, number);
      for (uint32_t i = 0; i < outer->instruction_count; i++)
        add_caller(index, site_at(outer, i));
    }
  }
  return index->callers[computation->index];
}

const SourcePlace *index_place(Index *index, Site site) {
  static const SourcePlace nowhere = {.op_name = {"", 0}, .file = {"", 0}};
  const Attribute *metadata = instruction_attribute(site.computation, site.instruction, "metadata");
  if (!metadata)
    return &nowhere;
  if (!index->places) {
    index->places = ARENA_NEW(&index->arena, const SourcePlace *, index->module->attribute_count);
    index->tables = source_tables_read(index->module, &index->arena);
  }
  if (!index->places[metadata->id]) {
    arena_reset(&index->scratch);
    SourcePlace place = source_place(&index->tables, &index->scratch, site.computation, site.instruction);
    place.op_name = arena_copy_span(&index->arena, place.op_name);
    place.file = arena_copy_span(&index->arena, place.file);
    index->places[metadata->id] = arena_copy(&index->arena, &place, sizeof place);
  }
  return index->places[metadata->id];
}

Span index_source(Index *index, Site site) {
  const SourcePlace *place = index_place(index, site);
  if (place->file.size == 0)
    return place->file;
  arena_reset(&index->scratch);
  size_t room = place->file.size + sizeof ":-9223372036854775808";
  char *text = ARENA_NEW(&index->scratch, char, room);
  snprintf(text, room, "%s:%" PRId64, place->file.data, place->line);
  return span_of(text);
}

static bool starts_path(Span key, Span path) {
  return span_equal(key, span_clip(path, key.size)) && (path.size == key.size || path.data[key.size] == '.');
}

static Span path_after(Span path, size_t key_size) {
  return span_between(path.data + key_size + (key_size < path.size), span_end(path));
}

const Attribute *path_attribute(AttributeList attributes, Span path) {
  for (uint32_t i = 0; i < attributes.count; i++)
    if (starts_path(attributes.items[i]->key, path))
      return attributes.items[i];
  return nullptr;
}

static const Field *take_item(const Field *list, Span *path) {
  const char *dot = memchr(path->data, '.', path->size);
  Span key = dot ? span_between(path->data, dot) : *path;
  int64_t position = -1;
  *path = path_after(*path, key.size);
  return value_integer(key, &position) && position >= 0 && position < list->child_count
             ? &list->children[position]
             : nullptr;
}

// Keys are sorted, so the longest one that fits is met first from the end.
static const Field *take_member(const Field *group, Span *path) {
  for (uint32_t i = group->child_count; i-- > 0;) {
    if (starts_path(group->children[i].key, *path)) {
      *path = path_after(*path, group->children[i].key.size);
      return &group->children[i];
    }
  }
  return nullptr;
}

const Field *index_field(Index *index, const Attribute *attribute, Span path) {
  arena_reset(&index->scratch);
  Field root = field_parse(&index->scratch, attribute->key, attribute->value);
  const Field *field = arena_copy(&index->scratch, &root, sizeof root);
  path = path_after(path, attribute->key.size);
  while (field && path.size)
    field = field->kind == FIELD_LIST ? take_item(field, &path) : take_member(field, &path);
  return field;
}

// On GPUs every collective is written as a start, and those that don't overlap anything say so.
static bool is_marked_synchronous(Index *index, Site start) {
  enum { UNREAD, UNMARKED, MARKED };
  const Attribute *config = instruction_attribute(start.computation, start.instruction, "backend_config");
  if (!config)
    return false;
  if (!index->synchrony)
    index->synchrony = ARENA_NEW(&index->arena, uint8_t, index->module->attribute_count);
  if (index->synchrony[config->id] == UNREAD) {
    const Field *mark = index_field(index, config, SPAN("backend_config.collective_backend_config.is_sync"));
    index->synchrony[config->id] = mark && span_is(mark->text, "true") ? MARKED : UNMARKED;
  }
  return index->synchrony[config->id] == MARKED;
}

bool index_is_async(Index *index, Site site) {
  const ComputationUse *use = &index->uses[site.computation->index];
  if (operation_starts_async(site))
    return !is_marked_synchronous(index, site);
  return use->asynchronous && !is_marked_synchronous(index, use->caller);
}
