/* Random matrices beside their dense twins. Values are small whole numbers and never zero, so sums
 * of products are exact in any order, and the twin shows the pattern too. */
#ifndef TEST_ALGEBRA_SAMPLE_H
#define TEST_ALGEBRA_SAMPLE_H

#include <sunmatrix/sunmatrix_cusparse_algebra.h>
#include <sunmatrix/sunmatrix_dense.h>

#include "support/test.h"

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

typedef struct recipe {
  int blocks; /* 0 for CSR */
  int rows;
  int cols;
  double density;
  int unsorted;
  int spare;    /* entries past the last row pointer, which hold NaN */
  int diagonal; /* store all of it, large enough to dominate each row and column */
} recipe;

/* A host copy of a matrix's arrays. */
typedef struct arrays {
  int blocks, rows, cols, stride;
  int* rowptrs;
  int* colind;
  sunrealtype* values;
} arrays;

typedef struct sample {
  SUNMatrix matrix;
  SUNMatrix dense;
  arrays stored;
  int rows, cols, nnz; /* of the whole matrix */
  int dominant;
} sample;

/* Shapes that every operation on one matrix must handle. */
extern const recipe recipes[];
extern const int recipe_count;

arrays arrays_of(SUNMatrix A);
void arrays_free(arrays* copy);

sample sample_new(recipe shape);
/* Draws new values for the same pattern. */
void sample_redraw(sample* s);
/* Uploads s->stored after the test has edited it. */
void sample_upload(sample* s);
/* Checks that the matrix still is what was uploaded. */
void sample_free(sample* s);

/* A CSR matrix from host arrays. */
SUNMatrix csr_new(int rows, int cols, const int* rowptrs, const int* colind,
                  const sunrealtype* values);

SUNMatrix dense_new(int rows, int cols);
SUNMatrix dense_of(SUNMatrix A);
SUNMatrix dense_product(SUNMatrix left, SUNMatrix right);
SUNMatrix dense_transpose(SUNMatrix D);
/* With whole numbers that are not zero. */
SUNMatrix dense_random(int rows, int cols);
/* A copy of the columns in the back end's memory, `offset` entries into an allocation. */
sunrealtype* dense_upload(SUNMatrix D, int offset);

void check_same_dense(SUNMatrix actual, SUNMatrix expected);
void check_values(SUNMatrix A, SUNMatrix expected);
/* Also that A has sorted rows, no spare room and nnz entries, which SUNMatZero keeps. Leaves A
 * zeroed. */
void check_result(SUNMatrix A, SUNMatrix expected, int nnz);

#endif
