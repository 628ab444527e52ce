// A growing array. It starts zeroed, and growth moves its items.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/memory.h"

#define VECTOR(Type)                                                                                         \
  struct {                                                                                                   \
    Type *items;                                                                                             \
    size_t count, capacity;                                                                                  \
  }

typedef VECTOR(uint32_t) IndexVector;

[[gnu::returns_nonnull]] void *vector_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

#define VECTOR_ITEM_SIZE(vector) sizeof(typeof(*(vector).items))

// Makes room for `extra` more items.
#define VECTOR_RESERVE(vector, extra)                                                                        \
  (__builtin_expect((vector).count + (extra) > (vector).capacity, 0)                                         \
       ? (void)((vector).items = vector_grow((void *)(vector).items, &(vector).capacity,                     \
                                             (vector).count + (extra), VECTOR_ITEM_SIZE(vector)))            \
   : (extra) != 0 && !(vector).items ? unreachable()                                                         \
                                     : (void)0)

// The item must not itself touch the vector.
#define VECTOR_PUSH(vector, ...)                                                                             \
  (VECTOR_RESERVE(vector, 1), (void)((vector).items[(vector).count++] = (__VA_ARGS__)))

// Sets the count. Items that this adds hold nothing yet.
#define VECTOR_RESIZE(vector, size)                                                                          \
  ((vector).count = 0, VECTOR_RESERVE(vector, (size) + 1), (void)((vector).count = (size)))

#define VECTOR_LAST(vector) ((vector).items[(vector).count - 1])

#define VECTOR_SORT(vector, compare)                                                                         \
  ((vector).count > 1 ? qsort((void *)(vector).items, (vector).count, VECTOR_ITEM_SIZE(vector), compare)     \
                      : (void)0)

#define VECTOR_FREE(vector)                                                                                  \
  (free((void *)(vector).items), (vector).items = nullptr, (void)((vector).count = (vector).capacity = 0))

// For sorting: -1, 0 or 1.
#define THREE_WAY(a, b) (((a) > (b)) - ((a) < (b)))

int compare_indices(const void *a, const void *b);
