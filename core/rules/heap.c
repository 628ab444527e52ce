#include "rules/heap.h"

#include <string.h>

#include "base/memory.h"

static size_t bytes_in_use, byte_limit = SIZE_MAX;

// The first blocks are cut from one, and never freed: malloc and free would be a third of a small diff.
// It holds what most verdicts need and no more, since the kernel clears the unused part of a huge page too.
constexpr int START_UP_BYTES = 512 << 10;
static char *start_up_block;
static size_t start_up_used;

static bool is_from_start_up(const void *block) {
  return (uintptr_t)block - (uintptr_t)start_up_block < START_UP_BYTES;
}

static void *new_block(size_t size) {
  if (size > START_UP_BYTES - start_up_used)
    return malloc(size);
  void *block = start_up_block + start_up_used;
  start_up_used += (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
  return block;
}

static void *resize(void *block, size_t held, size_t size) {
  if (!block)
    return new_block(size);
  if (!is_from_start_up(block))
    return realloc(block, size);
  void *moved = new_block(size);
  return moved ? memcpy(moved, block, held < size ? held : size) : nullptr;
}

void *heap_allocate(void *, void *block, size_t old_size, size_t new_size) {
  size_t held = block ? old_size : 0;
  if (!start_up_block)
    start_up_block = memory_allocate(START_UP_BYTES, 1);
  if (new_size == 0) {
    if (!is_from_start_up(block))
      free(block);
    bytes_in_use -= held;
    return nullptr;
  }
  if (new_size > held && bytes_in_use + (new_size - held) > byte_limit)
    return nullptr;
  void *resized = resize(block, held, new_size);
  if (resized)
    bytes_in_use += new_size - held;
  return resized;
}

void heap_allow(size_t bytes) {
  byte_limit = bytes == SIZE_MAX ? SIZE_MAX : bytes_in_use + bytes;
}
