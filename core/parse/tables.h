// The parser's two hash tables. They are inline because most of a parse is spent looking things up.
#pragma once

#include "base/digest_map.h"
#include "base/simd.h"
#include "base/vector.h"

constexpr int SHORT_TEXT = SIMD_STRIDE;

uint64_t hash_long_text(Span text);

HOT_INLINE uint64_t masked_word(const char *text, const char *mask, size_t offset) {
  uint64_t word, kept;
  memcpy(&word, text + offset, sizeof word);
  memcpy(&kept, mask + offset, sizeof kept);
  return word & kept;
}

// Reads SHORT_TEXT bytes whatever the size. Hashing a fixed size takes no branch that depends on the text.
HOT_INLINE uint64_t hash_text(Span text) {
  static const uint64_t masks[] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, 0, 0, 0, 0};
  if (UNLIKELY(text.size > SHORT_TEXT))
    return LIKELY(text.size <= (size_t)2 * SHORT_TEXT) ? XXH3_64bits(text.data, text.size)
                                                       : hash_long_text(text);
  const char *mask = (const char *)masks + SHORT_TEXT - text.size;
  uint64_t words[] = {masked_word(text.data, mask, 0), masked_word(text.data, mask, 8),
                      masked_word(text.data, mask, 16), masked_word(text.data, mask, 24)};
  return XXH3_64bits(words, sizeof words);
}

// Names, numbered in the order of their definition. A name is known by its 64-bit hash alone: two that
// collide are refused as a repeated name, so a collision cannot join two instructions.
//
// The slots of a bucket are compared at once, so that no branch depends on which of them are taken.
typedef struct {
  VECTOR(uint64_t) hashes; // by number
  uint32_t *slots;         // 0, or a number in the bits of `mask` and a tag in the others
  size_t mask;             // one less than the count of slots
  uint32_t tag_bits;       // the others
  IndexVector storage;     // the slots, which start at a multiple of a bucket's size
} NameTable;

constexpr int BUCKET_SLOTS = SIMD_STRIDE / sizeof(uint32_t);

void name_table_clear(NameTable *table);
void name_table_grow(NameTable *table);
void name_table_free(NameTable *table);
// These two look beyond the first slot that may do.
uint32_t name_table_search(const NameTable *table, uint64_t hash);
uint32_t *name_table_vacancy(const NameTable *table, uint64_t hash);

HOT_INLINE uint32_t name_tag(const NameTable *table, uint64_t hash) {
  return ((uint32_t)hash | 1U << 31) & table->tag_bits;
}

HOT_INLINE uint32_t *name_bucket(const NameTable *table, uint64_t hash) {
  return table->slots + (hash >> 32 & table->mask & ~(size_t)(BUCKET_SLOTS - 1));
}

// A bit for each slot of the bucket that has the tag. Vacant ones have the tag 0.
HOT_INLINE uint32_t slots_with_tag(const NameTable *table, const uint32_t *bucket, uint32_t tag) {
  return simd_matching_words(bucket, table->tag_bits, tag);
}

// NO_INDEX when it is absent.
HOT_INLINE uint32_t name_table_find(const NameTable *table, uint64_t hash) {
  const uint32_t *bucket = name_bucket(table, hash);
  uint32_t matches = slots_with_tag(table, bucket, name_tag(table, hash));
  if (LIKELY(matches)) {
    uint32_t number = bucket[__builtin_ctz(matches)] & ~table->tag_bits;
    if (LIKELY(table->hashes.items[number] == hash))
      return number;
  }
  return name_table_search(table, hash);
}

// How many names it can hold without growing.
HOT_INLINE size_t name_table_capacity(const NameTable *table) {
  return (table->mask + 1) / 2;
}

// Makes room for one more.
HOT_INLINE void name_table_reserve(NameTable *table) {
  if (table->hashes.count == name_table_capacity(table))
    name_table_grow(table);
}

// Gives the name the next number, for which there must be room. False when it has one.
HOT_INLINE bool name_table_add(NameTable *table, uint64_t hash) {
  uint32_t *bucket = name_bucket(table, hash), tag = name_tag(table, hash);
  uint32_t vacant = slots_with_tag(table, bucket, 0), *slot = nullptr;
  if (LIKELY(vacant && !slots_with_tag(table, bucket, tag)))
    slot = bucket + __builtin_ctz(vacant);
  else if (name_table_search(table, hash) == NO_INDEX)
    slot = name_table_vacancy(table, hash);
  else
    return false;
  size_t number = table->hashes.count++;
  table->hashes.items[number] = hash;
  *slot = tag | (uint32_t)number;
  return true;
}

// From text that has been read before to what it was found to mean.
typedef struct {
  uint64_t mark;    // some of the text's hash, and its size
  const char *text; // null in a vacant slot
  void *meaning;
} MemoSlot;

typedef struct {
  MemoSlot *slots;
  size_t mask, count;
} MemoTable;

void memo_table_clear(MemoTable *table);
void memo_table_free(MemoTable *table);
// The text must be absent, and in an arena that outlives the entry.
void memo_table_add(MemoTable *table, uint64_t hash, Span text, void *meaning);

HOT_INLINE uint64_t memo_mark(uint64_t hash, Span text) {
  return (uint64_t)(text.size + 1) << 32 | (uint32_t)hash;
}

// The text must be padded: in the window, or in an arena.
HOT_INLINE void *memo_table_find(const MemoTable *table, uint64_t hash, Span text) {
  for (size_t position = hash;; position++) {
    const MemoSlot *slot = &table->slots[position & table->mask];
    if (LIKELY(slot->mark == memo_mark(hash, text) && simd_equal_prefix(slot->text, text.data, text.size))) {
      if (!slot->meaning) // which saves the caller a test
        unreachable();
      return slot->meaning;
    }
    if (!slot->text)
      return nullptr;
  }
}
