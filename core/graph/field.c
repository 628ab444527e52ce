// Finding, digesting and writing fields.
#include "graph/field.h"

#include "graph/value.h"

constexpr int FEW_CHILDREN = 16;

static inline int compare_keys(const void *first, const void *second) {
  Span a = ((const Field *)first)->key, b = ((const Field *)second)->key;
  int order = a.size && b.size ? (unsigned char)*a.data - (unsigned char)*b.data : 0;
  return order ? order : span_compare(a, b);
}

void field_sort_children(Field *group) {
  Field *children = group->children;
  if (group->child_count > FEW_CHILDREN) {
    qsort(children, group->child_count, sizeof *children, compare_keys);
    return;
  }
  // For a few, qsort takes longer than the rest of reading them.
  for (uint32_t i = 1; i < group->child_count; i++) {
    uint32_t place = i;
    while (place && compare_keys(&children[place - 1], &children[i]) > 0)
      place--;
    if (place < i) {
      Field moved = children[i];
      memmove(&children[place + 1], &children[place], (i - place) * sizeof moved);
      children[place] = moved;
    }
  }
}

Field *field_child(const Field *group, Span key) {
  if (!group || group->kind != FIELD_GROUP || group->child_count == 0)
    return nullptr;
  return bsearch(&(Field){.key = key}, group->children, group->child_count, sizeof *group->children,
                 compare_keys);
}

const Field *field_at(const Field *root, const char *path) {
  for (;; path++) {
    size_t size = strcspn(path, ".");
    root = field_child(root, (Span){path, size});
    path += size;
    if (!*path)
      return root;
  }
}

// White space and comments mean nothing among HLO's own tokens. In a payload we cannot know.
static void add_bare(Text *out, const Field *field) {
  if (field->syntax == SYNTAX_HLO || field->syntax == SYNTAX_OPAQUE || field->syntax == SYNTAX_FRONTEND)
    value_compact(out, field->text);
  else
    text_append(out, field->text);
}

// Bytes from which the field could be rebuilt, so that no two fields share them.
static void serialize(Text *out, const Field *field) {
  bool has_children = field->kind == FIELD_GROUP || field->kind == FIELD_LIST;
  uint32_t header[] = {(uint32_t)field->key.size,
                       field->kind == FIELD_GROUP ? (uint32_t)(FIELD_ID + 1 + field->syntax) : field->kind,
                       field->child_count};
  size_t start = out->count;
  VECTOR_RESERVE(*out, sizeof header);
  out->count += sizeof header;
  text_append(out, field->key);
  if (field->kind == FIELD_BARE)
    add_bare(out, field);
  else if (field->kind == FIELD_STRING)
    text_append(out, field->text);
  header[2] = has_children ? header[2] : (uint32_t)(out->count - start);
  memcpy(out->items + start, header, sizeof header);
  for (uint32_t i = 0; has_children && i < field->child_count; i++)
    serialize(out, &field->children[i]);
}

Digest field_digest(const Field *field) {
  Text bytes = {};
  VECTOR_RESERVE(bytes, field->text.size + (field->child_count ? field->text.size : 0) + 256);
  serialize(&bytes, field);
  Digest digest = digest_bytes(bytes.items, bytes.count);
  VECTOR_FREE(bytes);
  return digest;
}

static void print_key(Text *out, const Field *group, Span key) {
  Span word, rest = key;
  bool plain = value_take_word(&rest, &word) && word.size == key.size;
  if (group->syntax == SYNTAX_JSON || (group->syntax == SYNTAX_MLIR && !plain))
    value_quote(out, key);
  else
    text_append(out, key);
  text_add(out, group->syntax == SYNTAX_JSON ? ":" : group->syntax == SYNTAX_MLIR ? " = " : "=");
}

static void print_children(Text *out, const Field *parent) {
  bool keyed = parent->kind == FIELD_GROUP;
  bool spaced =
      parent->syntax == SYNTAX_HLO && (span_is(parent->key, "metadata") || span_is(parent->key, "window"));
  text_add(out, keyed ? "{" : "[");
  for (uint32_t i = 0; i < parent->child_count; i++) {
    if (i)
      text_add(out, spaced ? " " : ",");
    if (keyed)
      print_key(out, parent, parent->children[i].key);
    field_print(out, &parent->children[i]);
  }
  text_add(out, keyed ? "}" : "]");
}

// Only white space may keep a leaf from being a group, as in `{a={} b}`. It must not print like that group.
static void print_bare(Text *out, const Field *field) {
  size_t start = out->count;
  add_bare(out, field);
  Span printed = {text_span(out).data + start, out->count - start};
  if (field->kind != FIELD_BARE || printed.size == field->text.size || !span_starts_with(printed, "{"))
    return;
  Arena arena = {};
  bool reads_as_group = field_parse_as(&arena, field->key, printed, field->syntax).kind == FIELD_GROUP;
  arena_free(&arena);
  if (reads_as_group) {
    VECTOR_LAST(*out) = ' ';
    text_add(out, "}");
  }
}

void field_print(Text *out, const Field *field) {
  switch (field->kind) {
  case FIELD_STRING: value_quote(out, field->text); break;
  case FIELD_GROUP:
  case FIELD_LIST: print_children(out, field); break;
  default: print_bare(out, field);
  }
}
