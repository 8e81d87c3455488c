/* The cost of a first sparse product beside that of one with a reused plan, as CSV. On the GPU,
 * also that of cusparseSpGEMM alone.
 *
 *   bench_product [host|cuda|auto] [SIDE]
 *
 * Each workload is a matrix times itself; SIDE * SIDE is its number of rows. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <sunmatrix/sunmatrix_cusparse_algebra.h>

#include "bare_spgemm.h"
#include "support/bench.h"

enum { MOST_PER_ROW = 9, DEFAULT_SIDE = 1000, LARGEST_SIDE = 4096 };

/* The column of entry k of a row, on a periodic side by side grid. */
typedef int (*column_rule)(int side, int row, int k);

static int neighbour(int side, int row, int k) {
  static const int steps[MOST_PER_ROW][2] = {{0, 0}, {0, 1},  {0, -1}, {1, 0},  {-1, 0},
                                             {1, 1}, {1, -1}, {-1, 1}, {-1, -1}};
  return (row / side + steps[k][0] + side) % side * side + (row + steps[k][1] + side) % side;
}

/* Multiplicative hashing: columns without locality. */
static int scattered(int side, int row, int k) {
  const uint64_t hash = ((uint64_t)row * MOST_PER_ROW + k) * UINT64_C(0x9E3779B97F4A7C15);
  return (int)((hash >> 32) % ((uint64_t)side * side));
}

typedef struct workload {
  const char* name;
  column_rule column;
  int per_row;
} workload;

typedef struct product {
  SUNMatrix A;
  SUNMatrix C;
  SUNProductPlan plan;
} product;

static SUNMatrix make_matrix(workload shape, int side, SUNMemoryType type, SUNContext sunctx) {
  const int count = side * side * shape.per_row;
  int* rows = calloc(count, sizeof *rows);
  int* columns = calloc(count, sizeof *columns);
  sunrealtype* values = calloc(count, sizeof *values);
  if (!rows || !columns || !values) bench_die("out of memory");
  for (int k = 0; k < count; k++) {
    rows[k] = k / shape.per_row;
    columns[k] = shape.column(side, rows[k], k % shape.per_row);
    values[k] = 1;
  }
  SUNMatrix A = NULL;
  BENCH_REQUIRE(SUNMatrix_cuSparse_FromTriplets(side * side, side * side, count, rows, columns,
                                                values, type, NULL, NULL, sunctx, &A));
  free(rows);
  free(columns);
  free(values);
  return A;
}

static bool forget(void* state) {
  product* p = state;
  if (p->C) SUNMatDestroy(p->C);
  p->C = NULL;
  SUNMatrix_cuSparse_DestroyProductPlan(&p->plan);
  return true;
}

static bool multiply(void* state) {
  product* p = state;
  return BENCH_OK(SUNMatrix_cuSparse_Multiply(p->A, p->A, &p->C, &p->plan));
}

/* Each row of A sums to per_row, so each row of A A sums to its square. */
static void check(SUNMatrix C, workload shape, SUNMemoryType type) {
  N_Vector ones = N_VNew_Batch(1, SUNMatrix_cuSparse_Rows(C), type, NULL, C->sunctx);
  N_Vector sums = ones ? N_VClone(ones) : NULL;
  if (!sums) bench_die("out of memory");
  N_VConst(1, ones);
  BENCH_REQUIRE(SUNMatMatvec(C, ones, sums));
  N_VAddConst(sums, (sunrealtype)(-shape.per_row * shape.per_row), sums);
  if (N_VMaxNorm(sums) != 0) bench_die("%s: the product is wrong", shape.name);
  N_VDestroy(ones);
  N_VDestroy(sums);
}

int main(int argc, char** argv) {
  const workload workloads[] = {
      {"five_point", neighbour, 5}, {"nine_point", neighbour, 9}, {"scattered", scattered, 5}};
  const double seconds = 0.3;
  const SUNMemoryType type = bench_backend(argc > 1 ? argv[1] : "auto");
  const int side = argc > 2 ? bench_count("SIDE", argv[2]) : DEFAULT_SIDE;
  if (side > LARGEST_SIDE) bench_die("SIDE must be at most %d", LARGEST_SIDE);
  SUNContext sunctx = NULL;
  BENCH_REQUIRE(SUNContext_Create(SUN_COMM_NULL, &sunctx));
  printf("workload,rows,product_entries,first_us,reused_us,ratio,bare_spgemm_us\n");
  for (size_t w = 0; w < sizeof workloads / sizeof *workloads; w++) {
    product p = {.A = make_matrix(workloads[w], side, type, sunctx)};
    const double first = bench_median_us(type, (bench_task){forget, multiply, &p}, seconds);
    if (isnan(first)) bench_die("%s: the product failed", workloads[w].name);
    BENCH_REQUIRE(SUNMatZero(p.C));
    const double reused = bench_median_us(type, (bench_task){NULL, multiply, &p}, seconds);
    check(p.C, workloads[w], type);
    printf("%s,%d,%d,%.0f,%.0f,%.3f,", workloads[w].name, side * side, SUNMatrix_cuSparse_NNZ(p.C),
           first, reused, reused / first);
    if (type == SUNMEMTYPE_DEVICE) {
      BENCH_REQUIRE(SUNMatZero(p.C));
      printf("%.0f", bare_spgemm_us(p.A, p.C, seconds));
      check(p.C, workloads[w], type);
    }
    printf("\n");
    forget(&p);
    SUNMatDestroy(p.A);
  }
  SUNContext_Free(&sunctx);
  return EXIT_SUCCESS;
}
