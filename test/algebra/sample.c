#include "sample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const recipe recipes[] = {
    {.rows = 1, .cols = 1, .density = 1},
    {.rows = 3, .cols = 5, .density = 0.5},
    {.rows = 5, .cols = 3, .density = 0.5, .unsorted = 1},
    {.rows = 4, .cols = 4, .density = 0},
    {.rows = 6, .cols = 2, .density = 0, .spare = 3},
    {.rows = 40, .cols = 40, .density = 0.02},
    {.rows = 70, .cols = 70, .density = 1, .unsorted = 1},
    {.rows = 300, .cols = 257, .density = 0.05, .unsorted = 1, .spare = 7},
    {.blocks = 1, .rows = 9, .cols = 9, .density = 0.4},
    {.blocks = 3, .rows = 4, .cols = 4, .density = 0},
    {.blocks = 33, .rows = 7, .cols = 7, .density = 0.3, .unsorted = 1, .spare = 2},
};
const int recipe_count = COUNT_OF(recipes);

static sunrealtype random_value(void) {
  return (sunrealtype)(test_random_int(1, 9) * (test_random_int(0, 1) ? 1 : -1));
}

static arrays arrays_new(int blocks, int rows, int cols, int stride) {
  arrays result = {blocks,
                   rows,
                   cols,
                   stride,
                   calloc(rows + 1, sizeof(int)),
                   calloc(stride + 1, sizeof(int)),
                   calloc((size_t)blocks * stride + 1, sizeof(sunrealtype))};
  CHECK(result.rowptrs && result.colind && result.values);
  return result;
}

arrays arrays_of(SUNMatrix A) {
  CHECK(A);
  arrays copy = arrays_new(SUNMatrix_cuSparse_NumBlocks(A), SUNMatrix_cuSparse_BlockRows(A),
                           SUNMatrix_cuSparse_BlockColumns(A), SUNMatrix_cuSparse_BlockNNZ(A));
  CHECK_OK(SUNMatrix_cuSparse_CopyFromDevice(A, copy.values, copy.rowptrs, copy.colind));
  return copy;
}

void arrays_free(arrays* copy) {
  free(copy->rowptrs);
  free(copy->colind);
  free(copy->values);
}

static SUNMatrix expand(const arrays* a) {
  SUNMatrix D = dense_new(a->blocks * a->rows, a->blocks * a->cols);
  for (int block = 0; block < a->blocks; block++) {
    for (int row = 0; row < a->rows; row++) {
      for (int k = a->rowptrs[row]; k < a->rowptrs[row + 1]; k++) {
        CHECK(a->colind[k] >= 0 && a->colind[k] < a->cols);
        SM_ELEMENT_D(D, block * a->rows + row, block * a->cols + a->colind[k]) +=
            a->values[block * a->stride + k];
      }
    }
  }
  return D;
}

static void draw_pattern(recipe shape, arrays* a) {
  int nnz = 0;
  for (int row = 0; row < shape.rows; row++) {
    for (int column = 0; column < shape.cols; column++) {
      if (test_random_real(0, 1) >= shape.density && !(shape.diagonal && row == column)) continue;
      const int place = shape.unsorted ? test_random_int(a->rowptrs[row], nnz) : nnz;
      a->colind[nnz++] = a->colind[place];
      a->colind[place] = column;
    }
    a->rowptrs[row + 1] = nnz;
  }
  a->stride = nnz + shape.spare;
}

static void draw_values(arrays* a, int dominant) {
  for (int block = 0; block < a->blocks; block++) {
    sunrealtype* values = a->values + (size_t)block * a->stride;
    for (int k = a->rowptrs[a->rows]; k < a->stride; k++) values[k] = NAN;
    for (int row = 0; row < a->rows; row++) {
      for (int k = a->rowptrs[row]; k < a->rowptrs[row + 1]; k++) {
        const int scale = dominant && a->colind[k] == row ? 10 * a->rows : 1;
        values[k] = random_value() * (sunrealtype)scale;
      }
    }
  }
}

sample sample_new(recipe shape) {
  const int blocks = shape.blocks ? shape.blocks : 1;
  sample s = {.rows = blocks * shape.rows, .cols = blocks * shape.cols, .dominant = shape.diagonal};
  s.stored = arrays_new(blocks, shape.rows, shape.cols, shape.rows * shape.cols + shape.spare);
  draw_pattern(shape, &s.stored);
  const int stride = s.stored.stride;
  s.matrix =
      shape.blocks
          ? SUNMatrix_cuSparse_NewBlockCSRWithMemory(blocks, shape.rows, shape.cols, stride,
                                                     test_memtype(), NULL, NULL, test_context())
          : SUNMatrix_cuSparse_NewCSRWithMemory(shape.rows, shape.cols, stride, test_memtype(),
                                                NULL, NULL, test_context());
  CHECK(s.matrix);
  sample_redraw(&s);
  return s;
}

void sample_redraw(sample* s) {
  draw_values(&s->stored, s->dominant);
  sample_upload(s);
}

/* Writes through the pointers, as users' kernels do, so the library is told nothing. */
void sample_upload(sample* s) {
  const arrays* a = &s->stored;
  const SUNMatrix_Content_cuSparse content = s->matrix->content;
  test_upload(content->rowptrs->ptr, a->rowptrs, (a->rows + 1) * sizeof(int));
  test_upload(content->colind->ptr, a->colind, a->stride * sizeof(int));
  test_upload(content->data->ptr, a->values, sizeof(sunrealtype) * a->blocks * a->stride);
  if (s->dense) SUNMatDestroy(s->dense);
  s->dense = expand(a);
  s->nnz = a->blocks * a->rowptrs[a->rows];
}

void sample_free(sample* s) {
  arrays now = arrays_of(s->matrix);
  CHECK(!memcmp(now.rowptrs, s->stored.rowptrs, (now.rows + 1) * sizeof(int)));
  CHECK(!memcmp(now.colind, s->stored.colind, now.stride * sizeof(int)));
  CHECK(!memcmp(now.values, s->stored.values, sizeof(sunrealtype) * now.blocks * now.stride));
  arrays_free(&now);
  arrays_free(&s->stored);
  SUNMatDestroy(s->matrix);
  SUNMatDestroy(s->dense);
}

SUNMatrix csr_new(int rows, int cols, const int* rowptrs, const int* colind,
                  const sunrealtype* values) {
  SUNMatrix A = SUNMatrix_cuSparse_NewCSRWithMemory(rows, cols, rowptrs[rows], test_memtype(), NULL,
                                                    NULL, test_context());
  CHECK(A);
  CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(A, values, rowptrs, colind));
  return A;
}

SUNMatrix dense_new(int rows, int cols) {
  SUNMatrix D = SUNDenseMatrix(rows, cols, test_context());
  CHECK(D);
  return D;
}

SUNMatrix dense_of(SUNMatrix A) {
  arrays copy = arrays_of(A);
  SUNMatrix D = expand(&copy);
  arrays_free(&copy);
  return D;
}

SUNMatrix dense_product(SUNMatrix left, SUNMatrix right) {
  SUNMatrix D = dense_new((int)SM_ROWS_D(left), (int)SM_COLUMNS_D(right));
  for (int j = 0; j < SM_COLUMNS_D(D); j++) {
    for (int k = 0; k < SM_COLUMNS_D(left); k++) {
      const sunrealtype factor = SM_ELEMENT_D(right, k, j);
      if (factor == 0) continue;
      for (int i = 0; i < SM_ROWS_D(D); i++)
        SM_ELEMENT_D(D, i, j) += SM_ELEMENT_D(left, i, k) * factor;
    }
  }
  return D;
}

SUNMatrix dense_transpose(SUNMatrix D) {
  SUNMatrix T = dense_new((int)SM_COLUMNS_D(D), (int)SM_ROWS_D(D));
  for (int j = 0; j < SM_COLUMNS_D(D); j++) {
    for (int i = 0; i < SM_ROWS_D(D); i++) SM_ELEMENT_D(T, j, i) = SM_ELEMENT_D(D, i, j);
  }
  return T;
}

SUNMatrix dense_random(int rows, int cols) {
  SUNMatrix D = dense_new(rows, cols);
  for (int k = 0; k < rows * cols; k++) SM_DATA_D(D)[k] = random_value();
  return D;
}

sunrealtype* dense_upload(SUNMatrix D, int offset) {
  sunrealtype* memory = test_alloc((SM_LDATA_D(D) + offset) * sizeof *memory);
  test_upload(memory + offset, SM_DATA_D(D), SM_LDATA_D(D) * sizeof *memory);
  return memory + offset;
}

void check_same_dense(SUNMatrix actual, SUNMatrix expected) {
  CHECK_EQ(SM_ROWS_D(actual), SM_ROWS_D(expected));
  CHECK_EQ(SM_COLUMNS_D(actual), SM_COLUMNS_D(expected));
  for (int j = 0; j < SM_COLUMNS_D(actual); j++) {
    for (int i = 0; i < SM_ROWS_D(actual); i++) {
      CHECK_MSG(SM_ELEMENT_D(actual, i, j) == SM_ELEMENT_D(expected, i, j),
                "entry (%d, %d) of %d by %d is %g, not %g", i, j, (int)SM_ROWS_D(actual),
                (int)SM_COLUMNS_D(actual), SM_ELEMENT_D(actual, i, j),
                SM_ELEMENT_D(expected, i, j));
    }
  }
}

void check_values(SUNMatrix A, SUNMatrix expected) {
  SUNMatrix actual = dense_of(A);
  check_same_dense(actual, expected);
  SUNMatDestroy(actual);
}

void check_result(SUNMatrix A, SUNMatrix expected, int nnz) {
  check_values(A, expected);
  CHECK_EQ(SUNMatrix_cuSparse_NNZ(A), nnz);
  CHECK_OK(SUNMatZero(A));
  arrays copy = arrays_of(A);
  CHECK_EQ(copy.blocks * copy.rowptrs[copy.rows], nnz);
  for (int row = 0; row < copy.rows; row++) {
    for (int k = copy.rowptrs[row] + 1; k < copy.rowptrs[row + 1]; k++) {
      CHECK(copy.colind[k - 1] < copy.colind[k]);
    }
  }
  arrays_free(&copy);
}
