// White space, comments, strings and brackets.
#include "parse/scanner.h"

#include <stdio.h>

#include "base/failure.h"
#include "parse/diagnose.h"

constexpr int BLOCK = 64;
constexpr int QUOTED_TOKEN_SIZE = 30;

void scanner_fail(Scanner *scanner, Place place, const char *format, ...) {
  char cause[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  const char *better = scanner->foreign_format;
  if (!better)
    better = scanner->met_end ? diagnose_cut(scanner->here.line)
                              : diagnose_line(span_between(place.line_start, scanner->end));
  fail("%s:%u:%u: %s", scanner->name, place.line, place_column(place), better ? better : cause);
}

void scanner_expected(Scanner *scanner, const char *what) {
  Span found = span_between(scanner->here.at, simd_word_end(scanner->here.at));
  scanner->met_end = scanner_peek(scanner) == '\0';
  if (scanner->met_end)
    scanner_fail(scanner, scanner->here, "the file is cut off: expected %s", what);
  found = span_clip(found.size ? found : (Span){scanner->here.at, 1}, QUOTED_TOKEN_SIZE);
  scanner_fail(scanner, scanner->here, "expected %s, found '%.*s'", what, SPAN_FORMAT(found));
}

// For a control byte inside something that `opening` began and that may span lines.
static void pass_control(Scanner *scanner, const char *at, Place opening) {
  if (*at == '\n') {
    scanner->here.line++;
    scanner->here.line_start = at + 1;
  } else if (*at == '\0') {
    scanner_meet_nul(scanner, at);
    scanner->met_end = true;
    scanner_fail(scanner, opening, "the file is cut off, or this %s is never closed",
                 *opening.at == '/'      ? "comment"
                 : is_quote(*opening.at) ? "string"
                                         : "bracket");
  }
}

void scanner_advance_to(Scanner *scanner, const char *target) {
  for (const char *at = scanner->here.at; (at = memchr(at, '\n', (size_t)(target - at))); at++)
    pass_control(scanner, at, scanner->here);
  scanner->here.at = target;
}

// False when the slash at the current place begins no comment.
static bool skip_comment(Scanner *scanner) {
  Place opening = scanner->here;
  const char *at = opening.at + 2;
  if (opening.at[1] == '/') {
    scanner->here.at = at + strcspn(at, "\r\n");
    return true;
  }
  if (opening.at[1] != '*')
    return false;
  for (; at[0] != '*' || at[1] != '/'; at++)
    if ((unsigned char)*at <= '\n')
      pass_control(scanner, at, opening);
  scanner->here.at = at + 2;
  return true;
}

char scanner_skip_space(Scanner *scanner) {
  for (const char *at = scanner->here.at;;) {
    if (*at == '\n') {
      scanner->here.line++;
      scanner->here.line_start = ++at;
      at += at[0] == ' ' && at[1] == ' ' ? 2 : 0; // XLA's indent
    } else if (is_space(*at)) {
      at++;
    } else {
      scanner->here.at = at;
      if (*at == '\0')
        scanner_meet_nul(scanner, at);
      if (*at != '/' || !skip_comment(scanner))
        return *at;
      at = scanner->here.at;
    }
  }
}

void scanner_skip_string(Scanner *scanner) {
  Place opening = scanner->here;
  signed char quote = (signed char)*opening.at;
  for (const char *at = opening.at + 1;; at++) {
    uint64_t stops = 0;
    for (; !stops; at += stops ? __builtin_ctzll(stops) : SIMD_WIDTH) {
      Bytes bytes = simd_load(at);
      stops = simd_bits((bytes == quote) | (bytes == '\\') | simd_in_range(bytes, '\0', '\n'));
    }
    if (*at == *opening.at) {
      scanner->here.at = at + 1;
      return;
    }
    at += *at == '\\';
    pass_control(scanner, at, opening);
  }
}

// One bit for each byte of a block.
typedef struct {
  uint64_t quotes, backslashes, controls, marks;
} BlockBits;

HOT_INLINE BlockBits classify(const char *block, signed char open, signed char close, bool blob) {
  BlockBits bits = {};
#pragma GCC unroll 4
  for (int offset = 0; offset < BLOCK; offset += SIMD_WIDTH) {
    Bytes bytes = simd_load(block + offset);
    Bytes marks = (bytes == open) | (bytes == close);
    if (!blob)
      marks |= (bytes | 8) == '/'; // the apostrophe too
    bits.quotes |= (uint64_t)simd_bits(bytes == '"') << offset;
    bits.backslashes |= (uint64_t)simd_bits(bytes == '\\') << offset;
    bits.controls |= (uint64_t)simd_bits(simd_in_range(bytes, '\0', '\n')) << offset;
    bits.marks |= (uint64_t)simd_bits(marks) << offset;
  }
  return bits;
}

// The bytes that a backslash escapes. `carry` says so of the block's first byte, and then of the next
// block's.
static inline uint64_t escaped_bits(uint64_t backslashes, uint64_t *carry) {
  uint64_t escaped = *carry;
  *carry = 0;
  for (backslashes &= ~escaped; backslashes;) {
    uint64_t first = backslashes & -backslashes;
    escaped |= first << 1;
    *carry = first >> (BLOCK - 1);
    backslashes &= ~(first | first << 1);
  }
  return escaped;
}

// Bit i of the result is the parity of bits 0 to i, so it is set from each opening quote to its partner.
static inline uint64_t running_parity(uint64_t bits) {
#pragma GCC unroll 6
  for (int shift = 1; shift < BLOCK; shift *= 2)
    bits ^= bits << shift;
  return bits;
}

// Finds strings by arithmetic on whole blocks, and so looks only at the brackets that are outside them.
HOT_INLINE void skip_nested(Scanner *scanner, char open, char close, bool blob) {
  Place opening = scanner->here;
  size_t depth = 1;
  uint64_t in_string = 0, carry = 0;
  for (const char *block = opening.at + 1, *next = nullptr;; block = next) {
    BlockBits bits = classify(block, (signed char)open, (signed char)close, blob);
    uint64_t strings = running_parity(bits.quotes & ~escaped_bits(bits.backslashes, &carry)) ^ in_string;
    in_string = -(strings >> (BLOCK - 1));
    next = block + BLOCK;
    for (uint64_t events = (bits.marks & ~strings) | bits.controls; events; events &= events - 1) {
      const char *at = block + __builtin_ctzll(events);
      scanner->here.at = at + 1;
      if (*at == close) {
        if (--depth == 0)
          return;
      } else if (*at == open) {
        depth++;
      } else if (*at == '/' || *at == '\'') {
        scanner->here.at = at;
        if (*at == '\'')
          scanner_skip_string(scanner);
        else if (!skip_comment(scanner))
          scanner->here.at++;
        next = scanner->here.at;
        in_string = carry = 0;
        break;
      } else {
        pass_control(scanner, at, opening);
      }
    }
  }
}

// All that can matter between two brackets of one kind, with some that costs nothing to include.
HOT_INLINE Bytes in_braces(const char *at) {
  Bytes bytes = simd_load(at);
  return ~simd_in_range(bytes, '0', 'z') & (bytes != ' ') & (bytes != ',');
}

HOT_INLINE Bytes in_parentheses(const char *at) {
  Bytes bytes = simd_load(at);
  return ((bytes < ',') & (bytes != ' ')) | (bytes == '/');
}

void scanner_skip_brackets(Scanner *scanner) {
  const char *inside = scanner->here.at + 1;
  char open = inside[-1], close = (char)(open == '{' ? '}' : open == '(' ? ')' : ']');
  // Most hold nothing that needs a look.
  const char *first = open == '{'   ? simd_find(inside, in_braces)
                      : open == '(' ? simd_find(inside, in_parentheses)
                                    : "";
  if (*first == close)
    scanner->here.at = first + 1;
  else
    skip_nested(scanner, open, close, false);
}

void scanner_skip_blob(Scanner *scanner) {
  skip_nested(scanner, '{', '}', true);
}
