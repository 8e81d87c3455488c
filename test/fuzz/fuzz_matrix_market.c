/* Any bytes give a message, or finite blocks with a sorted pattern that holds the diagonal. */
#undef NDEBUG
#include <assert.h>
#include <math.h>
#include <stdint.h>

#include "support/matrix_market.h"

enum { MAX_VALUES = 4096 };

static void check_samples(const block_samples* samples) {
  assert(samples->count >= 1 && samples->count * samples->entries <= MAX_VALUES);
  assert(samples->row_pointers[0] == 0 && samples->row_pointers[samples->rows] == samples->entries);
  for (int row = 0; row < samples->rows; row++) {
    int previous = -1, diagonals = 0;
    for (int k = samples->row_pointers[row]; k < samples->row_pointers[row + 1]; k++) {
      assert(previous < samples->columns[k] && samples->columns[k] < samples->rows);
      previous = samples->columns[k];
      diagonals += previous == row;
    }
    assert(diagonals == 1);
  }
  for (int k = 0; k < samples->count * samples->entries; k++) assert(isfinite(samples->values[k]));
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  for (int block_size = 0; block_size <= 2; block_size += 2) {
    FILE* file = fmemopen((void*)data, size, "r");
    if (!file) continue;
    block_samples samples;
    char error[MARKET_ERROR_SIZE] = "";
    if (market_read(file, (market_options){block_size, MAX_VALUES}, &samples, error))
      check_samples(&samples);
    else
      assert(error[0] && !samples.values);
    block_samples_free(&samples);
    fclose(file);
  }
  return 0;
}
