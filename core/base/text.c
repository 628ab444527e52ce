#include "base/text.h"

#include <stdio.h>

// Shapes and names are mostly numbers, and printf would take most of the time of writing them.
void text_add_integer(Text *text, int64_t value) {
  char digits[24];
  char *first = digits + sizeof digits;
  uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
  do {
    *--first = (char)('0' + rest % 10);
    rest /= 10;
  } while (rest);
  if (value < 0)
    *--first = '-';
  text_append(text, span_between(first, digits + sizeof digits));
}

void text_format_list(Text *text, const char *format, va_list arguments) {
  va_list measuring;
  va_copy(measuring, arguments);
  int size = vsnprintf(nullptr, 0, format, measuring);
  va_end(measuring);
  if (size <= 0)
    return;
  VECTOR_RESERVE(*text, (size_t)size + 1);
  vsnprintf(text->items + text->count, (size_t)size + 1, format, arguments);
  text->count += (size_t)size;
}

void text_format(Text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  text_format_list(text, format, arguments);
  va_end(arguments);
}
