// An attribute's value as a tree. `key=value` groups, JSON and MLIR dictionaries are spellings of it.
#pragma once

#include "base/arena.h"
#include "base/digest.h"
#include "base/text.h"

typedef enum {
  FIELD_BARE,   // a number, a word, or any other text such as {0,1}
  FIELD_STRING, // also a raw blob that is neither JSON nor an MLIR dictionary
  FIELD_GROUP,  // its children are sorted by key, and keys are distinct
  FIELD_LIST,   // a JSON list; its children have no keys
  FIELD_ID,     // a value that a rule renumbers: only which ones are equal counts
} FieldKind;

// How text is read into a field, and how the field is written back.
typedef enum {
  SYNTAX_HLO,      // a value among HLO's own tokens
  SYNTAX_OPAQUE,   // the same, but never a group: shardings and literals
  SYNTAX_FRONTEND, // a group whose values are payloads
  SYNTAX_PAYLOAD,  // JSON, an MLIR dictionary or any bytes, bare or quoted
  SYNTAX_JSON,
  SYNTAX_MLIR,
  SYNTAX_VERBATIM, // names and shapes: one leaf, exactly as it is
} FieldSyntax;

typedef struct Field {
  Span key;
  Span text; // a string's content, unescaped; anything else as written
  FieldKind kind;
  FieldSyntax syntax;
  struct Field *children;
  uint32_t child_count;
  // What rules add:
  uint32_t id;           // a FIELD_ID's value, numbered over the module
  uint32_t rewritten_by; // the first binding that rewrote it, counted from 1; 0 for none
  Span original;         // its text before that
} Field;

// Never fails: text that is not a well-formed tree is one leaf. The tree points into `value` and the arena.
Field field_parse(Arena *arena, Span key, Span value);
Field field_parse_as(Arena *arena, Span key, Span value, FieldSyntax syntax);

// The child of a group; null when there is none, or `group` is null.
Field *field_child(const Field *group, Span key);
// Follows a dotted path such as "known_trip_count.n".
const Field *field_at(const Field *root, const char *path);
void field_sort_children(Field *group);

// Covers the key and the value. Spelling and the `id` of a FIELD_ID don't count.
Digest field_digest(const Field *field);
// Writes the value on one line, in one spelling: values print alike exactly when they have one digest.
// A FIELD_ID is written as its text.
void field_print(Text *out, const Field *field);
