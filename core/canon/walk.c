#include "canon/walk.h"

enum { LOOK_AHEAD = 24 };

// Tells the first of an instruction's words from an operand's number.
static const uint32_t INSTRUCTION_MARK = 1U << 31;

void walk_start(Walk *walk, const Computation *computation, WalkContent content) {
  size_t count = computation->instruction_count;
  walk->computation = computation;
  walk->content = content;
  walk->count = 0;
  walk->met_controls = false;
  VECTOR_RESIZE(walk->number, count);
  VECTOR_RESIZE(walk->order, count);
  memset(walk->number.items, 0xFF, count * sizeof *walk->number.items);
}

// The stack is in the unused end of `order`, and an instruction on it keeps its next link in `number`.
// Operands come before their users, so the walk cannot meet one that is on the stack.
void walk_from(Walk *walk, uint32_t start) {
  const Instruction *instructions = walk->computation->instructions;
  const uint32_t *links = walk->computation->links;
  const WalkContent *content = &walk->content;
  Hasher *hasher = content->hasher;
  uint32_t *number = walk->number.items, *order = walk->order.items, count = walk->count, controls = 0;
  if (number[start] != NO_INDEX)
    return;
  uint32_t *const bottom = order + walk->order.count, *top = bottom;
  for (uint32_t index = start, link = instructions[start].first_link;;) {
    const Instruction *instruction = &instructions[index];
    if (link < instruction->first_link + instruction->operand_count) {
      uint32_t operand = links[link++];
      if (number[operand] != NO_INDEX) {
        hasher_add(hasher, number[operand]);
        continue;
      }
      // XLA prints operands just before their users, so the walk goes on backwards from here.
      __builtin_prefetch(&instructions[operand > LOOK_AHEAD ? operand - LOOK_AHEAD : 0]);
      *--top = index;
      number[index] = link;
      index = operand;
      link = instructions[operand].first_link;
      continue;
    }
    uint32_t *words = hasher_extend(hasher, 1 + DIGEST_WORDS);
    bool has_more = instruction->calls | (content->has_more[index] != 0);
    words[0] = INSTRUCTION_MARK | instruction->operand_count << 1 | has_more;
    memcpy(words + 1, &content->own[index], sizeof(Digest));
    controls |= instruction->control_count;
    if (has_more)
      content->hash_more(content->context, index);
    order[count] = index;
    number[index] = count++;
    if (top == bottom)
      break;
    index = *top++;
    link = number[index];
  }
  walk->count = count;
  walk->met_controls |= controls != 0;
}

void walk_free(Walk *walk) {
  VECTOR_FREE(walk->number);
  VECTOR_FREE(walk->order);
}
