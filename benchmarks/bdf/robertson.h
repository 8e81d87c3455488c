/* Robertson's three reactions, for one cell at a time on either back end. */
#ifndef BENCH_ROBERTSON_H
#define BENCH_ROBERTSON_H

#include <nvector/nvector_batch.h>

#ifdef __CUDACC__
#define CELL_FUNCTION static inline __host__ __device__
extern "C" {
#else
#define CELL_FUNCTION static inline
#endif

enum { SPECIES = 3, ENTRIES = 8 };

/* One call of either function, for `count` rows. Without a list, row r is cell r. */
typedef struct evaluation {
  int count;
  const int* cells;
  const sunrealtype* speeds; /* by cell */
  const sunrealtype* y;
  sunrealtype* results;
} evaluation;

CELL_FUNCTION void rates_of(const evaluation* e, size_t row) {
  const sunrealtype speed = e->speeds[e->cells ? (size_t)e->cells[row] : row];
  const sunrealtype* y = e->y + SPECIES * row;
  const sunrealtype first = speed * (10000 * y[1] * y[2] - SUN_RCONST(0.04) * y[0]);
  const sunrealtype last = speed * 30000000 * y[1] * y[1];
  sunrealtype* ydot = e->results + SPECIES * row;
  ydot[0] = first;
  ydot[1] = -first - last;
  ydot[2] = last;
}

CELL_FUNCTION void jacobian_of(const evaluation* e, size_t row) {
  const sunrealtype speed = e->speeds[e->cells ? (size_t)e->cells[row] : row];
  const sunrealtype* y = e->y + SPECIES * row;
  const sunrealtype first[] = {SUN_RCONST(-0.04) * speed, 10000 * speed * y[2],
                               10000 * speed * y[1]};
  const sunrealtype last = 60000000 * speed * y[1];
  sunrealtype* values = e->results + ENTRIES * row;
  for (int i = 0; i < SPECIES; i++) {
    values[i] = first[i];
    values[SPECIES + i] = i == 1 ? -first[i] - last : -first[i];
  }
  values[6] = last;
  values[7] = 0;
}

/* In the default stream. */
int launch_rates(evaluation e);
int launch_jacobian(evaluation e);

#ifdef __CUDACC__
}
#endif

#endif
