// The parser's view of the input: a small window that slides over it, and the lexical rules.
//
// The window ends at a line's end, with a NUL. A step that meets that NUL does not go on: the window moves,
// and control jumps to `restart` with the place set back to the last commit. So the grammar never tests for
// the end, and a span is good until the next commit.
#pragma once

#include <setjmp.h>

#include "base/simd.h"
#include "graph/characters.h"
#include "input/input.h"

// Small enough to stay in the processor's cache from the read to the parse.
constexpr int READ_SIZE = 256 << 10;

typedef struct {
  const char *at;
  const char *line_start;
  uint32_t line;
} Place;

typedef struct {
  Place here;
  Place committed;
  const char *end; // the NUL
  char hidden;     // the byte that it replaces
  bool exhausted;  // the input ends where the window does
  bool whole_lines, wants_everything;
  bool met_end; // the last failure was for want of more text
  Text window;
  Input *input;
  const char *name;
  const char *foreign_format; // what the file seems to be, if not HLO
  jmp_buf restart;
} Scanner;

// With `whole_lines`, a last line that lacks its end is left out.
void scanner_open(Scanner *scanner, Source source, bool whole_lines);
void scanner_close(Scanner *scanner);

static inline void scanner_commit(Scanner *scanner) {
  scanner->committed = scanner->here;
}

// For a NUL at `at`. Returns only at the end of the input.
void scanner_meet_nul(Scanner *scanner, const char *at);
// Restarts with all the rest of the input in the window, unless it is there. No step restarts after that.
void scanner_need_everything(Scanner *scanner);

static inline uint32_t place_column(Place place) {
  return (uint32_t)(place.at - place.line_start) + 1;
}

[[noreturn, gnu::format(printf, 3, 4)]] void scanner_fail(Scanner *scanner, Place place, const char *format,
                                                          ...);
// Fails at the current place with "expected WHAT, found ...".
[[noreturn]] void scanner_expected(Scanner *scanner, const char *what);

char scanner_skip_space(Scanner *scanner);

// Skips white space and comments, and gives the next byte: NUL at the end of the input.
static inline char scanner_peek(Scanner *scanner) {
  const char *at = scanner->here.at + (*scanner->here.at == ' ');
  scanner->here.at = at;
  if (LIKELY((unsigned char)*at > ' ' && *at != '/'))
    return *at;
  return scanner_skip_space(scanner);
}

static inline bool scanner_take(Scanner *scanner, char token) {
  if (scanner_peek(scanner) != token)
    return false;
  scanner->here.at++;
  return true;
}

static inline void scanner_expect(Scanner *scanner, char token, const char *what) {
  if (!scanner_take(scanner, token))
    scanner_expected(scanner, what);
}

static inline bool scanner_take_keyword(Scanner *scanner, const char *keyword) {
  size_t size = strlen(keyword);
  if (scanner_peek(scanner) != *keyword || memcmp(scanner->here.at, keyword, size) != 0 ||
      is_name_part(scanner->here.at[size]))
    return false;
  scanner->here.at += size;
  return true;
}

// A name with or without its `%`, which is left out.
static inline Span scanner_name(Scanner *scanner, const char *what) {
  bool marked = scanner_peek(scanner) == '%';
  const char *start = scanner->here.at + marked;
  if (!is_name_start(*start))
    scanner_expected(scanner, what);
  scanner->here.at = simd_name_end(start);
  return span_between(start, scanner->here.at);
}

// Moves forward over text that something else has read, and counts its lines.
void scanner_advance_to(Scanner *scanner, const char *target);

// These start at an opening quote or bracket and end just past its partner. Comments and single quotes mean
// nothing in a blob.
void scanner_skip_string(Scanner *scanner);
void scanner_skip_brackets(Scanner *scanner);
void scanner_skip_blob(Scanner *scanner);
