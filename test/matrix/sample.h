/* Random block matrices in host arrays, and the same matrices as ours and as SUNDIALS' dense. */
#ifndef TEST_MATRIX_SAMPLE_H
#define TEST_MATRIX_SAMPLE_H

#include <nvector/nvector_serial.h>
#include <sunmatrix/sunmatrix_cusparse.h>
#include <sunmatrix/sunmatrix_dense.h>

#include "support/test.h"

#ifdef __cplusplus
extern "C" {
#endif

#define HAVE_TRANSPOSED_PRODUCT (SUNDIALS_VERSION_MAJOR > 7 || SUNDIALS_VERSION_MINOR >= 3)

typedef struct sample {
  int format;
  int nblocks;
  int rows;
  int cols;
  int room; /* the matrix's blocknnz */
  int* rowptrs;
  int* colind;
  sunrealtype* values;
} sample;

typedef struct sample_options {
  int nblocks; /* 0 makes plain CSR */
  int rows;
  int cols;       /* 0 makes it square */
  double density; /* off the diagonal, and on it if that is optional */
  int spare;
  int shuffled;
  int optional_diagonal;
} sample_options;

/* Values lie between -1 and 1. Spare columns are far out of range. */
sample sample_random(sample_options options);
/* Random values on a given square pattern. */
sample sample_with_pattern(int nblocks, int rows, int room, const int* rowptrs, const int* colind);
/* What a matrix holds now. */
sample sample_download(SUNMatrix A);
void sample_free(sample matrix);

SUNMatrix sample_matrix(sample matrix);
void sample_upload(sample matrix, SUNMatrix A);
/* The whole block-diagonal matrix. */
SUNMatrix sample_dense(sample matrix);

/* A equals the dense matrix, to a few roundoffs. */
void check_against_dense(SUNMatrix A, SUNMatrix dense);
/* A's arrays are the sample's, bit for bit. */
void check_unchanged(SUNMatrix A, sample matrix);
/* Multiplies a random vector by A, and compares with dense products of the sample's blocks. */
void check_product(SUNMatrix A, sample matrix, SUNBatchLayout layout, int transposed);

/* A batch vector of equal entries. */
N_Vector constant_vector(int nblocks, int blocksize, sunrealtype value);

#ifdef __cplusplus
}
#endif

#endif
