#include "matrix/sample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WILD_COLUMN = 1 << 30 };

static size_t value_count(sample matrix) {
  return (size_t)matrix.nblocks * matrix.room;
}

static sample allocate(int format, int nblocks, int rows, int cols, int room) {
  sample matrix = {format, nblocks, rows, cols, room, NULL, NULL, NULL};
  matrix.rowptrs = calloc((size_t)rows + 1, sizeof(int));
  matrix.colind = calloc((size_t)room + 1, sizeof(int));
  matrix.values = calloc(value_count(matrix) + 1, sizeof(sunrealtype));
  CHECK(matrix.rowptrs && matrix.colind && matrix.values);
  return matrix;
}

sample sample_with_pattern(int nblocks, int rows, int room, const int* rowptrs, const int* colind) {
  const sample matrix = allocate(nblocks ? SUNMAT_CUSPARSE_BCSR : SUNMAT_CUSPARSE_CSR,
                                 nblocks ? nblocks : 1, rows, rows, room);
  memcpy(matrix.rowptrs, rowptrs, ((size_t)rows + 1) * sizeof(int));
  for (int e = 0; e < room; e++) matrix.colind[e] = e < rowptrs[rows] ? colind[e] : WILD_COLUMN;
  for (size_t i = 0; i < value_count(matrix); i++) {
    matrix.values[i] = (sunrealtype)test_random_real(-1, 1);
  }
  return matrix;
}

static void shuffle(int* items, int count) {
  for (int i = count - 1; i > 0; i--) {
    const int j = test_random_int(0, i);
    const int item = items[i];
    items[i] = items[j];
    items[j] = item;
  }
}

sample sample_random(sample_options options) {
  const int cols = options.cols ? options.cols : options.rows;
  int* rowptrs = calloc((size_t)options.rows * (cols + 1) + 1, sizeof(int));
  CHECK(rowptrs);
  int* colind = rowptrs + options.rows + 1;
  int used = 0;
  for (int row = 0; row < options.rows; row++) {
    for (int column = 0; column < cols; column++) {
      if ((row == column && !options.optional_diagonal) ||
          test_random_real(0, 1) < options.density) {
        colind[used++] = column;
      }
    }
    rowptrs[row + 1] = used;
    if (options.shuffled) shuffle(colind + rowptrs[row], used - rowptrs[row]);
  }
  sample matrix =
      sample_with_pattern(options.nblocks, options.rows, used + options.spare, rowptrs, colind);
  matrix.cols = cols;
  free(rowptrs);
  return matrix;
}

sample sample_download(SUNMatrix A) {
  const sample matrix =
      allocate(SUNMatrix_cuSparse_SparseType(A), SUNMatrix_cuSparse_NumBlocks(A),
               SUNMatrix_cuSparse_BlockRows(A), SUNMatrix_cuSparse_BlockColumns(A),
               SUNMatrix_cuSparse_BlockNNZ(A));
  CHECK_OK(SUNMatrix_cuSparse_CopyFromDevice(A, matrix.values, matrix.rowptrs, matrix.colind));
  return matrix;
}

void sample_free(sample matrix) {
  free(matrix.rowptrs);
  free(matrix.colind);
  free(matrix.values);
}

SUNMatrix sample_matrix(sample matrix) {
  SUNMatrix A =
      matrix.format == SUNMAT_CUSPARSE_CSR
          ? SUNMatrix_cuSparse_NewCSRWithMemory(matrix.rows, matrix.cols, matrix.room,
                                                test_memtype(), NULL, NULL, test_context())
          : SUNMatrix_cuSparse_NewBlockCSRWithMemory(matrix.nblocks, matrix.rows, matrix.cols,
                                                     matrix.room, test_memtype(), NULL, NULL,
                                                     test_context());
  CHECK(A);
  sample_upload(matrix, A);
  return A;
}

void sample_upload(sample matrix, SUNMatrix A) {
  CHECK_OK(SUNMatrix_cuSparse_CopyToDevice(A, matrix.values, matrix.rowptrs, matrix.colind));
}

/* Puts one block into a dense matrix, with its corner at block position `at` of the diagonal. */
static void scatter_block(sample matrix, int block, SUNMatrix dense, sunindextype at) {
  for (int row = 0; row < matrix.rows; row++) {
    for (int e = matrix.rowptrs[row]; e < matrix.rowptrs[row + 1]; e++) {
      SM_ELEMENT_D(dense, at * matrix.rows + row, at * matrix.cols + matrix.colind[e]) =
          matrix.values[(size_t)block * matrix.room + e];
    }
  }
}

SUNMatrix sample_dense(sample matrix) {
  SUNMatrix dense = SUNDenseMatrix((sunindextype)matrix.nblocks * matrix.rows,
                                   (sunindextype)matrix.nblocks * matrix.cols, test_context());
  CHECK(dense);
  for (int block = 0; block < matrix.nblocks; block++) scatter_block(matrix, block, dense, block);
  return dense;
}

void check_against_dense(SUNMatrix A, SUNMatrix dense) {
  const sample found = sample_download(A);
  SUNMatrix found_dense = sample_dense(found);
  CHECK_EQ(SM_LDATA_D(found_dense), SM_LDATA_D(dense));
  for (sunindextype i = 0; i < SM_LDATA_D(dense); i++) {
    CHECK_CLOSE(SM_DATA_D(found_dense)[i], SM_DATA_D(dense)[i], 16 * SUN_UNIT_ROUNDOFF);
  }
  SUNMatDestroy(found_dense);
  sample_free(found);
}

void check_unchanged(SUNMatrix A, sample matrix) {
  const sample found = sample_download(A);
  CHECK_OK(memcmp(found.rowptrs, matrix.rowptrs, ((size_t)matrix.rows + 1) * sizeof(int)));
  CHECK_OK(memcmp(found.colind, matrix.colind, matrix.room * sizeof(int)));
  for (size_t i = 0; i < value_count(matrix); i++) CHECK(found.values[i] == matrix.values[i]);
  sample_free(found);
}

N_Vector constant_vector(int nblocks, int blocksize, sunrealtype value) {
  N_Vector v = N_VNew_Batch(nblocks, blocksize, test_memtype(), NULL, test_context());
  CHECK(v);
  N_VConst(value, v);
  return v;
}

static size_t place(SUNBatchLayout layout, int nblocks, int size, int block, int entry) {
  return layout == SUNBATCH_CELL_MAJOR ? (size_t)block * size + entry
                                       : (size_t)entry * nblocks + block;
}

static SUNErrCode multiply(SUNMatrix A, int transposed, N_Vector x, N_Vector y) {
#if HAVE_TRANSPOSED_PRODUCT
  if (transposed) return SUNMatHermitianTransposeVec(A, x, y);
#endif
  CHECK(!transposed);
  return SUNMatMatvec(A, x, y);
}

static void compare_blocks(sample matrix, SUNBatchLayout layout, int transposed,
                           const sunrealtype* x, const sunrealtype* y) {
  const int inputs = transposed ? matrix.rows : matrix.cols;
  const int outputs = transposed ? matrix.cols : matrix.rows;
  SUNMatrix dense = SUNDenseMatrix(matrix.rows, matrix.cols, test_context());
  N_Vector block_x = N_VNew_Serial(inputs, test_context());
  N_Vector block_y = N_VNew_Serial(outputs, test_context());
  for (int b = 0; b < matrix.nblocks; b++) {
    scatter_block(matrix, b, dense, 0);
    for (int i = 0; i < inputs; i++) {
      NV_Ith_S(block_x, i) = x[place(layout, matrix.nblocks, inputs, b, i)];
    }
    CHECK_OK(multiply(dense, transposed, block_x, block_y));
    for (int i = 0; i < outputs; i++) {
      CHECK_CLOSE(y[place(layout, matrix.nblocks, outputs, b, i)], NV_Ith_S(block_y, i),
                  2 * inputs * SUN_UNIT_ROUNDOFF);
    }
  }
  SUNMatDestroy(dense);
  N_VDestroy(block_x);
  N_VDestroy(block_y);
}

void check_product(SUNMatrix A, sample matrix, SUNBatchLayout layout, int transposed) {
  N_Vector x = constant_vector(matrix.nblocks, transposed ? matrix.rows : matrix.cols, 0);
  N_Vector y = constant_vector(matrix.nblocks, transposed ? matrix.cols : matrix.rows, NAN);
  CHECK_OK(N_VSetLayout_Batch(x, layout));
  CHECK_OK(N_VSetLayout_Batch(y, layout));
  sunrealtype* host_x = calloc((size_t)N_VGetLength(x) + N_VGetLength(y), sizeof *host_x);
  CHECK(host_x);
  sunrealtype* host_y = host_x + N_VGetLength(x);
  for (sunindextype i = 0; i < N_VGetLength(x); i++)
    host_x[i] = (sunrealtype)test_random_real(-1, 1);
  CHECK_OK(N_VCopyFromHost_Batch(x, host_x));
  CHECK_OK(multiply(A, transposed, x, y));
  CHECK_OK(N_VCopyToHost_Batch(y, host_y));
  compare_blocks(matrix, layout, transposed, host_x, host_y);
  free(host_x);
  N_VDestroy(x);
  N_VDestroy(y);
}
