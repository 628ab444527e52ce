#include "canon/scratch.h"

uint32_t id_number(const IdNumbers *numbers, uint32_t id) {
  return id < numbers->number.count ? numbers->number.items[id] : NO_INDEX;
}

void hasher_add_ids(Hasher *hasher, IdNumbers *numbers, const uint32_t *ids, size_t count) {
  for (size_t i = 0; i < count; i++) {
    while (numbers->number.count <= ids[i])
      VECTOR_PUSH(numbers->number, NO_INDEX);
    uint32_t *number = &numbers->number.items[ids[i]];
    if (*number == NO_INDEX) {
      *number = (uint32_t)numbers->ids.count;
      VECTOR_PUSH(numbers->ids, ids[i]);
    }
    hasher_add(hasher, *number);
  }
}

void id_numbers_clear(IdNumbers *numbers) {
  for (size_t i = 0; i < numbers->ids.count; i++)
    numbers->number.items[numbers->ids.items[i]] = NO_INDEX;
  numbers->ids.count = 0;
}

void hasher_add_fields(Hasher *hasher, CanonScratch *scratch, const Field *fields) {
  hasher_add(hasher, fields->child_count);
  for (uint32_t i = 0; i < fields->child_count; i++)
    hasher_add_digest(hasher, field_digest(&fields->children[i]));
  scratch->ids.count = 0;
  field_collect_ids(fields, &scratch->ids);
  hasher_add_ids(hasher, &scratch->id_numbers, scratch->ids.items, scratch->ids.count);
}
