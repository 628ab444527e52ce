#include "base/memory.h"

#include <stdckdint.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

// In a virtual machine, faulting memory in 4 KB at a time can take longer than parsing a dump into it.
#if defined(__GLIBC__) && defined(MADV_HUGEPAGE)
#include <malloc.h>

constexpr int HUGE_PAGE = 2 << 20;
constexpr int OWN_MAPPING_SIZE = 8 << 20;
constexpr int HEAP_RESERVE = 48 << 20;

static void advise_huge_pages(char *start, size_t size) {
  size_t offset = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
  madvise(start - offset, size + offset, MADV_HUGEPAGE);
}

void memory_prefer_huge_pages() {
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_SIZE);
  mallopt(M_TRIM_THRESHOLD, 2 * HEAP_RESERVE);
  mallopt(M_TOP_PAD, HEAP_RESERVE);
  // The filler is never touched. It grows the heap, and takes up the part before its first huge page. It ends
  // just short of that, because malloc writes behind it, and a page that is touched before the advice stays
  // small.
  constexpr int PROBE_SIZE = 4 << 10;
  static char *volatile probe, *volatile filler;
  probe = memory_allocate(PROBE_SIZE, 1);
  char *end = probe + PROBE_SIZE;
  filler = malloc(2 * HUGE_PAGE - (uintptr_t)end % HUGE_PAGE - 256);
  mallopt(M_TOP_PAD, HUGE_PAGE);
  if (filler)
    advise_huge_pages(end, (size_t)((char *)sbrk(0) - end));
}

static void *placed(void *block, size_t size) {
  if (size >= OWN_MAPPING_SIZE)
    advise_huge_pages(block, malloc_usable_size(block));
  return block;
}
#else
void memory_prefer_huge_pages() {
}

static void *placed(void *block, size_t) {
  return block;
}
#endif

void memory_exhausted() {
  fputs("hlorules: out of memory\n", stderr);
  _Exit(2);
}

static void *checked(void *block) {
  if (!block)
    memory_exhausted();
  return block;
}

void *memory_allocate(size_t count, size_t size) {
  return memory_resize(nullptr, count, size);
}

void *memory_zeroed(size_t count, size_t size) {
  return placed(checked(calloc(count ? count : 1, size)), count * size);
}

void *memory_resize(void *block, size_t count, size_t size) {
  size_t bytes = 0;
  if (ckd_mul(&bytes, count, size))
    memory_exhausted();
  return placed(checked(realloc(block, bytes ? bytes : 1)), bytes);
}
