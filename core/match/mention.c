#include "match/mention.h"

#include "graph/site.h"
#include "graph/value.h"

constexpr int LONGEST_CHAIN = 8;
constexpr int LONGEST_LITERAL = 40;

static bool is_another_form(Opcode opcode) {
  return opcode == OP_BROADCAST || opcode == OP_CONVERT || opcode == OP_RESHAPE || opcode == OP_BITCAST ||
         opcode == OP_COPY;
}

// The literal of the constant that the instruction is, or is another form of. Empty when there is none.
static Span literal_behind(Site site) {
  for (int step = 0; step < LONGEST_CHAIN && site.instruction && is_another_form(site_opcode(site)); step++)
    site = site_operand(site, 0);
  return site.instruction && site_opcode(site) == OP_CONSTANT ? site_attribute(site, "literal") : SPAN("");
}

void mention_write(Text *out, const Half *half, uint32_t index) {
  Site site = site_at(half->computation, index);
  Span place = half_tuple(half, index) ? site_attribute(site, "index") : SPAN("");
  if (place.size) {
    text_format(out, "%%%s (element %.*s of %%%s)", site_name(site), SPAN_FORMAT(place),
                site_name(site_known_operand(site, 0)));
    return;
  }
  text_format(out, "%s %%%s", half_opcode_name(half, index).data, site_name(site));
  Span literal = literal_behind(site);
  if (!literal.size)
    return;
  text_add(out, site_opcode(site) == OP_CONSTANT ? " (" : " (from constant ");
  value_compact(out, span_clip(literal, LONGEST_LITERAL));
  text_add(out, literal.size > LONGEST_LITERAL ? "...)" : ")");
}

// With the file's name alone, which is all that is shown.
static SourcePlace short_place(Arena *arena, const Half *half, uint32_t index) {
  SourcePlace place = source_place(&half->version->tables, arena, half->computation, half_at(half, index));
  const char *slash = place.file.size ? memrchr(place.file.data, '/', place.file.size) : nullptr;
  place.file = slash ? span_between(slash + 1, span_end(place.file)) : place.file;
  return place;
}

void mention_tell_apart(Text *out, Arena *arena, const Pairing *pairing, Couple couple, int side) {
  const Half *half = &pairing->side[side], *other = &pairing->side[!side];
  uint32_t index = couple.at[side], rival = couple.at[!side];
  const Shape *shape = half_at(half, index)->shape, *rival_shape = half_at(other, rival)->shape;
  SourcePlace place = short_place(arena, half, index), rival_place = short_place(arena, other, rival);
  if (shape->kind == SHAPE_ARRAY && rival_shape->kind == SHAPE_ARRAY &&
      !digest_equal(shape->digest, rival_shape->digest))
    text_format(out, ", %.*s", SPAN_FORMAT(shape->text));
  else if (place.file.size && rival_place.file.size &&
           (place.line != rival_place.line || !span_equal(place.file, rival_place.file)))
    text_format(out, " at %.*s:%lld", SPAN_FORMAT(place.file), (long long)place.line);
  // The last two word each side in its own way, so they always differ.
  else if (half_is_free(half, index))
    text_add(out, side == SIDE_A ? ", removed" : ", added");
  else
    text_format(out, ", %s %%%s", side == SIDE_A ? "now" : "formerly",
                half_name(other, half->partner[index]));
}
