// Every start has one done, and every done its start.
#include "verify/async.h"
#include "verify/attributes.h"

static const Opcode pairs[][2] = {
    {OP_ASYNC_START, OP_ASYNC_DONE},
    {OP_ALL_GATHER_START, OP_ALL_GATHER_DONE},
    {OP_ALL_REDUCE_START, OP_ALL_REDUCE_DONE},
    {OP_COLLECTIVE_PERMUTE_START, OP_COLLECTIVE_PERMUTE_DONE},
    {OP_COPY_START, OP_COPY_DONE},
    {OP_SEND, OP_SEND_DONE},
    {OP_RECV, OP_RECV_DONE},
};

// The done of a start, or the start of a done.
static Opcode partner_of(Opcode opcode) {
  for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
    if (pairs[i][0] == opcode || pairs[i][1] == opcode)
      return pairs[i][pairs[i][0] == opcode];
  return OP_UNKNOWN;
}

// What operand 0 of the focus leads back to, which must be a start or, in a generic chain, an update.
static Site require_producer(Check *check, Opcode start) {
  Site operand = site_known_operand(focus_site(check), 0), producer = operand;
  // Only collectives and generic chains are followed through tuples and loops.
  if (start == OP_ASYNC_START || opcode_has(start, TRAIT_COLLECTIVE))
    producer = async_producer(check, operand);
  Opcode found = producer.instruction ? site_opcode(producer) : OP_TUPLE;
  if (found == OP_UNKNOWN)
    check_give_up();
  REQUIRE(found == start || (start == OP_ASYNC_START && found == OP_ASYNC_UPDATE),
          "operand 0: expected it to come from its %s, found %s", opcode_table[start].name.data,
          described(check, producer.instruction ? producer : operand));
  return producer;
}

static void mark_finished(Check *check, Site producer) {
  uint8_t *marks = marks_at(check, producer);
  REQUIRE(!(*marks & FINISHED), "dones of %s: expected one, found this second one",
          described(check, producer));
  *marks |= FINISHED;
}

static Digest site_key(Site site) {
  return digest_with((Digest){site.computation->index, 0},
                     instruction_index(site.computation, site.instruction));
}

static Site step_before(Check *check, Site update) {
  return update.instruction->operand_count ? async_producer(check, site_known_operand(update, 0)) : (Site){};
}

// Starts are remembered for each update, so that a long chain is walked once.
static Site chain_start(Check *check, Site step) {
  size_t first = check->chain_starts.count;
  while (step.instruction && site_opcode(step) == OP_ASYNC_UPDATE) {
    uint32_t *known = digest_map_slot(&check->chains, site_key(step));
    if (*known != NO_INDEX) {
      step = check->chain_starts.items[*known]; // nowhere, if this walk has come round to itself
      break;
    }
    *known = (uint32_t)check->chain_starts.count;
    VECTOR_PUSH(check->chain_starts, (Site){});
    step = step_before(check, step);
  }
  for (size_t i = first; i < check->chain_starts.count; i++)
    check->chain_starts.items[i] = step;
  return step;
}

static void check_generic_step(Check *check) {
  Site previous = require_producer(check, OP_ASYNC_START), start = chain_start(check, previous);
  REQUIRE(start.instruction,
          "operand 0: expected a chain that begins at an async-start, found updates alone");
  if (site_opcode(start) != OP_ASYNC_START)
    check_give_up(); // the update after it has been reported
  for (Site step = previous; check->opcode == OP_ASYNC_DONE && step.instruction;
       step = step_before(check, step)) {
    mark_finished(check, step);
    if (site_opcode(step) == OP_ASYNC_START)
      break;
  }
  if (*marks_at(check, focus_site(check)) & SOUND)
    async_check_step(check, previous, start);
}

static void require_same_attribute(Check *check, Site start, const char *key, const char *otherwise) {
  const Attribute *theirs = attribute_at(start, key), *own = attribute_of(check, key);
  const char *expected = theirs ? theirs->value.data : otherwise, *found = own ? own->value.data : otherwise;
  REQUIRE(strcmp(expected, found) == 0, "%s: expected %.40s, as on %%%s, found %.40s", key, expected,
          site_name(start), found);
}

// A transfer that a pipelined loop began is found in its state.
static void check_transfer_done(Check *check) {
  Site operand = site_known_operand(focus_site(check), 0);
  if (site_opcode(operand) == OP_GET_TUPLE_ELEMENT)
    return;
  Site start = require_producer(check, partner_of(check->opcode));
  require_same_attribute(check, start, "channel_id", "none");
  if (attribute_of(check, "channel_id"))
    require_same_attribute(check, start, "is_host_transfer", "false");
}

static void check_done(Check *check) {
  if (check->opcode == OP_ASYNC_DONE || check->opcode == OP_ASYNC_UPDATE)
    check_generic_step(check);
  else if (check->opcode == OP_SEND_DONE || check->opcode == OP_RECV_DONE)
    check_transfer_done(check);
  else
    require_producer(check, partner_of(check->opcode));
}

// Each of its distinct users, but for calls that only order it.
static bool next_user(Check *check, uint32_t *cursor, Site *user) {
  uint32_t index = instruction_index(check->computation, check->instruction),
           first = check->users.first[index];
  while (first + *cursor < check->users.first[index + 1]) {
    const uint32_t *at = &check->users.users[first + (*cursor)++];
    *user = (Site){check->computation, &check->computation->instructions[*at]};
    bool orders = site_opcode(*user) == OP_CUSTOM_CALL &&
                  span_is(string_at(check, *user, "custom_call_target"), "control_dep");
    if (!orders && (*cursor == 1 || at[-1] != *at))
      return true;
  }
  return false;
}

static bool may_use_chain(Check *check, Site user) {
  Opcode opcode = site_opcode(user);
  if (opcode != OP_ASYNC_UPDATE && opcode != OP_ASYNC_DONE)
    return opcode == OP_WHILE || opcode == OP_CALL || opcode == OP_CONDITIONAL || opcode == OP_UNKNOWN ||
           async_passes_through(check, user);
  for (uint32_t i = 1; i < user.instruction->operand_count; i++)
    if (site_known_operand(user, i).instruction == check->instruction)
      return false;
  return true;
}

static void check_single_user(Check *check) {
  Opcode done = partner_of(check->opcode);
  Site user, other;
  uint32_t cursor = 0;
  REQUIRE(next_user(check, &cursor, &user), "users: expected its %s, found none",
          opcode_table[done].name.data);
  REQUIRE(!next_user(check, &cursor, &other), "users: expected its %s alone, found %s and %s",
          opcode_table[done].name.data, described(check, user), described(check, other));
  Opcode found = site_opcode(user);
  REQUIRE(found == done || found == OP_WHILE || found == OP_UNKNOWN || async_passes_through(check, user),
          "users: expected its %s, found %s", opcode_table[done].name.data, described(check, user));
}

static void check_start(Check *check) {
  bool transfer = check->opcode == OP_SEND || check->opcode == OP_RECV;
  bool root = site_root(check->computation).instruction == check->instruction;
  if (transfer && root && facts_of(check, check->computation)->start_count)
    return;
  if (check->opcode != OP_ASYNC_START && check->opcode != OP_ASYNC_UPDATE) {
    check_single_user(check);
    return;
  }
  Site user;
  for (uint32_t cursor = 0; next_user(check, &cursor, &user);)
    REQUIRE(may_use_chain(check, user),
            "users: expected the next step as its operand 0, a tuple or control flow, found %s",
            described(check, user));
  REQUIRE(*marks_at(check, focus_site(check)) & (FINISHED | CARRIED),
          "expected a done that ends it, or a loop that carries it, found neither");
}

static void check_steps(Check *check, bool starts) {
  for (uint32_t index = 0; index < check->module->computations.count; index++) {
    const Computation *computation = module_computation(check->module, index);
    if (!facts_of(check, computation)->has_async)
      continue;
    if (starts)
      check->users = computation_users(computation, &check->lasting);
    for (uint32_t i = 0; i < computation->instruction_count; i++) {
      const Instruction *instruction = &computation->instructions[i];
      Opcode opcode = instruction_opcode(instruction);
      bool chosen =
          opcode == OP_ASYNC_UPDATE || opcode_has(opcode, starts ? TRAIT_ASYNC_START : TRAIT_ASYNC_DONE);
      if (chosen && (starts || instruction->operand_count > 0)) {
        check_focus(check, computation, instruction);
        check_run(check, starts ? check_start : check_done);
      }
    }
  }
}

void async_check_pairing(Check *check) {
  async_mark_carried(check);
  check_steps(check, false);
  check_steps(check, true);
}
