// The classes of characters in HLO text. Unlike ctype.h, they know no locale.
#pragma once

static inline bool is_digit(char c) {
  return (unsigned char)(c - '0') < 10;
}

static inline bool is_name_start(char c) {
  return (unsigned char)((c | 0x20) - 'a') < 26 || c == '_';
}

static inline bool is_word_part(char c) {
  return is_name_start(c) || is_digit(c);
}

static inline bool is_name_part(char c) {
  return is_word_part(c) || c == '.' || c == '-';
}

static inline bool is_space(char c) {
  return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static inline bool is_quote(char c) {
  return c == '"' || c == '\'';
}

// -1 for anything but a hexadecimal digit.
static inline int hex_value(char c) {
  return is_digit(c) ? c - '0' : (unsigned char)((c | 0x20) - 'a') < 6 ? (c | 0x20) - 'a' + 10 : -1;
}
