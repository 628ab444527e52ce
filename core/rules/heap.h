// Lua's memory. Everything in a process shares one heap, under the lock of its Lua state.
#pragma once

#include <stddef.h>
#include <stdint.h>

// A lua_Alloc.
void *heap_allocate(void *unused, void *block, size_t old_size, size_t new_size);

// From now on, allocation fails past this many more bytes. SIZE_MAX lifts the limit.
void heap_allow(size_t bytes);
