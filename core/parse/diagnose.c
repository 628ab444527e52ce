#include "parse/diagnose.h"

#include "graph/value.h"

constexpr int MAXTEXT_LINE_CAP = 2000;
constexpr int SNIFFED_SIZE = 512;

static const char utf16[] =
    "this file is UTF-16; save it as UTF-8, for example with `iconv -f UTF-16 -t UTF-8`";
static const char mlir[] =
    "this is StableHLO or other MLIR, not HLO; use a file from --xla_dump_to, or in jax "
    "`lowered.as_text(\"hlo\")` or `compiled.as_text()`";
static const char binary[] =
    "this is a binary file, perhaps an HLO proto; dump text with --xla_dump_hlo_as_text";
static const char text_proto[] =
    "this is a proto in text form, not HLO text; dump with --xla_dump_hlo_as_text";
#define SIDE_FILE(what) "this is " what ", not HLO; use the file beside it that ends in `optimizations.txt`"

static const struct {
  const char *start, *meaning;
} signatures[] = {
    {"\xFF\xFE", utf16},
    {"\xFE\xFF", utf16},
    {"version https://git-lfs", "this is a Git LFS pointer; fetch the file itself with `git lfs pull`"},
    {"ML\xEFR", mlir},
    {"module @", mlir},
    {"module attributes", mlir},
    {"module {", mlir},
    {"\"builtin.module\"", mlir},
    {"func.func", mlir},
    {"#loc", mlir},
    {"name: \"", text_proto},
    {"hlo_module {", text_proto},
    {"BufferAssignment:", SIDE_FILE("XLA's buffer assignment")},
    {"allocation ", SIDE_FILE("XLA's buffer assignment")},
    {"Used values:", SIDE_FILE("XLA's buffer assignment")},
    {"HloLiveRange", SIDE_FILE("XLA's report of live ranges")},
    {"Total bytes", SIDE_FILE("XLA's memory report")},
    {"Memory Space", SIDE_FILE("XLA's memory report")},
    {"xla_", SIDE_FILE("a dump's list of debug options")},
    {"; ModuleID", SIDE_FILE("LLVM IR")},
};

const char *diagnose_format(Span start_of_file) {
  Span rest = start_of_file;
  value_skip_space(&rest);
  if (span_starts_with(rest, "HloModule"))
    return nullptr;
  for (size_t i = 0; i < sizeof signatures / sizeof *signatures; i++)
    if (span_starts_with(rest, signatures[i].start))
      return signatures[i].meaning;
  Span start = span_clip(start_of_file, SNIFFED_SIZE);
  if (start.size > 3 && ((!start.data[0] && !start.data[2]) != (!start.data[1] && !start.data[3])))
    return utf16;
  for (size_t i = 0; i < start.size; i++)
    if ((unsigned char)start.data[i] < '\t')
      return binary;
  return nullptr;
}

const char *diagnose_line(Span from_start_of_line) {
  static const char *const markers[] = {"<<<<<<<", "=======", ">>>>>>>", "|||||||"};
  for (size_t i = 0; i < sizeof markers / sizeof *markers; i++)
    if (span_starts_with(from_start_of_line, markers[i]))
      return "this is a merge-conflict marker; take either side of the conflict, then run `hlorules update`";
  return nullptr;
}

const char *diagnose_cut(uint32_t last_line) {
  if (last_line != MAXTEXT_LINE_CAP && last_line != MAXTEXT_LINE_CAP + 1)
    return nullptr;
  return "the file is cut off at 2,000 lines, as MaxText's filtered references are; "
         "`hlorules diff --partial` compares the part that it holds";
}
