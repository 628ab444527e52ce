// Moving the scanner's window over the input.
#include "base/failure.h"
#include "base/limits.h"
#include "graph/value.h"
#include "parse/diagnose.h"
#include "parse/scanner.h"

static void read_more(Scanner *scanner, size_t wanted) {
  Text *window = &scanner->window;
  VECTOR_RESERVE(*window, wanted + SIMD_PADDING);
  while (wanted && !scanner->exhausted) {
    size_t size = input_read(scanner->input, window->items + window->count, wanted);
    scanner->exhausted = size == 0;
    window->count += size;
    wanted -= size;
  }
}

HOT_INLINE Bytes newlines(const char *at) {
  return simd_load(at) == '\n';
}

static size_t after_last_newline(const Text *window, size_t floor) {
  size_t end = window->count;
  while (end >= floor + SIMD_STRIDE && !simd_stride_bits(window->items + end - SIMD_STRIDE, newlines))
    end -= SIMD_STRIDE;
  while (end > floor && window->items[end - 1] != '\n')
    end--;
  return end;
}

// Where the window will end: past at least one more line, or at the end of the input.
static size_t read_lines(Scanner *scanner, size_t old_end, size_t kept) {
  Text *window = &scanner->window;
  for (;;) {
    // Doubling keeps the repeated tries at one long instruction linear.
    size_t pending = window->count - kept, searched = window->count;
    if (pending > (size_t)MAX_INSTRUCTION_MEGABYTES << 20 && !scanner->wants_everything)
      fail("%s:%u:1: an instruction or line is longer than the limit of %d MB", scanner->name,
           scanner->committed.line, MAX_INSTRUCTION_MEGABYTES);
    read_more(scanner, pending > READ_SIZE ? pending : READ_SIZE);
    if (scanner->exhausted) {
      size_t last_line = scanner->whole_lines ? after_last_newline(window, old_end) : window->count;
      Span rest = {window->items + last_line, window->count - last_line};
      return value_at_end(&rest) || *rest.data == '}' ? window->count : last_line;
    }
    size_t end = after_last_newline(window, searched);
    if (end > searched && !scanner->wants_everything)
      return end;
    // No line of HLO holds a NUL, so there is no need to read a binary file to its end.
    if (memchr(window->items + searched, '\0', window->count - searched))
      return window->count;
  }
}

static void slide(Scanner *scanner) {
  Text *window = &scanner->window;
  Place *place = &scanner->committed;
  size_t old_end = (size_t)(scanner->end - window->items),
         dropped = (size_t)(place->line_start - window->items);
  size_t column = (size_t)(place->at - place->line_start);
  window->items[old_end] = scanner->hidden;
  window->count -= dropped;
  memmove(window->items, place->line_start, window->count);

  size_t end = read_lines(scanner, old_end - dropped, column);
  memset(window->items + window->count, 0, SIMD_PADDING);
  scanner->end = window->items + end;
  scanner->hidden = window->items[end];
  window->items[end] = '\0';
  *place = (Place){window->items + column, window->items, place->line};
  scanner->here = *place;
}

void scanner_open(Scanner *scanner, Source source, bool whole_lines) {
  Text window = scanner->window;
  window.count = 0;
  VECTOR_RESERVE(window, (size_t)2 * READ_SIZE + SIMD_PADDING);
  *scanner = (Scanner){
      .committed = {window.items, window.items, 1},
      .end = window.items,
      .whole_lines = whole_lines,
      .window = window,
      .input = input_new(source),
      .name = source_name(source),
  };
  slide(scanner);
  if (span_starts_with(span_between(scanner->here.at, scanner->end), "\xEF\xBB\xBF"))
    scanner->here.line_start = scanner->here.at += 3;
  scanner_commit(scanner);
  scanner->foreign_format = diagnose_format(span_between(scanner->here.at, scanner->end));
}

void scanner_close(Scanner *scanner) {
  input_free(scanner->input);
  scanner->input = nullptr;
}

void scanner_meet_nul(Scanner *scanner, const char *at) {
  if (at < scanner->end)
    scanner_fail(scanner, (Place){at, scanner->here.line_start, scanner->here.line},
                 "a NUL byte cannot be in HLO text");
  if (scanner->exhausted)
    return;
  slide(scanner);
  _longjmp(scanner->restart, 1);
}

void scanner_need_everything(Scanner *scanner) {
  if (scanner->wants_everything)
    return;
  scanner->wants_everything = true;
  scanner_meet_nul(scanner, scanner->end);
}
