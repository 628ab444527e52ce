#include "canon/walk.h"

constexpr int LOOK_AHEAD = 48;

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
  const uint32_t *links = computation->links;
  uint32_t *number = walk->number.items;
  for (uint32_t i = 0; i < count; i++) {
    const Instruction *instruction = &computation->instructions[i];
    number[i] = UNNUMBERED | (instruction->operand_count ? links[instruction->first_link] : i);
  }
}

// The stack is in the unused end of `order`, and an instruction on it keeps the position of its next operand
// in `number`. Operands come before their users, so the walk cannot meet one that is on the stack.
static inline void push(uint32_t **top, uint32_t *number, uint32_t index, uint32_t position) {
  *--*top = index;
  number[index] = position;
}

// Follows first operands for as long as they have no number. That can lead back through a whole computation,
// too far for the processor's cache, so it reads nothing but `number`.
static inline uint32_t descend(uint32_t **top, uint32_t *number, uint32_t index) {
  for (uint32_t first = number[index] - UNNUMBERED; first != index && number[first] >= UNNUMBERED;
       first = number[index] - UNNUMBERED) {
    push(top, number, index, 1);
    index = first;
  }
  return index;
}

static inline void hash_instruction(const WalkContent *content, const Instruction *instruction,
                                    uint32_t index) {
  // XLA prints a computation in much the same order.
  __builtin_prefetch(instruction + LOOK_AHEAD);
  __builtin_prefetch(&content->own[index] + LOOK_AHEAD);
  bool has_more = instruction->calls | (content->has_more[index] != 0);
  uint32_t *words = hasher_extend(content->hasher, 1 + DIGEST_WORDS);
  words[0] = INSTRUCTION_MARK | instruction->operand_count << 1 | has_more;
  memcpy(words + 1, &content->own[index], sizeof(Digest));
  if (has_more)
    content->hash_more(content->context, index);
}

void walk_from(Walk *walk, uint32_t start) {
  const Instruction *instructions = walk->computation->instructions;
  const uint32_t *links = walk->computation->links;
  const WalkContent content = walk->content;
  uint32_t *number = walk->number.items, *order = walk->order.items, count = walk->count, controls = 0;
  if (number[start] < UNNUMBERED)
    return;
  uint32_t *const bottom = order + walk->order.count, *top = bottom;
  for (uint32_t index = descend(&top, number, start), position = 0;;) {
    const Instruction *instruction = &instructions[index];
    if (position < instruction->operand_count) {
      uint32_t operand = links[instruction->first_link + position++];
      if (number[operand] < UNNUMBERED) {
        hasher_add(content.hasher, number[operand]);
      } else {
        push(&top, number, index, position);
        index = descend(&top, number, operand);
        position = 0;
      }
      continue;
    }
    hash_instruction(&content, instruction, index);
    controls |= instruction->control_count;
    order[count] = index;
    number[index] = count++;
    if (top == bottom)
      break;
    index = *top++;
    position = number[index];
  }
  walk->count = count;
  walk->met_controls |= controls != 0;
}

void walk_free(Walk *walk) {
  VECTOR_FREE(walk->number);
  VECTOR_FREE(walk->order);
}
