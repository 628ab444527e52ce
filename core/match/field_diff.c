#include "match/field_diff.h"

typedef struct {
  FieldVisitor *visit;
  void *context;
  bool (*wanted)(const Field *a, const Field *b);
} Walk;

static void compare(const Walk *walk, const FieldPath *path, const Field *a, const Field *b);

static void compare_groups(const Walk *walk, const FieldPath *parent, const Field *a, const Field *b) {
  uint32_t a_count = a ? a->child_count : 0, b_count = b ? b->child_count : 0;
  for (uint32_t i = 0, j = 0; i < a_count || j < b_count;) {
    int order = i == a_count ? 1 : j == b_count ? -1 : span_compare(a->children[i].key, b->children[j].key);
    Span key = order <= 0 ? a->children[i].key : b->children[j].key;
    const Field *old = order <= 0 ? &a->children[i++] : nullptr,
                *new = order >= 0 ? &b->children[j++] : nullptr;
    compare(walk, &(FieldPath){parent, key.data ? key : SPAN(""), 0}, old, new);
  }
}

static bool is_group(const Field *field) {
  return field && field->kind == FIELD_GROUP;
}

static void compare(const Walk *walk, const FieldPath *path, const Field *a, const Field *b) {
  const Field *present = a ? a : b;
  if ((is_group(a) && is_group(b)) || (!(a && b) && is_group(present) && present->child_count)) {
    compare_groups(walk, path, a, b);
  } else if (a && b && a->kind == FIELD_LIST && b->kind == FIELD_LIST && a->child_count == b->child_count) {
    for (uint32_t i = 0; i < a->child_count; i++)
      compare(walk, &(FieldPath){path, {}, i}, &a->children[i], &b->children[i]);
  } else if (walk->wanted(a, b)) {
    walk->visit(walk->context, path, a, b);
  }
}

static bool differ(const Field *a, const Field *b) {
  return !a || !b || !digest_equal(field_digest(a), field_digest(b));
}

void field_differences(const Field *a, const Field *b, FieldVisitor *visit, void *context) {
  compare_groups(&(Walk){visit, context, differ}, nullptr, a, b);
}

static bool are_ids(const Field *a, const Field *b) {
  return a && b && a->kind == FIELD_ID && b->kind == FIELD_ID;
}

void field_shared_ids(const Field *a, const Field *b, FieldVisitor *visit, void *context) {
  compare_groups(&(Walk){visit, context, are_ids}, nullptr, a, b);
}

void field_path_print(Text *out, const FieldPath *path) {
  if (path->parent)
    field_path_print(out, path->parent);
  if (path->key.data)
    text_format(out, "%s%.*s", path->parent ? "." : "", SPAN_FORMAT(path->key));
  else
    text_format(out, "[%u]", path->position);
}
