#include "canon/dump.h"

#include "base/failure.h"
#include "parse/diagnose.h"

typedef struct {
  Dump *dump;
  Reader *reader;
  Source source;
  DumpOptions options;
} Job;

static void add_computation(void *context, const Computation *computation) {
  canon_add(&((Job *)context)->dump->canon, computation);
}

static void forget_attributes(void *context) {
  canon_scratch_forget(((Job *)context)->reader->scratch);
}

static bool is_always_dropped(void *context, Span key) {
  return rule_set_always_drops(((Job *)context)->options.rules, SCOPE_INSTRUCTION, key);
}

// XLA takes the last computation for an entry that is not marked.
static bool ends_with_entry(Module *module, Span layout) {
  const Computation *last = module_computation(module, module->entry);
  const char *arrow = memmem(layout.data, layout.size, "->", 2);
  Span rest = span_between(arrow ? arrow + 2 : layout.data, span_end(layout));
  const Shape *result = parse_shape_text(&module->arena, &rest);
  return result && shape_compatible(result, last->instructions[last->root].shape);
}

// A file that is cut between two computations still parses. XLA writes the entry last.
static void require_entry(Module *module, bool unmarked_entry) {
  const Attribute *layout = attribute_named(module->attributes, SPAN("entry_computation_layout"));
  if (module->has_entry || !layout || (unmarked_entry && ends_with_entry(module, layout->value)))
    return;
  const char *cause = diagnose_cut(module->last_line);
  fail("%s:%u:1: %s", module->path, module->last_line,
       cause ? cause : "the file is cut off: its header describes an ENTRY, and it has none");
}

static void read_dump(void *context) {
  Job *job = context;
  Module *module = &job->dump->module;
  Canon *canon = &job->dump->canon;
  ParseOptions options = {.partial = job->options.partial};
  if (!job->options.keep_graph)
    options = (ParseOptions){.stream = add_computation,
                             .forget = forget_attributes,
                             .skips = is_always_dropped,
                             .context = job,
                             .vocabulary = job->options.rules,
                             .is_last = job->options.is_last,
                             .partial = job->options.partial};
  if (job->options.rules)
    canon_start(canon, module, job->options.rules, job->reader->scratch, job->options.keep_graph);
  parse_module(job->reader->parser, job->source, &options, module);
  if (!job->options.partial)
    require_entry(module, job->options.unmarked_entry && job->options.keep_graph);
  if (!job->options.rules)
    return;
  for (size_t i = 0; i < module->computations.count; i++)
    canon_add(canon, &module->computations.items[i]);
  canon_finish(canon);
}

bool dump_read(Dump *dump, Reader *reader, Source source, DumpOptions options, Text *message) {
  if (!reader->parser)
    *reader = (Reader){parser_new(), canon_scratch_new()};
  return attempt(read_dump, &(Job){dump, reader, source, options}, message);
}

void dump_free(Dump *dump) {
  canon_free(&dump->canon);
  module_free(&dump->module);
  *dump = (Dump){};
}

void reader_free(Reader *reader) {
  parser_free(reader->parser);
  canon_scratch_free(reader->scratch);
  *reader = (Reader){};
}
