// `window=`, `padding=` and `dim_labels=`. Each parser returns what is wrong with the text, or null.
#pragma once

#include "graph/value.h"

typedef struct {
  int64_t size, stride;
  int64_t low, high;                      // padding
  int64_t base_dilation, window_dilation; // lhs_dilate and rhs_dilate
  int64_t reversal;
} WindowDimension;

typedef struct {
  const WindowDimension *dimensions;
  uint32_t rank;
} Window;

// Reads the syntax only: sizes, strides and dilations may be any integers.
const char *window_parse(Arena *arena, Span value, Window *window);

typedef struct {
  int64_t low, high, interior;
} PaddingDimension;

typedef struct {
  const PaddingDimension *dimensions;
  uint32_t rank;
} Padding;

// `0_1x-1_2_1`
const char *padding_parse(Arena *arena, Span value, Padding *padding);

constexpr int SPATIAL_LIMIT = 10; // a label is one digit

// Which dimension of one array has which role.
typedef struct {
  uint32_t rank; // counts `?` too
  union {
    struct {
      uint32_t batch, feature; // of the input and the output
    };
    struct {
      uint32_t output_feature, input_feature; // of the kernel
    };
  };
  uint32_t spatial[SPATIAL_LIMIT];
} DimensionRoles;

typedef struct {
  DimensionRoles input, kernel, output;
  uint32_t spatial_count;
} DimensionLabels;

// `b01f_01io->b01f`. Each role is below its `rank`, which the caller must compare with its shape's.
const char *dimension_labels_parse(Span value, DimensionLabels *labels);
