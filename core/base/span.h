// A run of bytes that someone else owns.
#pragma once

#include <stddef.h>
#include <string.h>

typedef struct {
  const char *data;
  size_t size;
} Span;

#define SPAN(literal) ((Span){"" literal, sizeof(literal) - 1})
// The two arguments of a `%.*s`.
#define SPAN_FORMAT(span) (int)(span).size, (span).data

static inline Span span_of(const char *text) {
  return (Span){text, strlen(text)};
}

static inline Span span_between(const char *start, const char *end) {
  return (Span){start, (size_t)(end - start)};
}

static inline const char *span_end(Span span) {
  return span.data + span.size;
}

static inline bool span_equal(Span a, Span b) {
  return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool span_is(Span span, const char *text) {
  return span_equal(span, span_of(text));
}

static inline bool span_starts_with(Span span, const char *prefix) {
  size_t size = strlen(prefix);
  return span.size >= size && memcmp(span.data, prefix, size) == 0;
}

static inline bool span_ends_with(Span span, const char *suffix) {
  size_t size = strlen(suffix);
  return span.size >= size && memcmp(span_end(span) - size, suffix, size) == 0;
}

// At most `limit` bytes from the start, for messages.
static inline Span span_clip(Span span, size_t limit) {
  return (Span){span.data, span.size < limit ? span.size : limit};
}

static inline int span_compare(Span a, Span b) {
  size_t shared = a.size < b.size ? a.size : b.size;
  int order = shared ? memcmp(a.data, b.data, shared) : 0;
  return order ? order : (a.size > b.size) - (a.size < b.size);
}
