// Classifying many bytes at a time. The compiler's vector types serve every processor; only gathering one bit
// from each byte has an instruction of its own on x86. Reads may run SIMD_PADDING bytes past their start.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__SSE2__) && !defined(HLORULES_PORTABLE_SIMD)
#define SIMD_X86
#include <immintrin.h>
#endif

#if defined(SIMD_X86) && defined(__AVX2__)
#define SIMD_WIDTH 32
#else
#define SIMD_WIDTH 16
#endif

#define HOT_INLINE [[gnu::always_inline]] static inline
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

constexpr int SIMD_STRIDE = 32;
constexpr int SIMD_PADDING = 192;

// Signed, so that a comparison is one instruction. Bytes past ASCII are negative. A comparison gives -1 or 0.
typedef signed char Bytes [[gnu::vector_size(SIMD_WIDTH)]];
typedef unsigned char UnsignedBytes [[gnu::vector_size(SIMD_WIDTH)]];

// Whether this processor can run the files that are built for AVX2 on x86-64.
bool simd_has_wide_instructions();

HOT_INLINE Bytes simd_load(const char *at) {
  Bytes bytes;
  memcpy(&bytes, at, sizeof bytes);
  return bytes;
}

// Copies at least one stride.
HOT_INLINE void simd_copy(char *to, const char *from, size_t size) {
  for (size_t offset = 0; offset < SIMD_STRIDE; offset += SIMD_WIDTH) {
    Bytes bytes = simd_load(from + offset);
    memcpy(to + offset, &bytes, sizeof bytes);
  }
  if (UNLIKELY(size > SIMD_STRIDE))
    memcpy(to, from, size);
}

// Bit i is set when byte i matched.
HOT_INLINE uint32_t simd_bits(Bytes matches) {
#if SIMD_WIDTH == 32
  return (uint32_t)_mm256_movemask_epi8((__m256i)matches);
#elif defined(SIMD_X86)
  return (uint32_t)_mm_movemask_epi8((__m128i)matches);
#else
  static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the first byte must be the lowest");
  uint64_t halves[2];
  memcpy(halves, &matches, sizeof halves);
  constexpr uint64_t high_bits = 0x8080808080808080;
  constexpr uint64_t gather = 0x0002040810204081;
  return (uint32_t)((halves[0] & high_bits) * gather >> 56 | (halves[1] & high_bits) * gather >> 56 << 8);
#endif
}

// Bit i is set when word i of a stride, with only the bits of `mask`, is `wanted`.
HOT_INLINE uint32_t simd_matching_words(const uint32_t *at, uint32_t mask, uint32_t wanted) {
  typedef uint32_t Words [[gnu::vector_size(SIMD_WIDTH)]];
  constexpr int LANES = SIMD_WIDTH / sizeof *at;
  uint32_t bits = 0;
  for (size_t first = 0; first < SIMD_STRIDE / sizeof *at; first += LANES) {
    Words matches = (Words)(((Words)simd_load((const char *)(at + first)) & mask) == wanted);
#if SIMD_WIDTH == 32
    bits |= (uint32_t)_mm256_movemask_ps((__m256)matches);
#elif defined(SIMD_X86)
    bits |= (uint32_t)_mm_movemask_ps((__m128)matches) << first;
#else
    matches &= (Words){1, 2, 4, 8};
    bits |= (matches[0] | matches[1] | matches[2] | matches[3]) << first;
#endif
  }
  return bits;
}

HOT_INLINE Bytes simd_in_range(Bytes bytes, unsigned char low, unsigned char high) {
  return (Bytes)((UnsignedBytes)bytes + (unsigned char)(128 - low)) < (signed char)(high - low - 127);
}

// A class of bytes, as a test of those at `at`.
typedef Bytes (*ByteClass)(const char *at);

// One bit for each of SIMD_STRIDE bytes.
HOT_INLINE uint32_t simd_stride_bits(const char *at, ByteClass test) {
  uint32_t bits = simd_bits(test(at));
  return SIMD_WIDTH == SIMD_STRIDE ? bits : bits | simd_bits(test(at + 16)) << 16;
}

// The first byte of a class that includes NUL.
HOT_INLINE const char *simd_find(const char *at, ByteClass test) {
  for (;; at += SIMD_STRIDE) {
    uint32_t bits = simd_stride_bits(at, test);
    if (LIKELY(bits))
      return at + __builtin_ctz(bits);
  }
}

HOT_INLINE Bytes name_parts(const char *at) {
  Bytes bytes = simd_load(at);
  // No two of these overlap, but for the slash.
  return simd_in_range(bytes | 0x20, 'a', 'z') + simd_in_range(bytes, '-', '9') - (bytes == '/') +
         (bytes == '_');
}

HOT_INLINE Bytes blanks(const char *at) {
  return simd_in_range(simd_load(at), '\0', ' ');
}

// The first byte that cannot be part of a name.
HOT_INLINE const char *simd_name_end(const char *at) {
  for (;; at += SIMD_STRIDE) {
    uint32_t others = ~simd_stride_bits(at, name_parts);
    if (LIKELY(others))
      return at + __builtin_ctz(others);
  }
}

// The first space or control byte.
HOT_INLINE const char *simd_word_end(const char *at) {
  return simd_find(at, blanks);
}

// A bit for each of the first SIMD_STRIDE bytes that differs.
HOT_INLINE uint32_t simd_differences(const char *a, const char *b) {
  uint32_t equal = simd_bits(simd_load(a) == simd_load(b));
  if (SIMD_WIDTH < SIMD_STRIDE)
    equal |= simd_bits(simd_load(a + 16) == simd_load(b + 16)) << 16;
  return ~equal;
}

// Reads whole strides of both texts, and none after one that differs.
HOT_INLINE bool simd_equal_prefix(const char *a, const char *b, size_t size) {
  for (; UNLIKELY(size > SIMD_STRIDE); a += SIMD_STRIDE, b += SIMD_STRIDE, size -= SIMD_STRIDE)
    if (simd_differences(a, b))
      return false;
  return (simd_differences(a, b) & (((uint64_t)1 << size) - 1)) == 0;
}
