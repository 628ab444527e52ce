// Where two trees of fields differ.
#pragma once

#include "graph/field.h"

typedef struct FieldPath {
  const struct FieldPath *parent; // null for a key at the top
  Span key;                       // its data is null for an item of a list
  uint32_t position;              // of that item
} FieldPath;

// One of the two fields may be null.
typedef void FieldVisitor(void *context, const FieldPath *path, const Field *a, const Field *b);

// Visits each leaf in which two groups differ, in the order of the keys. Lists of different lengths are
// leaves. The values of renumbered fields are not compared.
void field_differences(const Field *a, const Field *b, FieldVisitor *visit, void *context);

// Visits each place where both groups have a renumbered field.
void field_shared_ids(const Field *a, const Field *b, FieldVisitor *visit, void *context);

// Writes `a.b[2].c`.
void field_path_print(Text *out, const FieldPath *path);
