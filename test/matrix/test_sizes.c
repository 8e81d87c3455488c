/* Sizes at which launch limits and 32-bit products break. Every entry is checked. */
#include <stdlib.h>

#include "matrix/sample.h"

/* Takes A through what an integrator does, to 2 (I - A / 2) + A = 2 I; then A stays as it was. */
static void check_updates(SUNMatrix A, sample a) {
  SUNMatrix B = SUNMatClone(A);
  for (int call = 0; call < 2; call++) {
    CHECK_OK(SUNMatZero(B));
    CHECK_OK(SUNMatCopy(A, B));
    CHECK_OK(SUNMatScaleAddI(-0.5, B));
    CHECK_OK(SUNMatScaleAdd(2, B, A));
  }
  const sample found = sample_download(B);
  for (size_t b = 0; b < (size_t)a.nblocks; b++) {
    for (int row = 0; row < a.rows; row++) {
      for (int e = a.rowptrs[row]; e < a.rowptrs[row + 1]; e++) {
        CHECK_CLOSE(found.values[b * a.room + e], a.colind[e] == row ? 2 : 0,
                    4 * SUN_UNIT_ROUNDOFF);
      }
    }
  }
  SUNMatDestroy(B), sample_free(found);
}

TEST(batches_of_awkward_sizes) {
  static const int batches[] = {1, 31, 33, 65535, 65536, 1000001};
  for (int k = 0; k < 6; k++) {
    const sample a =
        sample_random((sample_options){.nblocks = batches[k], .rows = 3, .density = 0.5});
    SUNMatrix A = sample_matrix(a);
    check_updates(A, a);
    check_product(A, a, SUNBATCH_CELL_MAJOR, 0);
    check_product(A, a, SUNBATCH_SPECIES_MAJOR, 0);
    SUNMatDestroy(A), sample_free(a);
  }
}

/* Row i has the columns i + 1 and i, cyclically. */
static sample bidiagonal(int nblocks, int n) {
  int* rowptrs = calloc(3 * (size_t)n + 1, sizeof *rowptrs);
  CHECK(rowptrs);
  int* colind = rowptrs + n + 1;
  for (int row = 0, e = 0; row < n; row++) {
    colind[e++] = (row + 1) % n;
    colind[e++] = row;
    rowptrs[row + 1] = e;
  }
  const sample a = sample_with_pattern(nblocks, n, 2 * n, rowptrs, colind);
  free(rowptrs);
  return a;
}

static void check_long_rows(int nblocks, int n) {
  const sample a = bidiagonal(nblocks, n);
  SUNMatrix A = sample_matrix(a);
  check_updates(A, a);
  const int length = a.nblocks * n;
  N_Vector x = constant_vector(a.nblocks, n, 0), y = N_VClone(x);
  sunrealtype* host = calloc(2 * (size_t)length, sizeof *host);
  CHECK(host);
  for (int i = 0; i < length; i++) host[i] = (sunrealtype)test_random_real(-1, 1);
  CHECK_OK(N_VCopyFromHost_Batch(x, host));
  CHECK_OK(SUNMatMatvec(A, x, y));
  CHECK_OK(N_VCopyToHost_Batch(y, host + length));
  for (int i = 0; i < length; i++) {
    const sunrealtype* row = a.values + 2 * (size_t)i;
    CHECK_CLOSE(host[length + i], row[0] * host[i / n * n + (i + 1) % n] + row[1] * host[i],
                4 * SUN_UNIT_ROUNDOFF);
  }
  SUNMatDestroy(A), N_VDestroy(x), N_VDestroy(y), free(host), sample_free(a);
}

TEST(rows_whose_square_overflows) {
  check_long_rows(0, 46341);
  check_long_rows(0, 1000000);
  check_long_rows(3, 46341);
}

TEST(many_blocks_that_need_all_of_shared_memory) {
  check_long_rows(301, 2000);
}

#if SUNMATRIX_CUSPARSE_HAVE_CUDA
enum { HUGE_BLOCKS = 262144, HUGE_ROWS = 128, HUGE_PER_ROW = 64, HUGE_NNZ = 8192 };

/* The values are all 1, but 3 in the last block. */
static SUNMatrix huge_matrix(void) {
  static int rowptrs[HUGE_ROWS + 1], colind[HUGE_NNZ];
  for (int row = 0; row <= HUGE_ROWS; row++) rowptrs[row] = row * HUGE_PER_ROW;
  for (int e = 0; e < HUGE_NNZ; e++) colind[e] = (e / HUGE_PER_ROW + e % HUGE_PER_ROW) % HUGE_ROWS;
  SUNMatrix A = SUNMatrix_cuSparse_NewBlockCSR(HUGE_BLOCKS, HUGE_ROWS, HUGE_ROWS, HUGE_NNZ, NULL,
                                               test_context());
  CHECK(A);
  CHECK_OK(SUNMatrix_cuSparse_SetFixedPattern(A, SUNTRUE));
  CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(A, NULL, rowptrs, colind));
  for (int last = 0; last <= 1; last++) {
    sunrealtype* data = SUNMatrix_cuSparse_BlockData(A, last ? HUGE_BLOCKS - 1 : 0);
    N_Vector values = N_VMake_Batch(last ? 1 : HUGE_BLOCKS - 1, HUGE_NNZ, data, SUNMEMTYPE_DEVICE,
                                    NULL, test_context());
    N_VConst(last ? 3 : 1, values);
    N_VDestroy(values);
  }
  return A;
}

static void check_huge_row_sums(SUNMatrix A, sunrealtype usual, sunrealtype last) {
  N_Vector x = constant_vector(HUGE_BLOCKS, HUGE_ROWS, 1), y = N_VClone(x);
  CHECK_OK(SUNMatMatvec(A, x, y));
  sunrealtype sums[HUGE_ROWS];
  test_download(sums, N_VGetData_Batch(y) + N_VGetLength(y) - HUGE_ROWS, sizeof sums);
  for (int row = 0; row < HUGE_ROWS; row++) CHECK(sums[row] == last);
  CHECK_OK(N_VSetActiveBlocks_Batch(y, HUGE_BLOCKS - 1));
  CHECK(N_VMin(y) == usual && N_VMaxNorm(y) == usual);
  N_VDestroy(x), N_VDestroy(y);
}

TEST_GPU(more_values_than_an_int_counts) {
  size_t available = 0, total = 0;
  CHECK_OK(cudaMemGetInfo(&available, &total));
  if (available < sizeof(sunrealtype) * HUGE_BLOCKS * (HUGE_NNZ + 4 * HUGE_ROWS)) {
    test_skip("the device has too little free memory for 2^31 values");
  }
  SUNMatrix A = huge_matrix();
  CHECK(SUNMatrix_cuSparse_NNZ(A) < 0);
  CHECK_ERROR("2147483648 entries");
  CHECK_OK(SUNMatScaleAddI(2, A));
  CHECK_OK(SUNMatScaleAdd(1, A, A));
  check_huge_row_sums(A, 2 * (2 * HUGE_PER_ROW + 1), 2 * (6 * HUGE_PER_ROW + 1));
  CHECK_OK(SUNMatZero(A));
  check_huge_row_sums(A, 0, 0);
  SUNMatDestroy(A);
}
#endif
