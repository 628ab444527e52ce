#include "graph/window.h"

#include <stdckdint.h>

// The items of `3x4` or `0_1x2_3`, each of which has up to three numbers.
typedef struct {
  int64_t numbers[3];
  uint32_t count;
} Item;

typedef struct {
  Item *items;
  uint32_t count;
} Items;

static bool take_byte(Span *rest, char byte) {
  if (rest->size == 0 || rest->data[0] != byte)
    return false;
  *rest = (Span){rest->data + 1, rest->size - 1};
  return true;
}

// Not value_take_integer: here a number may touch the `x` or `_` after it.
static bool take_number(Span *rest, int64_t *number) {
  int64_t sign = take_byte(rest, '-') ? -1 : 1;
  size_t digits = 0;
  for (*number = 0; digits < rest->size && rest->data[digits] >= '0' && rest->data[digits] <= '9'; digits++)
    if (ckd_mul(number, *number, 10) || ckd_add(number, *number, sign * (rest->data[digits] - '0')))
      return false;
  *rest = (Span){rest->data + digits, rest->size - digits};
  return digits > 0;
}

static bool take_items(Span *rest, Arena *arena, uint32_t least, uint32_t most, Items *items) {
  size_t bound = 1;
  for (size_t i = 0; i < rest->size; i++)
    bound += rest->data[i] == 'x';
  *items = (Items){ARENA_NEW(arena, Item, bound), 0};
  value_skip_space(rest);
  do {
    Item *item = &items->items[items->count++];
    do {
      if (item->count == most || !take_number(rest, &item->numbers[item->count++]))
        return false;
    } while (take_byte(rest, '_'));
    if (item->count < least)
      return false;
  } while (take_byte(rest, 'x'));
  return true;
}

enum { SIZE, STRIDE, PAD, LHS_DILATE, RHS_DILATE, RHS_REVERSAL, WINDOW_PARTS };

static const char *take_window_part(Span *rest, Arena *arena, Items parts[WINDOW_PARTS]) {
  static const char *const names[] = {"size", "stride", "pad", "lhs_dilate", "rhs_dilate", "rhs_reversal"};
  Span name = {};
  int part = value_take_word(rest, &name) ? 0 : WINDOW_PARTS;
  while (part < WINDOW_PARTS && !span_is(name, names[part]))
    part++;
  if (part == WINDOW_PARTS || !value_take(rest, "="))
    return "expected size=, stride=, pad=, lhs_dilate=, rhs_dilate= or rhs_reversal=";
  if (parts[part].count)
    return "a part of the window is given twice";
  if (part == PAD)
    return take_items(rest, arena, 2, 2, &parts[part]) ? nullptr
                                                       : "expected low_high for each dimension of pad=";
  return take_items(rest, arena, 1, 1, &parts[part]) ? nullptr
                                                     : "expected a number for each dimension, such as 3x3";
}

static int64_t number_or(Items items, uint32_t dimension, int position, int64_t otherwise) {
  return items.count ? items.items[dimension].numbers[position] : otherwise;
}

const char *window_parse(Arena *arena, Span value, Window *window) {
  Items parts[WINDOW_PARTS] = {};
  if (!value_take(&value, "{"))
    return "expected a window, such as {size=3x3 stride=2x2}";
  while (!value_take(&value, "}")) {
    const char *problem = take_window_part(&value, arena, parts);
    if (problem)
      return problem;
  }
  uint32_t rank = parts[SIZE].count;
  for (int part = 0; part < WINDOW_PARTS; part++)
    if (parts[part].count && parts[part].count != rank)
      return "each part of a window must have as many dimensions as its size=";
  WindowDimension *dimensions = ARENA_NEW(arena, WindowDimension, rank);
  for (uint32_t i = 0; i < rank; i++)
    dimensions[i] = (WindowDimension){
        .size = number_or(parts[SIZE], i, 0, 1),
        .stride = number_or(parts[STRIDE], i, 0, 1),
        .low = number_or(parts[PAD], i, 0, 0),
        .high = number_or(parts[PAD], i, 1, 0),
        .base_dilation = number_or(parts[LHS_DILATE], i, 0, 1),
        .window_dilation = number_or(parts[RHS_DILATE], i, 0, 1),
        .reversal = number_or(parts[RHS_REVERSAL], i, 0, 0),
    };
  *window = (Window){dimensions, rank};
  return value_at_end(&value) ? nullptr : "unexpected text after the window";
}

const char *padding_parse(Arena *arena, Span value, Padding *padding) {
  Items items;
  if (!take_items(&value, arena, 2, 3, &items) || !value_at_end(&value))
    return "expected low_high or low_high_interior for each dimension, such as 0_1x2_2_1";
  PaddingDimension *dimensions = ARENA_NEW(arena, PaddingDimension, items.count);
  for (uint32_t i = 0; i < items.count; i++) {
    const int64_t *numbers = items.items[i].numbers;
    dimensions[i] = (PaddingDimension){numbers[0], numbers[1], numbers[2]};
  }
  *padding = (Padding){dimensions, items.count};
  return nullptr;
}

// Takes the labels of one array. `letters` are its two that are not spatial.
static bool take_roles(Span *rest, const char *letters, DimensionRoles *roles, uint32_t *spatial_count) {
  unsigned seen = 0; // the two letters, then the digits
  *spatial_count = 0;
  for (roles->rank = 0; rest->size && rest->data[0] != '_' && rest->data[0] != '-'; roles->rank++) {
    char label = rest->data[0];
    take_byte(rest, label);
    if (label == '?')
      continue;
    int role = label == letters[0]            ? 0
               : label == letters[1]          ? 1
               : label >= '0' && label <= '9' ? label - '0' + 2
                                              : -1;
    if (role < 0 || (seen >> role & 1))
      return false;
    seen |= 1U << role;
    *(role == 0 ? &roles->batch : role == 1 ? &roles->feature : &roles->spatial[role - 2]) = roles->rank;
    *spatial_count += role >= 2;
  }
  return seen == (4U << *spatial_count) - 1;
}

const char *dimension_labels_parse(Span value, DimensionLabels *labels) {
  uint32_t kernel_count, output_count;
  if (!take_roles(&value, "bf", &labels->input, &labels->spatial_count) || !take_byte(&value, '_') ||
      !take_roles(&value, "oi", &labels->kernel, &kernel_count) || !take_byte(&value, '-') ||
      !take_byte(&value, '>') || !take_roles(&value, "bf", &labels->output, &output_count) || value.size)
    return "expected labels such as b01f_01io->b01f, each of them once in its array";
  return kernel_count == labels->spatial_count && output_count == labels->spatial_count
             ? nullptr
             : "the input, the kernel and the output must have the same spatial dimensions";
}
