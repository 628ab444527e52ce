// From an attribute's text to its tree: which syntax a key has, and HLO's own `{key=value ...}` groups.
#include "base/limits.h"
#include "graph/characters.h"
#include "graph/field_syntax.h"
#include "graph/value.h"

void members_grow(Members *members, Arena *arena) {
  Field *larger = ARENA_NEW(arena, Field, (size_t)members->count * 2);
  members->items = memcpy(larger, members->items, members->count * sizeof *larger);
}

bool members_finish(Members *members, Arena *arena, Field *parent) {
  parent->child_count = members->count;
  parent->children = members->items == members->usual
                         ? arena_copy(arena, members->items, members->count * sizeof(Field))
                         : members->items;
  if (parent->kind != FIELD_GROUP)
    return true;
  field_sort_children(parent);
  for (uint32_t i = 1; i < parent->child_count; i++)
    if (span_equal(parent->children[i - 1].key, parent->children[i].key))
      return false;
  return true;
}

static bool is_one_string(Span value) {
  return value.size && is_quote(*value.data) &&
         value_string_end(value.data, span_end(value)) == span_end(value);
}

static bool read_whole(Arena *arena, Span value, Field *field, bool (*read)(Arena *, Span *, Field *, int)) {
  Field result = {.key = field->key};
  if (!read(arena, &value, &result, 0))
    return false;
  payload_skip_space(&value);
  if (value.size == 0)
    *field = result;
  return value.size == 0;
}

// XLA quotes a payload or not by whether its braces balance, and older releases always did.
static void read_payload(Arena *arena, Field *field) {
  field->kind = FIELD_STRING;
  if (is_one_string(field->text))
    field->text = value_unquote(arena, field->text);
  Span rest = field->text;
  if (payload_take(&rest, '{') && !read_whole(arena, field->text, field, field_read_json))
    read_whole(arena, field->text, field, field_read_mlir);
}

// One value of a group: up to white space, a comma or a closing brace that is outside braces and strings. A
// payload has no comments, and an apostrophe in it is only that.
static bool take_item_value(Span *rest, Span *value, bool is_payload) {
  value_skip_space(rest);
  const char *at = rest->data, *end = span_end(*rest);
  for (size_t depth = 0; at && at < end && (depth || !(is_space(*at) || *at == ',' || *at == '}'));) {
    const char *next = *at == '/' && !is_payload ? value_comment_end(at, end) : at;
    if (next == at && (!is_payload || at == rest->data) && span_starts_with(span_between(at, end), "/*"))
      return false; // looking for the end of each such comment would be quadratic
    if (next > at && !depth)
      break;
    depth += (size_t)((*at == '{') - (*at == '}'));
    bool starts_string = *at == '"' || (*at == '\'' && !(depth && is_payload));
    at = next > at ? next : starts_string ? value_string_end(at, end) : at + 1;
  }
  if (!at || at == rest->data)
    return false;
  *value = span_between(rest->data, at);
  *rest = span_between(at, end);
  return true;
}

static bool take_item_key(Span *rest, Span *key) {
  value_skip_space(rest);
  const char *at = rest->data, *end = span_end(*rest);
  while (at < end && is_name_part(*at))
    at++;
  *key = span_between(rest->data, at);
  *rest = span_between(at, end);
  return key->size && value_take(rest, "=");
}

static Field parse_at_depth(Arena *arena, Span key, Span value, FieldSyntax syntax, int depth);

static bool read_group(Arena *arena, Field *group, int depth) {
  Span rest = group->text;
  if (depth > MAX_NESTING || !value_take(&rest, "{"))
    return false;
  Members members;
  members_start(&members);
  while (!value_take(&rest, "}")) {
    Span key, value;
    FieldSyntax syntax = group->syntax == SYNTAX_FRONTEND ? SYNTAX_PAYLOAD : SYNTAX_HLO;
    if (!take_item_key(&rest, &key) || !take_item_value(&rest, &value, syntax == SYNTAX_PAYLOAD))
      return false;
    *members_add(&members, arena) = parse_at_depth(arena, key, value, syntax, depth + 1);
    value_take(&rest, ",");
  }
  // `{}` is more often an empty list of numbers.
  bool is_group = members.count || group->syntax == SYNTAX_FRONTEND || span_is(group->key, "metadata");
  group->kind = FIELD_GROUP;
  return is_group && value_at_end(&rest) && members_finish(&members, arena, group);
}

static Field parse_at_depth(Arena *arena, Span key, Span value, FieldSyntax syntax, int depth) {
  Field field = {.key = key, .text = value, .kind = FIELD_BARE, .syntax = syntax};
  if (syntax == SYNTAX_VERBATIM)
    return field;
  Span rest = value, quoted;
  if (syntax == SYNTAX_PAYLOAD) {
    read_payload(arena, &field);
  } else if (syntax == SYNTAX_JSON || syntax == SYNTAX_MLIR) {
    read_whole(arena, value, &field, syntax == SYNTAX_JSON ? field_read_json : field_read_mlir);
  } else if (value_take_string(&rest, &quoted) && value_at_end(&rest)) {
    field.kind = FIELD_STRING;
    field.text = value_unquote(arena, quoted);
  } else if (syntax != SYNTAX_OPAQUE) {
    Field group = field;
    if (read_group(arena, &group, depth))
      return group;
  }
  return field;
}

Field field_parse_as(Arena *arena, Span key, Span value, FieldSyntax syntax) {
  return parse_at_depth(arena, key, value, syntax, 0);
}

Field field_parse(Arena *arena, Span key, Span value) {
  FieldSyntax syntax = SYNTAX_HLO;
  if (span_is(key, "backend_config"))
    syntax = SYNTAX_PAYLOAD;
  else if (span_is(key, "frontend_attributes"))
    syntax = SYNTAX_FRONTEND;
  else if (span_is(key, "sharding") || span_is(key, "replica_groups") || span_is(key, "literal"))
    syntax = SYNTAX_OPAQUE;
  return field_parse_as(arena, key, value, syntax);
}
