#include "base/vector.h"

void *vector_grow(void *items, size_t *capacity, size_t needed, size_t item_size) {
  // Growing copies a block of middling size, and remaps a large one.
  constexpr int SMALL_BYTES = 4 << 10;
  constexpr int LARGE_BYTES = 2 << 20;
  size_t bytes = *capacity * item_size;
  size_t grown = bytes == 0 ? 16 : *capacity * (bytes >= SMALL_BYTES && bytes < LARGE_BYTES ? 4 : 2);
  *capacity = grown > needed ? grown : needed;
  return memory_resize(items, *capacity, item_size);
}

int compare_indices(const void *a, const void *b) {
  return THREE_WAY(*(const uint32_t *)a, *(const uint32_t *)b);
}
