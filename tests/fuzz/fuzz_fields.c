// Attribute values: JSON, MLIR dictionaries and `key=value` groups. An input is two values with a NUL
// between.
#include "fuzz/target.h"
#include "graph/field.h"

static void compare(Arena *arena, Span key, const Span values[2]) {
  Text printed[2] = {};
  Digest digests[2];
  for (int side = 0; side < 2; side++) {
    Field field = field_parse(arena, key, values[side]);
    field_print(&printed[side], &field);
    digests[side] = field_digest(&field);
  }
  require(digest_equal(digests[0], digests[1]) == span_equal(text_span(&printed[0]), text_span(&printed[1])),
          "values print alike exactly when they have one digest");
  VECTOR_FREE(printed[0]);
  VECTOR_FREE(printed[1]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const char *const keys[] = {"backend_config", "frontend_attributes", "window", "sharding"};
  Arena arena = {};
  Span input = arena_copy_span(&arena, (Span){(const char *)data, size});
  Span values[2] = {span_of(input.data), SPAN("")};
  if (values[0].size < size)
    values[1] = span_of(span_end(values[0]) + 1);
  for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
    compare(&arena, span_of(keys[i]), values);
  arena_free(&arena);
  return 0;
}
