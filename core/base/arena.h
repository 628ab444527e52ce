// Many allocations that are released together. An arena starts zeroed.
#pragma once

#include <stdckdint.h>

#include "base/memory.h"
#include "base/span.h"

// This many bytes after any allocation may be read, so that short texts can be compared in one step.
constexpr int ARENA_PADDING = 32;

typedef struct ArenaBlock ArenaBlock;

typedef struct {
  ArenaBlock *block;
  char *next;
  size_t left;
  size_t total; // bytes held
} Arena;

void arena_add_block(Arena *arena, size_t needed);

// Aligned for any of our types, and not zeroed.
static inline void *arena_take(Arena *arena, size_t size) {
  constexpr int ALIGNMENT = 8;
  size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
  if (__builtin_expect(size >= arena->left, 0))
    arena_add_block(arena, size);
  char *start = arena->next;
  if (!start) // which the analyzer cannot know
    unreachable();
  arena->next += size;
  arena->left -= size;
  return start;
}

// Zeroed.
static inline void *arena_allocate(Arena *arena, size_t count, size_t size) {
  size_t bytes = 0;
  if (ckd_mul(&bytes, count, size) || bytes > (size_t)-1 / 2)
    memory_exhausted();
  return memset(arena_take(arena, bytes), 0, bytes);
}

#define ARENA_NEW(arena, Type, count) ((Type *)arena_allocate(arena, count, sizeof(Type)))

[[gnu::returns_nonnull]] void *arena_copy(Arena *arena, const void *bytes, size_t size);
// The copy has a NUL after its end.
Span arena_copy_span(Arena *arena, Span span);

void arena_reset_used(Arena *arena);

// Ends the life of every allocation, and keeps one block for reuse.
static inline void arena_reset(Arena *arena) {
  if (arena->left != arena->total)
    arena_reset_used(arena);
}

void arena_free(Arena *arena);
