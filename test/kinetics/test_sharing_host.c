/* How the kinetics program shares cells among ranks. */
#include "ranks.h"
#include "support/test.h"

enum { CELLS = 1 << 18, MOST_RANKS = 16 };

/* The hard cells are `count` cells, `spacing` apart. No rank gets a third more than its share. */
static void check_spread(int count, int spacing) {
  for (int ranks = 2; ranks <= MOST_RANKS; ranks++) {
    int hard[MOST_RANKS] = {0};
    for (int i = 0; i < count; i++) {
      const int owner = kin_owner(5 + i * spacing, 1, ranks);
      CHECK(owner >= 0 && owner < ranks);
      hard[owner]++;
    }
    for (int rank = 0; rank < ranks; rank++)
      CHECK_MSG(3 * hard[rank] * ranks <= 4 * count, "rank %d of %d has %d of %d cells, %d apart",
                rank, ranks, hard[rank], count, spacing);
  }
}

TEST_HOST(a_hot_spot) {
  check_spread(200, 1);
}

TEST_HOST(a_flame_sheet_across_the_rows_of_a_mesh) {
  for (int row = 16; row <= 128; row += 8) check_spread(CELLS / row, row);
}
