/* The order of a large pattern's pivots. Those that cause no fill at all go first, which is all of
 * a triangular pattern's, and AMD orders the rest. */
#include <stdlib.h>

#include <amd.h>

#include "symbolic/symbolic.h"

enum { TAKEN = -1, FIRST_TRIAL_ROWS = 1 << 15 };

typedef struct {
  const smc_graph* pattern;
  int* order;
  int taken;
  /* The entries off the diagonal that each row and column has left. */
  int* in_row;
  int* in_column;
  /* Room for a pattern: first the transpose, then what AMD is to see. */
  int* start;
  int* index;
} peeling;

static void transpose(const peeling* p) {
  const smc_graph* a = p->pattern;
  for (int e = 0; e < a->start[a->n]; e++) p->start[a->column[e]]++;
  for (int j = 0; j < a->n; j++) p->start[j + 1] += p->start[j];
  for (int i = 0; i < a->n; i++) {
    for (int e = a->start[i]; e < a->start[i + 1]; e++) p->index[--p->start[a->column[e]]] = i;
  }
}

static void take_if_alone(peeling* p, int k) {
  if (p->in_row[k] != 0 && p->in_column[k] != 0) return;
  p->in_row[k] = p->in_column[k] = TAKEN;
  p->order[p->taken++] = k;
}

/* Takes each pivot that is alone in what is left of its row or of its column. */
static void peel(peeling* p) {
  const smc_graph* a = p->pattern;
  transpose(p);
  for (int k = 0; k < a->n; k++) {
    p->in_row[k] = a->start[k + 1] - a->start[k] - 1;
    p->in_column[k] = p->start[k + 1] - p->start[k] - 1;
    take_if_alone(p, k);
  }
  for (int next = 0; next < p->taken; next++) {
    const int k = p->order[next];
    for (int e = a->start[k]; e < a->start[k + 1]; e++) {
      if (p->in_column[a->column[e]]-- > 0) take_if_alone(p, a->column[e]);
    }
    for (int e = p->start[k]; e < p->start[k + 1]; e++) {
      if (p->in_row[p->index[e]]-- > 0) take_if_alone(p, p->index[e]);
    }
  }
}

/* Orders the first `count` pivots that are left, which `rest` lists and `place` numbers. */
static bool order_part(const peeling* p, const int* rest, const int* place, int count, double* fill,
                       double* multiply_adds) {
  const smc_graph* a = p->pattern;
  int entries = 0;
  for (int i = 0; i < count; i++) {
    p->start[i] = entries;
    for (int e = a->start[rest[i]]; e < a->start[rest[i] + 1]; e++) {
      const int j = place[a->column[e]];
      if (j >= 0 && j < count) p->index[entries++] = j;
    }
  }
  p->start[count] = entries;
  double info[AMD_INFO];
  if (amd_order(count, p->start, p->index, p->order + p->taken, NULL, info) < AMD_OK) return false;
  *fill = 2 * info[AMD_LNZ] + count + (a->start[a->n] - entries);
  *multiply_adds = info[AMD_NMULTSUBS_LU];
  return true;
}

/* AMD's time grows with the fill and cannot be limited. So it is tried on ever larger parts, and a
 * part that is well past the limits speaks for the whole. */
static bool order_rest(const peeling* p, double* fill, double* multiply_adds) {
  int* rest = p->in_row;
  int* place = p->in_column;
  int left = 0;
  for (int k = 0; k < p->pattern->n; k++) {
    if (place[k] >= 0) rest[place[k] = left++] = k;
  }
  *fill = p->pattern->start[p->pattern->n];
  *multiply_adds = 0;
  for (int count = FIRST_TRIAL_ROWS; count < left / 4 * 3; count += count / 2) {
    if (!order_part(p, rest, place, count, fill, multiply_adds)) return false;
    if (*fill > 2.0 * SMC_MAX_FILL || *multiply_adds > 2 * SMC_MAX_MULTIPLY_ADDS) return true;
  }
  if (left > 0 && !order_part(p, rest, place, left, fill, multiply_adds)) return false;
  for (int k = p->taken; k < p->pattern->n; k++) p->order[k] = rest[p->order[k]];
  return true;
}

smc_symbolic_status smc_order_large(const smc_graph* pattern, int* order, double* fill,
                                    double* multiply_adds) {
  const size_t n = (size_t)pattern->n;
  int* work = calloc(3 * n + 1 + (size_t)pattern->start[n], sizeof(int));
  if (!work) return SMC_SYMBOLIC_NO_MEMORY;
  peeling p = {pattern, order, 0, work, work + n, work + 2 * n, work + 3 * n + 1};
  peel(&p);
  const bool done = order_rest(&p, fill, multiply_adds);
  free(work);
  return done ? SMC_SYMBOLIC_OK : SMC_SYMBOLIC_NO_MEMORY;
}
