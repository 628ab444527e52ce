// The unit tests read their texts from the fuzzers' seeds.
#pragma once

#include "input/input.h"

static inline Text read_seed(const char *path) {
  Text text = {};
  Input *input = input_new((Source){.path = path});
  input_read_all(input, &text);
  input_free(input);
  return text;
}
