// Shapes and layouts. A module holds each distinct shape once, so equal pointers mean equal shapes.
#pragma once

#include "base/digest.h"
#include "base/text.h"

typedef enum {
#define ELEMENT_TYPE(constant, name, bits, family) constant,
#include "graph/element_types.def"
#undef ELEMENT_TYPE
  TYPE_UNKNOWN, // newer than this binary, or not an array
} ElementType;

typedef enum {
  FAMILY_PRED,
  FAMILY_SIGNED,
  FAMILY_UNSIGNED,
  FAMILY_FLOAT,
  FAMILY_COMPLEX,
  FAMILY_OTHER
} TypeFamily;

typedef struct {
  const char *name;
  int bits;
  TypeFamily family;
} ElementTypeInfo;

extern const ElementTypeInfo element_type_table[TYPE_UNKNOWN + 1];

ElementType element_type_named(Span name);

typedef enum {
  SHAPE_ARRAY, // token[] and opaque[] too
  SHAPE_TUPLE,
  SHAPE_BUFFER,  // b(...), with one element
  SHAPE_OMITTED, // hand-written text left it for XLA to infer
} ShapeKind;

constexpr int UNBOUNDED_SIZE = -1;

typedef struct {
  int64_t size; // the bound of `<=8`; UNBOUNDED_SIZE for `?`
  bool dynamic;
} Dimension;

typedef struct Shape {
  ShapeKind kind;
  ElementType type;
  Span type_name;
  uint32_t rank;
  const Dimension *dimensions;
  const int64_t *minor_to_major; // a permutation of the dimensions; the default one if the text had none
  Span layout_details;           // what follows the layout's `:`, such as T(8,128)S(1)
  uint32_t element_count;        // of a tuple or buffer
  const struct Shape *const *elements;
  Span text;     // the one spelling, with layouts; empty when omitted
  Digest digest; // of the text
} Shape;

extern const Shape omitted_shape;

// Writes a shape from its parts, whose own `text` need not be set.
void shape_print(Text *out, const Shape *shape, bool with_layout);

// Same structure, types and sizes. Layouts, and whether a size is dynamic, are left aside.
bool shape_compatible(const Shape *a, const Shape *b);

// The number in a layout detail such as S(1) or E(4); 0 when the layout has none.
int64_t shape_layout_detail(const Shape *shape, char letter);
