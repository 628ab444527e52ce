#include "input/input.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "base/failure.h"
#include "base/limits.h"

constexpr int MAGIC_SIZE = 4;
constexpr int PACKED_CHUNK = 64 << 10;
constexpr int GZIP_WINDOW_BITS = 15 + 16;

typedef enum { UNOPENED, PLAIN, GZIP, ZSTD } Format;

struct Input {
  Source source;
  Format format;
  int descriptor;
  Span pending; // read from the source and not yet used
  char *chunk;
  uint64_t given;
  bool inside_frame;
  z_stream gzip;
  ZSTD_DCtx *zstd;
};

const char *source_name(Source source) {
  return !source.text.data && strcmp(source.path, "-") == 0 ? "<stdin>" : source.path;
}

Input *input_new(Source source) {
  Input *input = memory_zeroed(1, sizeof *input);
  input->source = source;
  input->descriptor = -1;
  return input;
}

void input_free(Input *input) {
  if (!input)
    return;
  if (input->descriptor >= 0)
    close(input->descriptor);
  if (input->format == GZIP)
    inflateEnd(&input->gzip);
  if (input->format == ZSTD)
    ZSTD_freeDCtx(input->zstd);
  free(input->chunk);
  free(input);
}

static size_t read_file(Input *input, char *buffer, size_t capacity) {
  if (input->source.text.data)
    return 0;
  ssize_t size = 0;
  do
    size = read(input->descriptor, buffer, capacity < INT_MAX ? capacity : INT_MAX);
  while (size < 0 && errno == EINTR);
  if (size < 0)
    fail("%s: %s", source_name(input->source), strerror(errno));
  return (size_t)size;
}

static void open_file(Input *input) {
  const char *path = input->source.path;
  input->descriptor =
      strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
  if (input->descriptor < 0)
    fail("%s: %s", source_name(input->source), strerror(errno));
  input->chunk = memory_allocate(PACKED_CHUNK, 1);
  size_t size = 0;
  for (size_t more = 1; more && size < MAGIC_SIZE; size += more)
    more = read_file(input, input->chunk + size, MAGIC_SIZE - size);
  input->pending = (Span){input->chunk, size};
}

static bool starts_zstd(Span bytes) {
  // pzstd begins with a skippable frame, whose first byte is 0x50 to 0x5F.
  return span_starts_with(bytes, "\x28\xB5\x2F\xFD") ||
         (bytes.size >= MAGIC_SIZE && (bytes.data[0] & 0xF0) == 0x50 &&
          memcmp(bytes.data + 1, "\x2A\x4D\x18", 3) == 0);
}

static void open_source(Input *input) {
  if (input->source.text.data)
    input->pending = input->source.text;
  else
    open_file(input);
  input->format = span_starts_with(input->pending, "\x1F\x8B") ? GZIP
                  : starts_zstd(input->pending)                ? ZSTD
                                                               : PLAIN;
  if (input->format == GZIP && inflateInit2(&input->gzip, GZIP_WINDOW_BITS) != Z_OK)
    memory_exhausted();
  input->zstd = input->format == ZSTD ? ZSTD_createDCtx() : nullptr;
  if (input->format == ZSTD && !input->zstd)
    memory_exhausted();
}

static void use_pending(Input *input, size_t size) {
  input->pending = (Span){input->pending.data + size, input->pending.size - size};
}

static size_t read_plain(Input *input, char *buffer, size_t capacity) {
  size_t size = span_clip(input->pending, capacity).size;
  if (size == 0)
    return read_file(input, buffer, capacity);
  memcpy(buffer, input->pending.data, size);
  use_pending(input, size);
  return size;
}

static size_t unpack_gzip(Input *input, char *buffer, size_t capacity) {
  z_stream *gzip = &input->gzip;
  gzip->next_in = (const Bytef *)input->pending.data;
  gzip->avail_in = (uInt)span_clip(input->pending, INT_MAX).size;
  gzip->next_out = (Bytef *)buffer;
  gzip->avail_out = (uInt)(capacity < INT_MAX ? capacity : INT_MAX);
  int status = inflate(gzip, Z_NO_FLUSH);
  if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
    fail("%s:1:1: damaged gzip data: %s", source_name(input->source), gzip->msg ? gzip->msg : "unreadable");
  use_pending(input, (size_t)((const char *)gzip->next_in - input->pending.data));
  size_t size = (size_t)((char *)gzip->next_out - buffer);
  input->inside_frame = status != Z_STREAM_END;
  if (status == Z_STREAM_END)
    inflateReset(gzip); // another member may follow
  return size;
}

static size_t unpack_zstd(Input *input, char *buffer, size_t capacity) {
  ZSTD_inBuffer from = {input->pending.data, input->pending.size, 0};
  ZSTD_outBuffer to = {.size = capacity};
  to.dst = buffer;
  size_t status = ZSTD_decompressStream(input->zstd, &to, &from);
  if (ZSTD_isError(status))
    fail("%s:1:1: damaged zstd data: %s", source_name(input->source), ZSTD_getErrorName(status));
  use_pending(input, from.pos);
  input->inside_frame = status != 0;
  return to.pos;
}

static size_t read_packed(Input *input, char *buffer, size_t capacity) {
  for (;;) {
    if (input->pending.size == 0 && input->chunk)
      input->pending = (Span){input->chunk, read_file(input, input->chunk, PACKED_CHUNK)};
    bool drained = input->pending.size == 0;
    if (drained && !input->inside_frame)
      return 0;
    size_t size = (input->format == GZIP ? unpack_gzip : unpack_zstd)(input, buffer, capacity);
    if (size)
      return size;
    if (drained && input->inside_frame)
      fail("%s:1:1: the compressed file is cut off", source_name(input->source));
  }
}

size_t input_read(Input *input, char *buffer, size_t capacity) {
  if (input->format == UNOPENED)
    open_source(input);
  size_t size = (input->format == PLAIN ? read_plain : read_packed)(input, buffer, capacity);
  input->given += size;
  if (input->given > (uint64_t)MAX_DUMP_GIGABYTES << 30)
    fail("%s:1:1: the dump is larger than the limit of %d GB", source_name(input->source),
         MAX_DUMP_GIGABYTES);
  return size;
}

void input_read_all(Input *input, Text *text) {
  for (size_t size = 1; size; text->count += size) {
    VECTOR_RESERVE(*text, PACKED_CHUNK);
    size = input_read(input, text->items + text->count, text->capacity - text->count);
  }
}
