#include "canon/hasher.h"

void hasher_fold(Hasher *hasher, size_t count) {
  hasher_add_digest(hasher, hasher_finish(hasher));
  VECTOR_RESERVE(hasher->words, count);
}
