/* Patterns that are malformed, or that change behind the library's back. */
#include "matrix/sample.h"

static const int good_rowptrs[] = {0, 2, 4, 6};
static const int good_colind[] = {0, 1, 1, 2, 0, 2};

/* As a user's kernel would, through pointers obtained long before. */
typedef struct index_arrays {
  int* rowptrs;
  int* colind;
} index_arrays;

static index_arrays arrays_of(SUNMatrix A) {
  return (index_arrays){SUNMatrix_cuSparse_IndexPointers(A), SUNMatrix_cuSparse_IndexValues(A)};
}

static void write_pattern(index_arrays arrays, sample a) {
  test_upload(arrays.rowptrs, a.rowptrs, (a.rows + 1) * sizeof(int));
  test_upload(arrays.colind, a.colind, a.room * sizeof(int));
}

static void check_fails(SUNErrCode status, const char* message) {
  CHECK_MSG(status != SUN_SUCCESS, "no failure with \"%s\"", message);
  CHECK_ERROR(message);
  test_clear_error();
}

typedef enum operation { ADD_IDENTITY, ADD_TO, ADD_FROM, MULTIPLY, OPERATIONS } operation;

static SUNErrCode apply(operation which, SUNMatrix A, SUNMatrix other, N_Vector x, N_Vector y) {
  if (which == ADD_IDENTITY) return SUNMatScaleAddI(2, A);
  if (which == MULTIPLY) return SUNMatMatvec(A, x, y);
  return which == ADD_TO ? SUNMatScaleAdd(2, A, other) : SUNMatScaleAdd(2, other, A);
}

typedef struct malformed {
  int rowptrs[4];
  int colind[6];
  const char* message;
} malformed;

/* The operation first succeeds, so the bad pattern meets the gate and then the check. */
static void check_malformed(int nblocks, operation which, const malformed* bad) {
  const sample a = sample_with_pattern(nblocks, 3, 6, good_rowptrs, good_colind);
  SUNMatrix A = sample_matrix(a), other = sample_matrix(a);
  N_Vector x = constant_vector(a.nblocks, 3, 1), y = N_VClone(x);
  const index_arrays arrays = arrays_of(A);
  CHECK_OK(apply(which, A, other, x, y));
  N_VConst(7, y);
  const sample before = sample_download(A), other_before = sample_download(other);
  for (int i = 0; i < 4; i++) before.rowptrs[i] = bad->rowptrs[i];
  for (int i = 0; i < 6; i++) before.colind[i] = bad->colind[i];
  write_pattern(arrays, before);
  for (int call = 0; call < 2; call++) check_fails(apply(which, A, other, x, y), bad->message);
  check_unchanged(A, before);
  check_unchanged(other, other_before);
  CHECK(N_VMin(y) == 7 && N_VMaxNorm(y) == 7);

  write_pattern(arrays, a);
  CHECK_OK(apply(which, A, other, x, y));
  SUNMatDestroy(A), SUNMatDestroy(other), N_VDestroy(x), N_VDestroy(y);
  sample_free(a), sample_free(before), sample_free(other_before);
}

TEST(malformed_patterns_name_the_row_and_change_nothing) {
  static const malformed cases[] = {
      {{1, 3, 5, 7}, {1, 2, 2, 3, 1, 3}, "row 0 starts at entry 1"},
      {{0, 2, 4, 6}, {1, 2, 2, 3, 1, 3}, "row 1 has column 3"},
      {{0, 2, 4, 6}, {0, 1, 1, 2, -1, 2}, "row 2 has column -1"},
      {{0, 2, 4, 6}, {0, 2000000000, 1, 2, 0, 2}, "row 0 has column 2000000000"},
      {{0, 4, 2, 6}, {0, 1, 1, 2, 0, 2}, "row 1 ends at entry 2, before it starts"},
      {{0, 2, 4, 2000000000}, {0, 1, 1, 2, 0, 2}, "row 2 ends at entry 2000000000"},
      {{0, 2, 4, 6}, {0, 1, 1, 1, 0, 2}, "row 1 has column 1 twice"},
      {{0, 1, 3, 6}, {0, 1, 0, 2, 0, 2}, "row 2 has column 2 twice"},
  };
  for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
    for (operation which = ADD_IDENTITY; which < OPERATIONS; which++) {
      check_malformed(0, which, &cases[k]);
      check_malformed(40, which, &cases[k]);
    }
  }
}

TEST(a_missing_diagonal_names_its_row) {
  static const int rowptrs[] = {0, 1, 2}, colind[] = {0, 0};
  for (int nblocks = 0; nblocks <= 5; nblocks += 5) {
    const sample a = sample_with_pattern(nblocks, 2, 2, rowptrs, colind);
    SUNMatrix A = sample_matrix(a);
    check_fails(SUNMatScaleAddI(-0.125, A), "row 1 has no diagonal");
    check_unchanged(A, a);
    SUNMatDestroy(A), sample_free(a);
  }
}

TEST(a_wiped_pattern_points_to_set_fixed_pattern) {
  for (int nblocks = 0; nblocks <= 5; nblocks += 5) {
    const sample a = sample_with_pattern(nblocks, 3, 6, good_rowptrs, good_colind);
    SUNMatrix A = sample_matrix(a), other = sample_matrix(a), saved = SUNMatClone(A);
    N_Vector x = constant_vector(a.nblocks, 3, 1), y = N_VClone(x);
    CHECK_OK(SUNMatZero(A));
    check_fails(SUNMatScaleAddI(1, A), "SetFixedPattern");
    check_fails(SUNMatScaleAdd(1, A, other), "SetFixedPattern");
    CHECK_OK(SUNMatMatvec(A, x, y));
    CHECK(N_VMaxNorm(y) == 0);

    test_upload(SUNMatrix_cuSparse_BlockData(A, a.nblocks - 1), a.values, 6 * sizeof *a.values);
    CHECK_OK(SUNMatCopy(A, saved));
    for (operation which = ADD_IDENTITY; which < OPERATIONS; which++) {
      check_fails(apply(which, A, other, x, y), "SetFixedPattern");
      check_fails(apply(which, saved, other, x, y), "SetFixedPattern");
    }
    SUNMatDestroy(A), SUNMatDestroy(other), SUNMatDestroy(saved), N_VDestroy(x), N_VDestroy(y);
    sample_free(a);
  }
}

TEST(scale_add_names_an_entry_that_does_not_fit) {
  static const int rowptrs[] = {0, 0, 1, 1}, colind[] = {0};
  const sample a = sample_with_pattern(2, 3, 6, good_rowptrs, good_colind);
  const sample b = sample_with_pattern(2, 3, 1, rowptrs, colind);
  static const int csr_rowptrs[] = {0, 0, 0, 0, 0, 1, 1}, csr_colind[] = {1};
  const sample outside_the_blocks = sample_with_pattern(0, 6, 1, csr_rowptrs, csr_colind);
  SUNMatrix A = sample_matrix(a), B = sample_matrix(b), C = sample_matrix(outside_the_blocks);
  for (int call = 0; call < 2; call++) check_fails(SUNMatScaleAdd(2, A, B), "row 1, column 0");
  check_fails(SUNMatScaleAdd(2, A, C), "row 4, column 1");
  check_unchanged(A, a);
  SUNMatDestroy(A), SUNMatDestroy(B), SUNMatDestroy(C);
  sample_free(a), sample_free(b), sample_free(outside_the_blocks);
}

/* Another pattern in the same room. Its length varies, so some of the room is spare. */
static sample next_pattern(int nblocks, int rows, int room) {
  const sample drawn = sample_random((sample_options){.rows = rows, .density = 0.5, .shuffled = 1});
  const sample a = sample_with_pattern(nblocks, rows, room, drawn.rowptrs, drawn.colind);
  sample_free(drawn);
  return a;
}

TEST(a_rewritten_pattern_is_noticed_by_its_content) {
  enum { ROWS = 80, ROOM = ROWS * ROWS };
  for (int nblocks = 0; nblocks <= 3; nblocks += 3) {
    const sample first = next_pattern(nblocks, ROWS, ROOM);
    SUNMatrix A = sample_matrix(first);
    const index_arrays arrays = arrays_of(A);
    for (int round = 0; round < 6; round++) {
      const sample a = next_pattern(nblocks, ROWS, ROOM);
      CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(A, a.values, NULL, NULL));
      write_pattern(arrays, a);
      if (round % 3) check_product(A, a, SUNBATCH_CELL_MAJOR, round % 2 && HAVE_TRANSPOSED_PRODUCT);
      SUNMatrix dense = sample_dense(a);
      CHECK_OK(SUNMatScaleAddI(0.5, A));
      CHECK_OK(SUNMatScaleAddI(0.5, dense));
      check_against_dense(A, dense);
      SUNMatDestroy(dense), sample_free(a);
    }
    SUNMatDestroy(A), sample_free(first);
  }
}

/* Large enough for several thread blocks to compare it, and for CSR products to skip that. */
TEST(one_swap_in_a_large_pattern_is_noticed) {
  for (int nblocks = 0; nblocks <= 2; nblocks += 2) {
    const sample a = sample_random((sample_options){.nblocks = nblocks, .rows = 260, .density = 1});
    SUNMatrix A = sample_matrix(a);
    const index_arrays arrays = arrays_of(A);
    CHECK_OK(SUNMatScaleAddI(1, A));
    CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(A, a.values, NULL, NULL));
    check_product(A, a, SUNBATCH_CELL_MAJOR, 0);
    a.colind[a.room - 1] = 258;
    a.colind[a.room - 2] = 259;
    write_pattern(arrays, a);
    check_product(A, a, SUNBATCH_CELL_MAJOR, 0);

    SUNMatrix dense = sample_dense(a);
    CHECK_OK(SUNMatScaleAddI(1, A));
    CHECK_OK(SUNMatScaleAddI(1, dense));
    check_against_dense(A, dense);
    a.colind[a.room - 1] = 260;
    write_pattern(arrays, a);
    check_fails(SUNMatMatvecSetup(A), "row 259 has column 260");
    SUNMatDestroy(A), SUNMatDestroy(dense), sample_free(a);
  }
}
