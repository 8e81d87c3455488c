/* The benchmark's Matrix Market reader. */
#include <string.h>

#include "support/matrix_market.h"
#include "support/test.h"

#define COORDINATES "%%MatrixMarket matrix coordinate real general\n"

static char error[MARKET_ERROR_SIZE];

static bool read_text(const char* text, int block_size, block_samples* samples) {
  FILE* file = tmpfile();
  CHECK(file != NULL);
  fputs(text, file);
  CHECK_OK(fseek(file, 0, SEEK_SET));
  bool good = market_read(file, (market_options){block_size, 1000}, samples, error);
  fclose(file);
  return good;
}

/* `expected` holds the dense blocks, row by row. */
static void check_blocks(const char* text, int block_size, int blocks, int n, int entries,
                         const double* expected) {
  block_samples samples;
  CHECK_MSG(read_text(text, block_size, &samples), "%s", error);
  CHECK_EQ(samples.count, blocks);
  CHECK_EQ(samples.rows, n);
  CHECK_EQ(samples.entries, entries);
  for (int block = 0; block < blocks; block++)
    for (int row = 0; row < n; row++) {
      int k = samples.row_pointers[row];
      for (int column = 0; column < n; column++) {
        bool stored = k < samples.row_pointers[row + 1] && samples.columns[k] == column;
        CHECK(stored || row != column);
        CHECK_CLOSE(stored ? samples.values[block * entries + k++] : 0, *expected++, 0);
      }
      CHECK_EQ(k, samples.row_pointers[row + 1]);
    }
  block_samples_free(&samples);
}

TEST(blocks_share_the_union_of_their_patterns_and_the_diagonal) {
  check_blocks(COORDINATES "% blocks 2 rows 2 nonzeros 1\n4 4 2\n4 3 7\n1 2 -5e-1\n", 0, 2, 2, 4,
               (double[]){0, -0.5, 0, 0, 0, 0, 7, 0});
}

TEST(the_option_overrides_the_comment) {
  check_blocks(COORDINATES "% blocks 1 rows 2\n2 2 2\n1 1 3\n2 2 4\n", 1, 2, 1, 1,
               (double[]){3, 4});
}

TEST(repeats_are_summed_and_stored_zeros_kept) {
  check_blocks(COORDINATES "2 2 3\n1 1 3\n2 1 0\n1 1 4\n", 2, 1, 2, 3, (double[]){7, 0, 0, 0});
}

TEST(case_blank_lines_and_carriage_returns_do_not_matter) {
  check_blocks(
      "%%matrixmarket MATRIX Coordinate INTEGER General\r\n%\r\n\r\n 1 1 1\r\n1\t1 9\r\n\r\n", 1, 1,
      1, 1, (double[]){9});
}

TEST(symmetric_files_are_mirrored) {
  check_blocks("%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 1 1\n2 1 5\n", 2, 1, 2, 4,
               (double[]){1, 5, 5, 0});
  check_blocks("%%MatrixMarket matrix coordinate real skew-symmetric\n2 2 1\n2 1 5\n", 2, 1, 2, 4,
               (double[]){0, -5, 5, 0});
}

TEST(arrays_are_column_major) {
  check_blocks("%%MatrixMarket matrix array real general\n2 2\n1\n0\n3\n4\n", 2, 1, 2, 3,
               (double[]){1, 3, 0, 4});
  check_blocks("%%MatrixMarket matrix array real symmetric\n2 2\n1\n2\n3\n", 2, 1, 2, 4,
               (double[]){1, 2, 2, 3});
  check_blocks("%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n2\n3\n", 3, 1, 3, 9,
               (double[]){0, -1, -2, 1, 0, -3, 2, 3, 0});
}

TEST(bad_files_are_refused_with_line_and_cause) {
  static const struct {
    const char* text;
    int block_size;
    const char* message;
  } files[] = {
      {"", 1, "empty"},
      {"1 1 1\n", 1, "line 1: expected a banner"},
      {"%%MatrixMarket matrix coordinate complex general\n", 1, "'complex'"},
      {"%%MatrixMarket matrix coordinate pattern general\n", 1, "'pattern'"},
      {"%%MatrixMarket matrix coordinate real hermitian\n", 1, "'hermitian'"},
      {COORDINATES, 1, "expected the numbers of rows"},
      {COORDINATES "0 0 0\n", 1, "line 2: expected the numbers of rows"},
      {COORDINATES "2 3 0\n", 1, "2 by 3, not square"},
      {COORDINATES "2 2 0\n", 0, "--block-size"},
      {COORDINATES "3 3 0\n", 2, "3 rows do not divide into blocks of 2"},
      {COORDINATES "2000000000 2000000000 0\n", 1, "too many"},
      {COORDINATES "1000 1000 1\n1 2 1\n", 2, "500 blocks of 3 entries are too many"},
      {COORDINATES "2 2 999999999999\n1 1 1\n", 2, "ends after 1 of its 999999999999"},
      {COORDINATES "2 2 1\n1 1 1\n2 2 1\n", 2, "line 4: there are more than the 1"},
      {COORDINATES "2 2 1\n0 1 1\n", 2, "line 3: entry (0, 1) is outside the matrix"},
      {COORDINATES "2 2 1\n1 2 1\n", 1, "entry (1, 2) is outside the diagonal blocks"},
      {COORDINATES "2 2 1\n1 1 nan\n", 2, "not finite"},
      {COORDINATES "2 2 2\n1 1 1e308\n1 1 1e308\n", 2, "overflow"},
      {COORDINATES "2 2 1\n1 1 1,5\n", 2, "line 3: expected a row, a column and a value"},
      {COORDINATES "2 2 1\n1 1.5 2\n", 2, "expected a row"},
      {COORDINATES "2 2 1\n1 1\n", 2, "expected a row"},
  };
  for (size_t i = 0; i < sizeof files / sizeof files[0]; i++) {
    block_samples samples;
    CHECK_MSG(!read_text(files[i].text, files[i].block_size, &samples), "file %zu was read", i);
    CHECK_MSG(strstr(error, files[i].message), "file %zu: %s", i, error);
    CHECK(samples.values == NULL);
  }
}
