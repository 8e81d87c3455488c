/* A block's solution is the same, to the bit, wherever it stands and in whatever batch. */
#include <string.h>

#include "batch.h"

static void copy_block(const batch* from, int source, batch* to, int target) {
  memcpy(to->values + (size_t)target * to->nnz, from->values + (size_t)source * to->nnz,
         to->nnz * sizeof(sunrealtype));
  memcpy(to->rhs + (size_t)target * to->n, from->rhs + (size_t)source * to->n,
         to->n * sizeof(sunrealtype));
}

TEST(a_solution_does_not_depend_on_position_or_batch) {
  const int sizes[] = {3, 11, 54, 101};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
    const int n = sizes[i];
    test_seed(i);
    batch few = batch_new(2, n, network_rule);
    test_seed(i);
    batch many = batch_new(4200, n, network_rule);
    copy_block(&few, 1, &many, 4177);
    batch_check_solves(&few, ROUNDING);
    batch_check_solves(&many, ROUNDING);
    for (int j = 0; j < n; j++) CHECK(few.solution[n + j] == many.solution[4177 * n + j]);
    batch_free(&few);
    batch_free(&many);
  }
}
