// The order of what the root does not reach: unused parameters, side effects, dead code.
//
// Each such instruction gets a colour from its content, which is then mixed with its neighbours' until
// colours stop parting. Numbering starts at the least colour and takes a whole connected piece before the
// next, so that equal pieces stay together. What still ties falls back on line order: that can only make
// equal graphs differ, and only graphs regular enough to defeat the mixing.
#include "canon/walk.h"

constexpr int MAX_ROUNDS = 16;

// How a neighbour stands to a vertex. A vertex is an instruction, or an id that only unreached ones hold.
typedef enum { BEFORE, AFTER, HELD, HOLDER } Relation;

typedef struct {
  uint32_t from, to;
  Relation relation;
  uint32_t position; // of the operand or id; NO_INDEX for a control edge
  uint64_t colour;   // of `to`, once colours are final
} Edge;

typedef struct {
  uint64_t colour;
  uint32_t instruction; // NO_INDEX for an id
  uint32_t first_edge, edge_count;
  bool queued;
} Vertex;

typedef struct {
  Walk *walk;
  uint32_t *vertex_of; // by instruction
  uint32_t instruction_vertices;
  VECTOR(Vertex) vertices; // instructions in line order, then ids
  VECTOR(Edge) edges;
  DigestMap id_vertices;
} Rest;

static uint64_t mix(uint64_t a, uint64_t b, uint64_t c) {
  return digest_pair((Digest){a, b}, (Digest){c, 0}).low;
}

static void connect(Rest *rest, uint32_t from, uint32_t to, Relation relation, uint32_t position) {
  VECTOR_PUSH(rest->edges, (Edge){from, to, relation, position, 0});
  VECTOR_PUSH(rest->edges, (Edge){to, from, relation + 1, position, 0});
}

// An edge with one numbered end becomes part of the other end's colour.
static void add_link(Rest *rest, uint32_t user, uint32_t used, uint32_t position) {
  const uint32_t *number = rest->walk->number.items;
  if (number[user] >= UNNUMBERED && number[used] >= UNNUMBERED)
    connect(rest, rest->vertex_of[user], rest->vertex_of[used], BEFORE, position);
  else if (number[user] >= UNNUMBERED)
    rest->vertices.items[rest->vertex_of[user]].colour += mix(BEFORE, position, number[used]);
  else if (number[used] >= UNNUMBERED)
    rest->vertices.items[rest->vertex_of[used]].colour += mix(AFTER, position, number[user]);
}

static void add_ids(Rest *rest, uint32_t holder, const IndexVector *ids) {
  for (uint32_t i = 0; i < ids->count; i++) {
    uint32_t *vertex = digest_map_slot(&rest->id_vertices, digest_with((Digest){}, ids->items[i]));
    if (*vertex == NO_INDEX) {
      *vertex = (uint32_t)rest->vertices.count;
      VECTOR_PUSH(rest->vertices, (Vertex){.instruction = NO_INDEX});
    }
    connect(rest, holder, *vertex, HELD, i);
  }
}

static void add_control_links(Rest *rest, uint32_t user) {
  const Computation *computation = rest->walk->computation;
  const Instruction *instruction = &computation->instructions[user];
  for (uint32_t k = 0; k < instruction->control_count; k++)
    add_link(rest, user, instruction_controls(computation, instruction)[k], NO_INDEX);
}

static void build(Rest *rest, Describer describer) {
  const Computation *computation = rest->walk->computation;
  const uint32_t *number = rest->walk->number.items;
  for (uint32_t i = 0, count = computation->instruction_count; i < count; i++) {
    if (number[i] >= UNNUMBERED) {
      rest->vertex_of[i] = (uint32_t)rest->vertices.count;
      VECTOR_PUSH(rest->vertices, (Vertex){.instruction = i});
    }
  }
  rest->instruction_vertices = (uint32_t)rest->vertices.count;
  for (uint32_t i = 0; rest->walk->met_controls && i < computation->instruction_count; i++)
    if (number[i] < UNNUMBERED)
      add_control_links(rest, i);
  IndexVector ids = {};
  for (uint32_t vertex = 0; vertex < rest->instruction_vertices; vertex++) {
    uint32_t index = rest->vertices.items[vertex].instruction;
    const Instruction *instruction = &computation->instructions[index];
    add_control_links(rest, index);
    for (uint32_t k = 0; k < instruction->operand_count; k++)
      add_link(rest, index, instruction_operands(computation, instruction)[k], k);
    rest->vertices.items[vertex].colour += describer.describe(describer.context, index, &ids);
    add_ids(rest, vertex, &ids);
  }
  VECTOR_FREE(ids);
}

static int compare_edges(const void *first, const void *second) {
  const Edge *a = first, *b = second;
  if (a->from != b->from)
    return THREE_WAY(a->from, b->from);
  if (a->relation != b->relation)
    return THREE_WAY(a->relation, b->relation);
  if (a->position != b->position)
    return THREE_WAY(a->position, b->position);
  return a->colour != b->colour ? THREE_WAY(a->colour, b->colour) : THREE_WAY(a->to, b->to);
}

static void index_edges(Rest *rest) {
  VECTOR_SORT(rest->edges, compare_edges);
  for (size_t i = rest->edges.count; i-- > 0;) {
    Vertex *vertex = &rest->vertices.items[rest->edges.items[i].from];
    vertex->first_edge = (uint32_t)i;
    vertex->edge_count++;
  }
}

// Going along the edges' direction carries a difference the whole length of a chain in one sweep.
static void sweep(Rest *rest, Relation relation) {
  for (size_t step = 0; step < rest->vertices.count; step++) {
    Vertex *vertex = &rest->vertices.items[relation == AFTER ? rest->vertices.count - 1 - step : step];
    uint64_t neighbours = 0;
    for (uint32_t i = vertex->first_edge; i < vertex->first_edge + vertex->edge_count; i++) {
      Edge edge = rest->edges.items[i];
      if (edge.relation == relation)
        neighbours += mix(relation, edge.position, rest->vertices.items[edge.to].colour);
    }
    if (neighbours)
      vertex->colour = mix(vertex->colour, neighbours, 0);
  }
}

static int compare_colours(const void *first, const void *second) {
  const Vertex *a = first, *b = second;
  return a->colour != b->colour ? THREE_WAY(a->colour, b->colour) : THREE_WAY(a->instruction, b->instruction);
}

static size_t bucket_of(uint64_t colour, uint32_t bucket_count) {
  return (size_t)((colour >> 32) * bucket_count >> 32);
}

// Colours are hashes, so dealing them into as many buckets leaves qsort little to do. A sharded step has dead
// code for each of its thousands of results.
static void sort_by_colour(const Vertex *vertices, uint32_t count, Vertex *sorted) {
  uint32_t *ends = memory_zeroed((size_t)count + 1, sizeof *ends);
  for (uint32_t i = 0; i < count; i++)
    ends[bucket_of(vertices[i].colour, count) + 1]++;
  for (uint32_t i = 0; i < count; i++)
    ends[i + 1] += ends[i];
  for (uint32_t i = 0; i < count; i++)
    sorted[ends[bucket_of(vertices[i].colour, count)]++] = vertices[i];
  for (uint32_t i = 0, start = 0; i < count; start = ends[i++])
    if (ends[i] - start > 1)
      qsort(sorted + start, ends[i] - start, sizeof *sorted, compare_colours);
  free(ends);
}

// Leaves the instructions' vertices in `sorted`, by colour.
static void refine(Rest *rest, Vertex *sorted) {
  uint32_t count = rest->instruction_vertices;
  for (uint32_t round = 0, before = 0;; round++) {
    sort_by_colour(rest->vertices.items, count, sorted);
    uint32_t distinct = 1;
    for (uint32_t i = 1; i < count; i++)
      distinct += sorted[i].colour != sorted[i - 1].colour;
    if (distinct == count || distinct == before || round == MAX_ROUNDS)
      return;
    before = distinct;
    sweep(rest, BEFORE);
    sweep(rest, AFTER);
    sweep(rest, HOLDER);
    sweep(rest, HELD);
  }
}

static void number_piece(Rest *rest, uint32_t first, uint32_t *queue) {
  Vertex *vertices = rest->vertices.items;
  uint32_t *end = queue;
  *end++ = first;
  vertices[first].queued = true;
  for (; queue < end; queue++) {
    const Vertex *vertex = &vertices[*queue];
    if (vertex->instruction != NO_INDEX)
      walk_from(rest->walk, vertex->instruction);
    for (uint32_t i = vertex->first_edge; i < vertex->first_edge + vertex->edge_count; i++) {
      uint32_t neighbour = rest->edges.items[i].to;
      if (!vertices[neighbour].queued)
        *end++ = neighbour;
      vertices[neighbour].queued = true;
    }
  }
}

void walk_rest(Walk *walk, Describer describer, Arena *scratch) {
  Rest rest = {.walk = walk, .vertex_of = ARENA_NEW(scratch, uint32_t, walk->computation->instruction_count)};
  build(&rest, describer);
  if (rest.instruction_vertices) {
    index_edges(&rest);
    Vertex *sorted = ARENA_NEW(scratch, Vertex, rest.instruction_vertices);
    refine(&rest, sorted);
    for (size_t i = 0; i < rest.edges.count; i++)
      rest.edges.items[i].colour = rest.vertices.items[rest.edges.items[i].to].colour;
    VECTOR_SORT(rest.edges, compare_edges);
    uint32_t *queue = ARENA_NEW(scratch, uint32_t, rest.vertices.count);
    for (uint32_t i = 0; i < rest.instruction_vertices; i++)
      if (!rest.vertices.items[rest.vertex_of[sorted[i].instruction]].queued)
        number_piece(&rest, rest.vertex_of[sorted[i].instruction], queue);
  }
  VECTOR_FREE(rest.vertices);
  VECTOR_FREE(rest.edges);
  digest_map_free(&rest.id_vertices);
}
