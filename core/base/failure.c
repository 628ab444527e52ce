#include "base/failure.h"

#include <setjmp.h>
#include <stdio.h>

typedef struct {
  jmp_buf way_out;
  Text *message;
} Attempt;

static thread_local Attempt *innermost;

bool attempt(void (*action)(void *), void *context, Text *message) {
  Attempt *outer = innermost;
  Attempt current = {.message = message};
  if (setjmp(current.way_out)) {
    innermost = outer;
    return false;
  }
  innermost = &current;
  action(context);
  innermost = outer;
  return true;
}

void fail(const char *format, ...) {
  Text last_words = {};
  va_list arguments;
  va_start(arguments, format);
  text_format_list(innermost ? innermost->message : &last_words, format, arguments);
  va_end(arguments);
  if (innermost)
    longjmp(innermost->way_out, 1);
  fprintf(stderr, "%s\n", text_span(&last_words).data);
  _Exit(2);
}
