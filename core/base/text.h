// Text that is being built. It starts zeroed, is a vector of char, and is released with VECTOR_FREE.
#pragma once

#include <stdarg.h>

#include "base/span.h"
#include "base/vector.h"

typedef VECTOR(char) Text;

static inline void text_append(Text *text, Span span) {
  if (span.size == SIZE_MAX) // no object is that large, which the analyzer cannot know
    unreachable();
  VECTOR_RESERVE(*text, span.size + 1);
  if (span.size)
    memcpy(text->items + text->count, span.data, span.size);
  text->count += span.size;
}

static inline void text_add(Text *text, const char *string) {
  text_append(text, span_of(string));
}

void text_add_integer(Text *text, int64_t value);
[[gnu::format(printf, 2, 3)]] void text_format(Text *text, const char *format, ...);
[[gnu::format(printf, 2, 0)]] void text_format_list(Text *text, const char *format, va_list arguments);

// The text so far, with a NUL after its end. Valid until the text next changes.
static inline Span text_span(Text *text) {
  VECTOR_RESERVE(*text, 1);
  text->items[text->count] = '\0';
  return (Span){text->items, text->count};
}
