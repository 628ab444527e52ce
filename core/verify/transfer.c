// Tokens, feeds, send and receive, and asynchronous copies.
#include "verify/async.h"
#include "verify/operations.h"
#include "verify/structure.h"

const Shape *infer_token(Check *check) {
  return scalar_of(check, TYPE_TOKEN);
}

static void require_token(Check *check, uint32_t position) {
  REQUIRE_MATCH(check, infer_token(check), operand_shape(check, position), COMPATIBLE, "operand %u",
                position);
}

const Shape *infer_add_dependency(Check *check) {
  require_token(check, 1);
  return operand_shape(check, 0);
}

static const Shape *tuple_element(Check *check, const char *what, const Shape *tuple, uint32_t index) {
  REQUIRE(is_tuple(tuple) && index < tuple->element_count, "%s: expected a tuple of at least %u, found %s",
          what, index + 1, shown(check, tuple));
  return tuple->elements[index];
}

const Shape *infer_infeed(Check *check) {
  require_token(check, 0);
  return TUPLE(check, tuple_element(check, "result", check->declared, 0), infer_token(check));
}

const Shape *infer_outfeed(Check *check) {
  require_token(check, 1);
  const Shape *announced = value_of(check, "outfeed_shape");
  if (announced)
    REQUIRE_MATCH(check, operand_shape(check, 0), announced, as_stored(check, 0),
                  "outfeed_shape, like operand 0");
  return infer_token(check);
}

static const Shape *in_flight(Check *check, const Shape *data) {
  if (flag_of(check, "is_host_transfer") && attribute_of(check, "channel_id"))
    VECTOR_PUSH(check->host_transfers, focus_site(check));
  return TUPLE(check, data, scalar_of(check, TYPE_U32), infer_token(check));
}

const Shape *infer_send(Check *check) {
  return in_flight(check, operand_shape(check, 0));
}

const Shape *infer_receive(Check *check) {
  return in_flight(check, tuple_element(check, "result", check->declared, 0));
}

const Shape *infer_receive_done(Check *check) {
  return TUPLE(check, tuple_element(check, "operand 0", operand_shape(check, 0), 0), infer_token(check));
}

// The destination, the source and a context.
const Shape *infer_copy_start(Check *check) {
  return TUPLE(check, operand_shape(check, 0), operand_shape(check, 0), scalar_of(check, TYPE_U32));
}

const Shape *infer_second_half(Check *check) {
  return tuple_element(check, "operand 0", operand_shape(check, 0), 1);
}

const Shape *infer_copy_done(Check *check) {
  const Shape *source = infer_second_half(check), *destination = operand_shape(check, 0)->elements[0];
  REQUIRE_MATCH(check, source, destination, as_stored(check, IGNORE_MEMORY_SPACE | IGNORE_SPLITS),
                "the destination in operand 0, like its source");
  return destination;
}

static Digest channel_key(const Check *check) {
  return number_key(integer_or(check, "channel_id", 0));
}

static void check_host_transfer(Check *check) {
  Site own = focus_site(check);
  int64_t channel = integer_or(check, "channel_id", 0);
  Site first = check->host_transfers.items[digest_map_get(&check->tally, channel_key(check))];
  const char *what =
      phrase(check, "a host transfer on channel %" PRId64 ", like %s", channel, described(check, first));
  if (!(*marks_at(check, first) & *marks_at(check, own) & SOUND))
    return;
  REQUIRE(site_opcode(first) == check->opcode, "%s: expected a %s, found a %s", what,
          opcode_name_at(check, first), opcode_name_at(check, own));
  REQUIRE_MATCH(check, shape_at(check, first), shape_at(check, own), 0, "%s", what);
  REQUIRE(digest_equal(attributes_digest(check, first), attributes_digest(check, own)),
          "%s: expected the same attributes, found others", what);
}

void async_check_host_channels(Check *check) {
  digest_map_free(&check->tally);
  for (uint32_t i = 0; i < check->host_transfers.count; i++) {
    check_focus(check, check->host_transfers.items[i].computation,
                check->host_transfers.items[i].instruction);
    uint32_t *first = digest_map_slot(&check->tally, channel_key(check));
    *first = *first == NO_INDEX ? i : *first;
    check_run(check, check_host_transfer);
  }
}
