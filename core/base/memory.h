// Allocation that never returns null: running out ends the process with exit status 2. Release with free().
#pragma once

#include <stdlib.h>

// For the start of a program: tunes malloc for the whole process.
void memory_prefer_huge_pages();

[[noreturn]] void memory_exhausted();
[[gnu::returns_nonnull]] void *memory_allocate(size_t count, size_t size);
[[gnu::returns_nonnull]] void *memory_zeroed(size_t count, size_t size);
[[gnu::returns_nonnull]] void *memory_resize(void *block, size_t count, size_t size);
