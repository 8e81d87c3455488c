/* Times a difference-quotient Jacobian in both vector layouts, and prints CSV.
 * usage: bench_quotients [host|cuda|auto]
 *
 * The function does nothing, so the time is the library's alone: the pattern check, the increments,
 * the perturbations and the quotients. The floor writes the values once, and reads one result for
 * each of them, at the copy bandwidth. */
#include <stdio.h>
#include <stdlib.h>

#include <sunmatrix/sunmatrix_cusparse.h>
#include <sunmatrix/sunmatrix_cusparse_dq.h>

#include "support/bench.h"

typedef struct workload {
  const char* name;
  int n;
  int blocks; /* on the GPU; the host takes a sixteenth */
  bool (*keep)(int row, int column);
} workload;

static bool dense(int row, int column) {
  (void)row, (void)column;
  return true;
}

static bool tridiagonal(int row, int column) {
  return abs(row - column) <= 1;
}

/* Like a mechanism: a full row and column for the temperature, and two fifths of the rest. */
static bool reactor(int row, int column) {
  return row == 0 || column == 0 || row == column ||
         (row * row + 3 * column * column + row * column) % 11 < 4;
}

typedef struct jacobian {
  SUNMatrix J;
  N_Vector* vectors;
} jacobian;

static bool differentiate(void* state) {
  const jacobian* j = state;
  N_Vector* v = j->vectors;
  return BENCH_OK(SUNMatrix_cuSparse_DQJacSys(v[0], v[1], j->J, NULL, v[2], v[3]));
}

/* Only the first, untimed, Jacobian writes the results. The library's work vectors keep them. */
static int twos(N_Vector u, N_Vector f, void* first) {
  (void)u;
  if (first) N_VConst(2, f);
  return 0;
}

static SUNMatrix new_matrix(const workload* w, int blocks, SUNMemoryType memory, SUNContext ctx) {
  int* rowptrs = calloc(w->n + 1, sizeof(int));
  int* colind = calloc((size_t)w->n * w->n, sizeof(int));
  if (!rowptrs || !colind) bench_die("out of memory");
  int nnz = 0;
  for (int row = 0; row < w->n; row++) {
    for (int column = 0; column < w->n; column++) {
      if (w->keep(row, column)) colind[nnz++] = column;
    }
    rowptrs[row + 1] = nnz;
  }
  SUNMatrix J =
      SUNMatrix_cuSparse_NewBlockCSRWithMemory(blocks, w->n, w->n, nnz, memory, NULL, NULL, ctx);
  BENCH_REQUIRE(SUNMatrix_cuSparse_CopyToDevice(J, NULL, rowptrs, colind));
  free(colind);
  free(rowptrs);
  return J;
}

static void measure(const workload* w, SUNMemoryType memory, double bandwidth, SUNContext ctx) {
  const int blocks = memory == SUNMEMTYPE_HOST ? w->blocks / 16 : w->blocks;
  N_Vector model = N_VNew_Batch(blocks, w->n, memory, NULL, ctx);
  if (!model) bench_die("out of memory");
  jacobian j = {new_matrix(w, blocks, memory, ctx), N_VCloneVectorArray(4, model)};
  N_Vector* v = j.vectors;
  if (!v) bench_die("out of memory");
  N_VConst(1, v[0]);
  N_VConst(1, v[1]);
  BENCH_REQUIRE(SUNMatrix_cuSparse_SetDQSysFn(j.J, twos, NULL));
  BENCH_REQUIRE(SUNMatrix_cuSparse_DQJacSys(v[0], v[1], j.J, &j, v[2], v[3]));

  double us[2];
  for (int layout = 0; layout < 2; layout++) {
    BENCH_REQUIRE(N_VSetLayout_Batch(model, (SUNBatchLayout)layout));
    us[layout] = bench_median_us(memory, (bench_task){.run = differentiate, .state = &j}, 0.2);
  }
  int colors = 0;
  BENCH_REQUIRE(SUNMatrix_cuSparse_GetDQStats(j.J, &colors, NULL));
  const int nnz = SUNMatrix_cuSparse_BlockNNZ(j.J);
  printf("%s,%d,%d,%d,%d,%.0f,%.0f,%.0f,%.2f\n", w->name, blocks, w->n, nnz, colors,
         2.0 * sizeof(sunrealtype) * blocks * nnz / bandwidth, us[0], us[1], us[1] / us[0]);
  SUNMatDestroy(j.J);
  N_VDestroyVectorArray(v, 4);
  N_VDestroy(model);
}

int main(int argc, char** argv) {
  static const workload workloads[] = {{"dense", 3, 1048576, dense},
                                       {"dense", 11, 262144, dense},
                                       {"reactor", 54, 65536, reactor},
                                       {"reactor", 54, 4096, reactor},
                                       {"tridiagonal", 100, 65536, tridiagonal},
                                       {"tridiagonal", 100, 1000, tridiagonal}};
  const SUNMemoryType memory = bench_backend(argc > 1 ? argv[1] : "auto");
  const double bandwidth = bench_copy_bandwidth(memory);
  SUNContext ctx = NULL;
  BENCH_REQUIRE(SUNContext_Create(SUN_COMM_NULL, &ctx));
  puts("pattern,blocks,n,entries,colors,floor_us,cell_major_us,species_major_us,ratio");
  for (size_t k = 0; k < sizeof workloads / sizeof *workloads; k++) {
    measure(&workloads[k], memory, bandwidth, ctx);
  }
  return SUNContext_Free(&ctx);
}
