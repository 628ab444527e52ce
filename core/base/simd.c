#include "base/simd.h"

// The C library has asked the processor already, and in a virtual machine each question is slow.
#if defined(__x86_64__) && __has_include(<sys/platform/x86.h>)
#include <sys/platform/x86.h>
#define HAS_WIDE_INSTRUCTIONS (CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(BMI2))
#elif defined(__x86_64__)
#define HAS_WIDE_INSTRUCTIONS (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
#else
#define HAS_WIDE_INSTRUCTIONS true
#endif

bool simd_has_wide_instructions() {
  return HAS_WIDE_INSTRUCTIONS;
}
