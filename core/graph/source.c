#include "graph/source.h"

#include "graph/field.h"
#include "graph/value.h"

// Python's default recursion limit. It also ends a walk over frames that form a cycle.
constexpr int DEEPEST_STACK = 1000;

struct StackFrame {
  Span file;
  int64_t line;
  int64_t parent; // a row, counted from 1; 0 for none
  bool is_users;
};

// The two numbers that we need of a row.
typedef struct {
  int64_t first, second;
} Row;

typedef VECTOR(Row) Rows;
typedef VECTOR(Span) Names;

static Span table_text(const Module *module, const char *heading) {
  const Attribute *table = attribute_named(module->attributes, span_of(heading));
  return table ? table->value : SPAN("");
}

// row: NUMBER "name"
static Names read_names(Span rest, Arena *arena) {
  Names names = {};
  int64_t ignored = 0;
  for (Span quoted; value_take_integer(&rest, &ignored) && value_take_string(&rest, &quoted);)
    VECTOR_PUSH(names, arena_copy_span(arena, value_unquote(arena, quoted)));
  return names;
}

// row: NUMBER { key=NUMBER... }
static Rows read_rows(Span rest, const char *first_key, const char *second_key) {
  Rows rows = {};
  int64_t number = 0;
  while (value_take_integer(&rest, &number) && value_take(&rest, "{")) {
    Row row = {};
    for (Span key;
         value_take_word(&rest, &key) && value_take(&rest, "=") && value_take_integer(&rest, &number);) {
      row.first = span_is(key, first_key) ? number : row.first;
      row.second = span_is(key, second_key) ? number : row.second;
    }
    if (!value_take(&rest, "}"))
      break;
    VECTOR_PUSH(rows, row);
  }
  return rows;
}

static bool is_row(int64_t id, size_t count) {
  return id >= 1 && (uint64_t)id <= count;
}

static bool is_users_file(const char *path) {
  return !strstr(path, "site-packages/") && !strstr(path, "dist-packages/") &&
         !strstr(path, "/lib/python3.") && !strstr(path, "<frozen ");
}

SourceTables source_tables_read(const Module *module, Arena *arena) {
  Names files = read_names(table_text(module, "FileNames"), arena);
  Rows locations = read_rows(table_text(module, "FileLocations"), "file_name_id", "line");
  Rows rows = read_rows(table_text(module, "StackFrames"), "file_location_id", "parent_frame_id");
  StackFrame *frames = ARENA_NEW(arena, StackFrame, rows.count);
  for (size_t i = 0; i < rows.count; i++) {
    Row row = rows.items[i];
    // XLA prints the parent's row plus one.
    frames[i].parent = row.second > 0 ? row.second - 1 : 0;
    Row location = is_row(row.first, locations.count) ? locations.items[row.first - 1] : (Row){};
    if (is_row(location.first, files.count)) {
      frames[i].file = files.items[location.first - 1];
      frames[i].line = location.second;
      frames[i].is_users = is_users_file(frames[i].file.data);
    }
  }
  SourceTables tables = {frames, rows.count};
  VECTOR_FREE(files);
  VECTOR_FREE(locations);
  VECTOR_FREE(rows);
  return tables;
}

static const StackFrame *frame_at(const SourceTables *tables, int64_t id) {
  return is_row(id, tables->frame_count) ? &tables->frames[id - 1] : nullptr;
}

static const StackFrame *users_frame(const SourceTables *tables, int64_t innermost) {
  const StackFrame *frame = frame_at(tables, innermost);
  for (int depth = 0; depth < DEEPEST_STACK && frame; depth++, frame = frame_at(tables, frame->parent))
    if (frame->is_users)
      return frame;
  return nullptr;
}

static SourcePlace place_at(Span op_name, const StackFrame *frame) {
  return (SourcePlace){op_name, frame->file, frame->line, frame->is_users, frame->parent};
}

static Span text_at(const Field *metadata, const char *key) {
  const Field *field = field_child(metadata, span_of(key));
  return field ? field->text : SPAN("");
}

static int64_t integer_at(const Field *metadata, const char *key) {
  int64_t integer = 0;
  return value_integer(text_at(metadata, key), &integer) ? integer : 0;
}

SourcePlace source_place(const SourceTables *tables, Arena *arena, const Computation *computation,
                         const Instruction *instruction) {
  const Attribute *attribute = instruction_attribute(computation, instruction, "metadata");
  if (!attribute)
    return (SourcePlace){.op_name = SPAN(""), .file = SPAN("")};
  Field metadata = field_parse(arena, attribute->key, attribute->value);
  Span op_name = text_at(&metadata, "op_name");
  int64_t innermost = integer_at(&metadata, "stack_frame_id");
  const StackFrame *frame = users_frame(tables, innermost);
  frame = frame ? frame : frame_at(tables, innermost);
  if (frame && frame->file.size)
    return place_at(op_name, frame);
  Span file = arena_copy_span(arena, text_at(&metadata, "source_file"));
  return (SourcePlace){op_name, file, integer_at(&metadata, "source_line"),
                       file.size && is_users_file(file.data), 0};
}

bool source_step_out(const SourceTables *tables, SourcePlace *place) {
  const StackFrame *frame = users_frame(tables, place->parent);
  frame = frame || place->is_users ? frame : frame_at(tables, place->parent);
  if (frame && frame->file.size)
    *place = place_at(place->op_name, frame);
  return frame && frame->file.size;
}
