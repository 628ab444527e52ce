// Words that are hashed as they come, a cache's worth at a time.
#pragma once

#include "base/digest.h"
#include "base/vector.h"

typedef struct {
  IndexVector words;
} Hasher;

constexpr int HASHER_WORDS = 2048;
constexpr int DIGEST_WORDS = sizeof(Digest) / sizeof(uint32_t);

static inline void hasher_start(Hasher *hasher) {
  hasher->words.count = 0;
  VECTOR_RESERVE(hasher->words, HASHER_WORDS);
}

// Zero for no words.
static inline Digest hasher_finish(Hasher *hasher) {
  size_t count = hasher->words.count;
  hasher->words.count = 0;
  return count ? digest_bytes(hasher->words.items, count * sizeof(uint32_t)) : (Digest){};
}

// Replaces the words with their digest, and makes room for `count` more.
void hasher_fold(Hasher *hasher, size_t count);

// Room for the next `count` words.
static inline uint32_t *hasher_extend(Hasher *hasher, size_t count) {
  if (__builtin_expect(hasher->words.count + count > HASHER_WORDS, 0))
    hasher_fold(hasher, count);
  hasher->words.count += count;
  return hasher->words.items + hasher->words.count - count;
}

static inline void hasher_add(Hasher *hasher, uint32_t word) {
  *hasher_extend(hasher, 1) = word;
}

static inline void hasher_add_digest(Hasher *hasher, Digest digest) {
  memcpy(hasher_extend(hasher, DIGEST_WORDS), &digest, sizeof digest);
}
