#include "parse/tables.h"

constexpr int FIRST_NAME_SLOTS = 64;
constexpr int MANY_NAME_SLOTS = 1 << 18;
constexpr int FIRST_MEMO_SLOTS = 128;
constexpr int MANY_MEMO_SLOTS = 1 << 13;

uint64_t hash_long_text(Span text) {
  return XXH3_64bits(text.data, text.size);
}

HOT_INLINE void reset_names(NameTable *table, size_t size) {
  VECTOR_RESIZE(table->storage, size + BUCKET_SLOTS);
  table->slots = table->storage.items + -(uintptr_t)table->storage.items / sizeof(uint32_t) % BUCKET_SLOTS;
  table->mask = size - 1;
  table->tag_bits = ~(uint32_t)table->mask;
  for (size_t i = 0; i < size; i++)
    table->slots[i] = 0;
  VECTOR_RESERVE(table->hashes, name_table_capacity(table) - table->hashes.count);
}

void name_table_clear(NameTable *table) {
  table->hashes.count = 0;
  reset_names(table, FIRST_NAME_SLOTS);
}

uint32_t name_table_search(const NameTable *table, uint64_t hash) {
  for (uint64_t position = hash;; position += (uint64_t)BUCKET_SLOTS << 32) {
    const uint32_t *bucket = name_bucket(table, position);
    for (uint32_t left = slots_with_tag(table, bucket, name_tag(table, hash)); left; left &= left - 1) {
      uint32_t number = bucket[__builtin_ctz(left)] & (uint32_t)table->mask;
      if (table->hashes.items[number] == hash)
        return number;
    }
    if (bucket[BUCKET_SLOTS - 1] == 0)
      return NO_INDEX;
  }
}

uint32_t *name_table_vacancy(const NameTable *table, uint64_t hash) {
  for (uint64_t position = hash;; position += (uint64_t)BUCKET_SLOTS << 32) {
    uint32_t *bucket = name_bucket(table, position), vacant = slots_with_tag(table, bucket, 0);
    if (LIKELY(vacant))
      return bucket + __builtin_ctz(vacant);
  }
}

[[gnu::flatten]] void name_table_grow(NameTable *table) {
  size_t size = table->mask + 1;
  reset_names(table, size * (size < MANY_NAME_SLOTS ? 4 : 2));
  const NameTable grown = *table;
  for (uint32_t number = 0; number < grown.hashes.count; number++) {
    uint64_t hash = grown.hashes.items[number];
    *name_table_vacancy(&grown, hash) = name_tag(&grown, hash) | number;
  }
}

void name_table_free(NameTable *table) {
  VECTOR_FREE(table->hashes);
  VECTOR_FREE(table->storage);
}

static MemoTable memo_table_of(size_t size) {
  return (MemoTable){memory_zeroed(size, sizeof(MemoSlot)), size - 1, 0};
}

void memo_table_clear(MemoTable *table) {
  memo_table_free(table);
  *table = memo_table_of(FIRST_MEMO_SLOTS);
}

void memo_table_free(MemoTable *table) {
  free(table->slots);
}

static void place(MemoTable *table, const MemoSlot *entry) {
  size_t position = entry->mark;
  while (table->slots[position & table->mask].text)
    position++;
  table->slots[position & table->mask] = *entry;
  table->count++;
}

void memo_table_add(MemoTable *table, uint64_t hash, Span text, void *meaning) {
  // A small table is kept sparse, since each further slot that is tried costs a wrong branch.
  size_t size = table->mask + 1;
  if (table->count >= size / (size < MANY_MEMO_SLOTS ? 4 : 2)) {
    MemoTable larger = memo_table_of(size * (size < MANY_MEMO_SLOTS ? 4 : 2));
    for (const MemoSlot *slot = table->slots; slot < table->slots + size; slot++)
      if (slot->text)
        place(&larger, slot);
    memo_table_free(table);
    *table = larger;
  }
  place(table, &(MemoSlot){memo_mark(hash, text), text.data, meaning});
}
