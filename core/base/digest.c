#include "base/digest.h"

Digest digest_bytes(const void *bytes, size_t size) {
  XXH128_hash_t hash = XXH3_128bits(bytes, size);
  return (Digest){hash.low64, hash.high64};
}

[[gnu::flatten]] Digest digest_pair(Digest first, Digest second) {
  const Digest both[] = {first, second};
  XXH128_hash_t hash = XXH3_128bits(both, sizeof both);
  return (Digest){hash.low64, hash.high64};
}
