// `fuzz_NAME FOLDER` without libFuzzer: gives the target each file of the folder.
#include <glob.h>

#include "fuzz/target.h"
#include "input/input.h"

int main(int argc, char **argv) {
  Text text = {};
  glob_t files;
  require(argc == 2, "there is one argument");
  text_format(&text, "%s/*", argv[1]);
  require(glob(text_span(&text).data, 0, nullptr, &files) == 0, "the folder has files");
  for (size_t i = 0; i < files.gl_pathc; i++) {
    fprintf(stderr, "%s\n", files.gl_pathv[i]);
    Input *input = input_new((Source){.path = files.gl_pathv[i]});
    text.count = 0;
    input_read_all(input, &text);
    input_free(input);
    LLVMFuzzerTestOneInput((const uint8_t *)text.items, text.count);
  }
  globfree(&files);
  VECTOR_FREE(text);
  return 0;
}
