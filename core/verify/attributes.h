// Which attributes an instruction may have, and their values for rules.
#pragma once

#include "verify/check.h"

// How the value of one key is read. The reader takes it from the front, and what it returns is kept.
typedef const void *Reader(Span *rest, Arena *arena);

typedef struct {
  const char *key;
  Reader *read;        // null: the parser has read it, or it depends on the operation, whose rule reads it
  const char *choices; // instead of a reader: the words that it may be
} AttributeSyntax;

// Null for a key that we don't know.
const AttributeSyntax *instruction_attribute_syntax(Span key);

// Reads the value once for all who share it. Reports it and returns false when it is malformed.
bool attribute_read(Check *check, const Attribute *attribute, const AttributeSyntax *syntax);

typedef struct {
  bool valid;   // none that the operation needs is missing or malformed
  bool unknown; // one is newer than this binary
} AttributeReview;

// Reports every fault in the attributes of the instruction in focus.
AttributeReview attributes_review(Check *check);

// These read attributes of the focus, after a review that found them valid.
static inline const Attribute *attribute_of(const Check *check, const char *key) {
  return attribute_named(check->attributes, span_of(key));
}

// What the key's reader returned; null when the attribute is absent or malformed.
static inline const void *value_of(const Check *check, const char *key) {
  const Attribute *attribute = attribute_of(check, key);
  return attribute ? check->values[attribute->id] : nullptr;
}

static inline int64_t integer_or(const Check *check, const char *key, int64_t otherwise) {
  const int64_t *integer = value_of(check, key);
  return integer ? *integer : otherwise;
}

static inline bool flag_of(const Check *check, const char *key) {
  return integer_or(check, key, false);
}

static inline Integers integers_of(const Check *check, const char *key) {
  static const int64_t none[1];
  const Integers *integers = value_of(check, key);
  return integers ? *integers : (Integers){none, 0};
}

// A string's content, or a choice as the table spells it.
static inline Span word_of(const Check *check, const char *key) {
  const Span *word = value_of(check, key);
  return word ? *word : SPAN("");
}

// A list that must have `count` items.
Integers exact_integers(const Check *check, const char *key, uint32_t count);
// `dimensions={d}`, with d below the rank.
int64_t single_dimension(const Check *check, uint32_t rank);
// For keys without a reader: runs one, and fails with the attribute's name when it does.
const void *read_now(Check *check, const Attribute *attribute, Reader *read);

// Likewise for one of the words, if the focus has the attribute.
void require_choice(Check *check, const char *key, const char *words);

// These serve for any instruction, reviewed or not.
bool flag_at(Site site, const char *key);
// Without its quotes; empty when absent.
Span string_at(Check *check, Site site, const char *key);
// Its data is null when absent.
Span frontend_attribute_at(Check *check, Site site, const char *key);
