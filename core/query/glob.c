#include "query/glob.h"

// The piece has no star, and the text has room for it.
static bool piece_is_at(Span piece, const char *text) {
  for (size_t i = 0; i < piece.size; i++)
    if (piece.data[i] != text[i] && piece.data[i] != '?')
      return false;
  return true;
}

static const char *find_piece(Span piece, Span text) {
  if (!memchr(piece.data, '?', piece.size))
    return piece.size ? memmem(text.data, text.size, piece.data, piece.size) : text.data;
  for (size_t start = 0; start + piece.size <= text.size; start++)
    if (piece_is_at(piece, text.data + start))
      return text.data + start;
  return nullptr;
}

// The first piece starts the text and the last one ends it. Each of the others is best placed as early as it
// fits.
bool glob_matches(Span pattern, Span text) {
  for (bool first = true;; first = false) {
    const char *star = memchr(pattern.data, '*', pattern.size);
    Span piece = star ? span_between(pattern.data, star) : pattern;
    if (piece.size > text.size)
      return false;
    if (!star)
      return (!first || piece.size == text.size) && piece_is_at(piece, span_end(text) - piece.size);
    const char *found = first ? text.data : find_piece(piece, text);
    if (!found || (first && !piece_is_at(piece, found)))
      return false;
    text = span_between(found + piece.size, span_end(text));
    pattern = span_between(star + 1, span_end(pattern));
  }
}
