#include "base/arena.h"

constexpr int SMALLEST_BLOCK = 8 << 10;
constexpr int LARGEST_SHARED_BLOCK = 2 << 20;

struct ArenaBlock {
  ArenaBlock *previous;
  size_t size;
  char bytes[];
};

void arena_add_block(Arena *arena, size_t needed) {
  size_t size = arena->total < SMALLEST_BLOCK ? SMALLEST_BLOCK : arena->total;
  size = size > LARGEST_SHARED_BLOCK ? LARGEST_SHARED_BLOCK : size;
  size = size < needed ? needed : size;
  ArenaBlock *block = memory_allocate(1, sizeof *block + size + ARENA_PADDING);
  block->previous = arena->block;
  block->size = size;
  *arena = (Arena){block, block->bytes, size, arena->total + size};
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
  char *copy = arena_take(arena, size);
  return size ? memcpy(copy, bytes, size) : copy;
}

Span arena_copy_span(Arena *arena, Span span) {
  char *copy = arena_take(arena, span.size + 1);
  if (span.size)
    memcpy(copy, span.data, span.size);
  copy[span.size] = '\0';
  return (Span){copy, span.size};
}

static void free_blocks(ArenaBlock *block) {
  while (block) {
    ArenaBlock *previous = block->previous;
    free(block);
    block = previous;
  }
}

void arena_reset_used(Arena *arena) {
  ArenaBlock *kept = arena->block;
  if (!kept || kept->size > LARGEST_SHARED_BLOCK) {
    arena_free(arena);
    return;
  }
  free_blocks(kept->previous);
  kept->previous = nullptr;
  *arena = (Arena){kept, kept->bytes, kept->size, kept->size};
}

void arena_free(Arena *arena) {
  free_blocks(arena->block);
  *arena = (Arena){};
}
