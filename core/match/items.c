#include "match/items.h"

#include "graph/characters.h"

// A shorter list is easier to read whole.
constexpr int LEAST_ITEMS = 5;
constexpr int LEAST_ELEMENTS = 2;

// Takes the next item off the text. Its data is null at the end.
typedef Span Splitter(Span *rest);

static Span take(Span *rest, const char *start, const char *end) {
  *rest = span_between(end, span_end(*rest));
  return start == end ? (Span){} : span_between(start, end);
}

static bool separates(char c) {
  return c == ',' || is_space(c) || c == '{' || c == '}' || c == '(' || c == ')' || c == '/';
}

static const char *past_comment(const char *at, const char *end) {
  const char *slash = memchr(at + 1, '/', (size_t)(end - at - 1));
  return slash ? slash + 1 : end;
}

static const char *past_braces(const char *at, const char *end) {
  for (size_t depth = 0; at < end && (depth || *at == '{'); at++)
    depth = depth + (*at == '{') - (*at == '}');
  return at;
}

static Span next_element(Span *rest) {
  const char *start = rest->data, *end = span_end(*rest);
  while (start < end && separates(*start))
    start = *start == '/' ? past_comment(start, end) : start + 1;
  const char *at = start;
  while (at < end && !separates(*at))
    at++;
  return take(rest, start, at);
}

static Span next_array_shape(Span *rest) {
  const char *end = span_end(*rest), *start = memchr(rest->data, '[', rest->size);
  const char *bracket = start ? memchr(start, ']', (size_t)(end - start)) : nullptr;
  if (!bracket)
    return take(rest, end, end);
  while (start > rest->data && is_word_part(start[-1]))
    start--;
  return take(rest, start, past_braces(bracket + 1, end));
}

static Span next_braced(Span *rest) {
  const char *end = span_end(*rest), *start = memchr(rest->data, '{', rest->size);
  return start ? take(rest, start, past_braces(start, end)) : take(rest, end, end);
}

static void compare_in_step(Splitter *next, Span a, Span b, ItemDifferences *found) {
  for (Span x = next(&a), y = next(&b); x.data || y.data; x = next(&a), y = next(&b)) {
    if (x.data && y.data && !span_equal(x, y) && found->differing++ < MOST_ITEMS)
      found->listed[found->listed_count++] = (ItemDifference){found->total[SIDE_A], {x, y}};
    found->total[SIDE_A] += x.data != nullptr;
    found->total[SIDE_B] += y.data != nullptr;
  }
}

static Span after_items(Splitter *next, Span list, size_t count) {
  for (size_t i = 0; i < count; i++)
    next(&list);
  return list;
}

static Span first_items(Splitter *next, Span list, size_t count) {
  return count ? span_between(next(&(Span){list.data, list.size}).data, after_items(next, list, count).data)
               : (Span){};
}

static void compare_from_both_ends(Splitter *next, const Span lists[SIDES], ItemDifferences *found) {
  const size_t *total = found->total;
  size_t shorter = total[SIDE_A] < total[SIDE_B] ? total[SIDE_A] : total[SIDE_B];
  size_t head = found->listed_count ? found->listed[0].place : shorter, tail = 0;
  Span a = after_items(next, lists[SIDE_A], total[SIDE_A] - shorter + head);
  Span b = after_items(next, lists[SIDE_B], total[SIDE_B] - shorter + head);
  for (size_t i = head; i < shorter; i++)
    tail = span_equal(next(&a), next(&b)) ? tail + 1 : 0;
  found->listed_count = found->differing = 1;
  found->listed[0].place = head;
  for (int side = 0; side < SIDES; side++)
    found->listed[0].text[side] =
        first_items(next, after_items(next, lists[side], head), total[side] - head - tail);
}

// Moves `lists` to where their items start. Null for a field that is no list.
static Splitter *splitter_for(Span key, Span lists[SIDES]) {
  if (span_is(key, "literal") || span_starts_with(key, "allow_spmd_sharding_"))
    return next_element;
  if (span_is(key, "shape") || span_is(key, "entry_computation_layout"))
    return next_array_shape;
  for (int side = 0; side < SIDES; side++) {
    if (!span_is(key, "sharding") || !span_starts_with(lists[side], "{{"))
      return nullptr;
    lists[side] = span_between(lists[side].data + 1, span_end(lists[side]));
  }
  return next_braced;
}

static size_t least_items(Span key, const ItemDifferences *found) {
  // However short it is, the report names the parameter or output of each item.
  if (items_in_step(found) && span_is(key, "entry_computation_layout"))
    return 1;
  return items_in_step(found) && span_is(key, "literal") ? LEAST_ELEMENTS : LEAST_ITEMS;
}

bool item_differences(const FieldPath *path, const Field *a, const Field *b, ItemDifferences *found) {
  if (path->parent || !a || !b || !a->text.size || !b->text.size)
    return false;
  Span lists[SIDES] = {a->text, b->text};
  Splitter *next = splitter_for(path->key, lists);
  if (!next)
    return false;
  *found = (ItemDifferences){};
  compare_in_step(next, lists[SIDE_A], lists[SIDE_B], found);
  size_t least = least_items(path->key, found);
  if (found->total[SIDE_A] < least && found->total[SIDE_B] < least)
    return false;
  if (!items_in_step(found))
    compare_from_both_ends(next, lists, found);
  return found->differing > 0;
}
