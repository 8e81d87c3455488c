/* Every operation against SUNDIALS' serial vector. */
#include <math.h>

#include "vector/twin.h"

/* Around a warp, a tile, and the sizes at which threads and thread blocks multiply. */
static const int lengths[] = {1, 7, 33, 1023, 1024, 1025, 70001, 600011};
enum { LENGTHS = sizeof lengths / sizeof *lengths };

/* More than two launches' worth. */
enum { MANY = 19 };

/* Runs a statement on the batch vectors and then on the serial ones, with V(pair) as the vector. */
#define V(pair) (serial_turn ? (pair).serial : (pair).ours)
#define ON_BOTH(statement)                                                                         \
  for (int serial_turn = 0; serial_turn < 2; serial_turn++) {                                      \
    statement;                                                                                     \
  }

/* x, y and z may be the same pair. */
static void check_streaming(twin x, twin y, twin z) {
  static const sunrealtype factors[][2] = {{1.5, -0.25}, {0.5, 0.5}, {0.75, -0.75}, {0, 1}};
  for (int k = 0; k < 4; k++) {
    ON_BOTH(N_VLinearSum(factors[k][0], V(x), factors[k][1], V(y), V(z)));
    twin_check(z, 8);
    twin_upload(z);
  }
  ON_BOTH(N_VAbs(V(x), V(z)));
  twin_check(z, 0);
  ON_BOTH(N_VAddConst(V(x), 7, V(z)));
  twin_check(z, 0);
  ON_BOTH(N_VScale(-3, V(x), V(z)));
  twin_check(z, 0);
  ON_BOTH(N_VProd(V(x), V(y), V(z)));
  twin_check(z, 0);
  ON_BOTH(N_VDiv(V(x), V(y), V(z)));
  twin_check(z, 0);
  ON_BOTH(N_VInv(V(x), V(z)));
  twin_check(z, 0);
  ON_BOTH(N_VCompare(1, V(x), V(z)));
  twin_check(z, 0);
  ON_BOTH(N_VConst(2.5, V(z)));
  twin_check(z, 0);
}

TEST(streaming_operations) {
  for (int k = 0; k < LENGTHS; k++) {
    const twin x = twin_new(lengths[k], 1), y = twin_new(lengths[k], 1),
               z = twin_new(lengths[k], 1);
    check_streaming(x, y, z);
    twin_free(x), twin_free(y), twin_free(z);
  }
}

TEST(an_output_may_be_an_input) {
  const twin x = twin_new(700, 3), y = twin_new(700, 3);
  check_streaming(x, y, x);
  check_streaming(x, y, y);
  check_streaming(x, x, x);
  twin_free(x), twin_free(y);
}

TEST(a_difference_quotient_of_equal_vectors_is_zero) {
  const twin x = twin_new(100, 3), z = twin_new(100, 3);
  const sunrealtype large = SUN_RCONST(1e8) / 3;
  N_VLinearSum(large, x.ours, -large, x.ours, z.ours);
  CHECK(N_VMaxNorm(z.ours) == 0);
  twin_free(x), twin_free(z);
}

TEST(reductions) {
  for (int k = 0; k < LENGTHS; k++) {
    const twin x = twin_new(lengths[k], 1), y = twin_new(lengths[k], 1),
               m = twin_new(lengths[k], 1);
    /* The serial vector sums from left to right, so its error grows with the length. */
    const double tolerance = 8 * sqrt(lengths[k]) * SUN_UNIT_ROUNDOFF;
    CHECK_OK(N_VSetNorm_Batch(x.ours, SUNBATCH_NORM_GLOBAL));
    CHECK(N_VMaxNorm(x.ours) == N_VMaxNorm(x.serial));
    CHECK(N_VMin(x.ours) == N_VMin(x.serial));
    CHECK(N_VMinQuotient(x.ours, y.ours) == N_VMinQuotient(x.serial, y.serial));
    CHECK_RELATIVE(N_VL1Norm(x.ours), N_VL1Norm(x.serial), tolerance);
    CHECK_CLOSE(N_VDotProd(x.ours, y.ours), N_VDotProd(x.serial, y.serial),
                tolerance * sqrt(lengths[k]));
    CHECK_RELATIVE(N_VWL2Norm(x.ours, y.ours), N_VWL2Norm(x.serial, y.serial), tolerance);
    CHECK_RELATIVE(N_VWrmsNorm(x.ours, y.ours), N_VWrmsNorm(x.serial, y.serial), tolerance);
    CHECK_RELATIVE(N_VWrmsNormMask(x.ours, y.ours, m.ours),
                   N_VWrmsNormMask(x.serial, y.serial, m.serial), tolerance);
    CHECK_RELATIVE(N_VWSqrSumLocal(x.ours, y.ours), N_VWSqrSumLocal(x.serial, y.serial), tolerance);
    CHECK_RELATIVE(N_VWSqrSumMaskLocal(x.ours, y.ours, m.ours),
                   N_VWSqrSumMaskLocal(x.serial, y.serial, m.serial), tolerance);
    twin_set(x, lengths[k] - 1, -9);
    CHECK(N_VMaxNorm(x.ours) == 9 && N_VMin(x.ours) == -9);
    twin_free(x), twin_free(y), twin_free(m);
  }
}

TEST(min_quotient_skips_zero_denominators) {
  const twin x = twin_new(50, 2), y = twin_new(50, 2);
  ON_BOTH(N_VConst(0, V(y)));
  CHECK(N_VMinQuotient(x.ours, y.ours) == SUN_BIG_REAL);
  twin_set(y, 17, 4);
  CHECK(N_VMinQuotient(x.ours, y.ours) == NV_Ith_S(x.serial, 17) / 4);
  twin_free(x), twin_free(y);
}

TEST(invert_test_leaves_zeros_alone) {
  const twin x = twin_new(900, 3), z = twin_new(900, 3);
  ON_BOTH(CHECK(N_VInvTest(V(x), V(z))));
  twin_check(z, 0);
  twin_set(x, 2000, 0);
  ON_BOTH(CHECK(!N_VInvTest(V(x), V(z))));
  twin_check(z, 0);
  ON_BOTH(CHECK(!N_VInvTest(V(x), V(x))));
  twin_check(x, 0);
  twin_free(x), twin_free(z);
}

TEST(every_constraint_against_every_sign) {
  const twin c = twin_new(5, 3), x = twin_new(5, 3), m = twin_new(5, 3);
  for (int constraint = -2; constraint <= 2; constraint++) {
    for (int sign = -1; sign <= 1; sign++) {
      ON_BOTH(N_VConst(0, V(c)));
      twin_set(c, 11, (sunrealtype)constraint);
      twin_set(x, 11, (sunrealtype)sign);
      CHECK_EQ(N_VConstrMask(c.ours, x.ours, m.ours), N_VConstrMask(c.serial, x.serial, m.serial));
      twin_check(m, 0);
    }
  }
  twin_free(c), twin_free(x), twin_free(m);
}

typedef struct twins {
  N_Vector ours[MANY];
  N_Vector serial[MANY];
} twins;

static twins twins_new(void) {
  twins all;
  for (int k = 0; k < MANY; k++) {
    const twin pair = twin_new(431, 5);
    all.ours[k] = pair.ours;
    all.serial[k] = pair.serial;
  }
  return all;
}

/* Also removes the difference, so that each operation is judged alone. */
static void twins_check(const twins* all) {
  for (int k = 0; k < MANY; k++) {
    twin_check((twin){all->ours[k], all->serial[k]}, 64 * MANY);
    twin_upload((twin){all->ours[k], all->serial[k]});
  }
}

static void twins_free(const twins* all) {
  for (int k = 0; k < MANY; k++) twin_free((twin){all->ours[k], all->serial[k]});
}

/* The serial vector's fused operations are off, so SUNDIALS runs their definitions as loops. */
TEST(fused_and_array_operations) {
  static const int counts[] = {1, 2, 8, 9, MANY};
  sunrealtype c[MANY];
  for (int k = 0; k < MANY; k++) c[k] = (sunrealtype)test_random_real(-1, 1);
  for (int k = 0; k < 5; k++) {
    const int n = counts[k];
    twins x = twins_new(), y = twins_new(), z = twins_new();
    ON_BOTH(CHECK_OK(N_VLinearCombination(n, c, V(x), V(z)[0])));
    ON_BOTH(CHECK_OK(N_VLinearCombination(n, c, V(y), V(y)[0])));
    twins_check(&y), twins_check(&z);
    ON_BOTH(CHECK_OK(N_VScaleAddMulti(n, c, V(x)[0], V(y), V(z))));
    ON_BOTH(CHECK_OK(N_VScaleAddMulti(n, c, V(x)[1], V(y), V(y))));
    twins_check(&y), twins_check(&z);
    ON_BOTH(CHECK_OK(N_VLinearSumVectorArray(n, 2, V(x), -1, V(y), V(z))));
    ON_BOTH(CHECK_OK(N_VScaleVectorArray(n, c, V(x), V(y))));
    ON_BOTH(CHECK_OK(N_VConstVectorArray(n, 3, V(x))));
    twins_check(&x), twins_check(&y), twins_check(&z);
    twins_free(&x), twins_free(&y), twins_free(&z);
  }
}

TEST(operations_on_arrays_of_arrays) {
  sunrealtype c[2] = {0.5, -2};
  twins x = twins_new(), y = twins_new(), z = twins_new();
  ON_BOTH(CHECK_OK(N_VLinearCombinationVectorArray(3, 2, c, (N_Vector*[]){V(x), V(y)}, V(z))));
  twins_check(&z);
  ON_BOTH(CHECK_OK(N_VScaleAddMultiVectorArray(3, 2, c, V(x), (N_Vector*[]){V(y), V(z)},
                                               (N_Vector*[]){V(y), V(z)})));
  twins_check(&y), twins_check(&z);
  twins_free(&x), twins_free(&y), twins_free(&z);
}

TEST(an_array_operation_may_read_what_it_has_written) {
  twins x = twins_new();
  sunrealtype c[MANY];
  for (int k = 0; k < MANY; k++) c[k] = k % 2 ? -1.25 : 0.75;
  ON_BOTH(CHECK_OK(N_VScaleVectorArray(MANY - 1, c, V(x) + 1, V(x))));
  twins_check(&x);
  ON_BOTH(CHECK_OK(N_VScaleVectorArray(MANY - 1, c, V(x), V(x) + 1)));
  twins_check(&x);
  twins_free(&x);
}

TEST(several_reductions_equal_single_ones) {
  twins x = twins_new(), w = twins_new();
  sunrealtype dots[MANY], norms[MANY], masked[MANY];
  CHECK_OK(N_VDotProdMulti(MANY, x.ours[0], w.ours, dots));
  CHECK_OK(N_VWrmsNormVectorArray(MANY, x.ours, w.ours, norms));
  CHECK_OK(N_VWrmsNormMaskVectorArray(MANY, x.ours, w.ours, w.ours[3], masked));
  for (int k = 0; k < MANY; k++) {
    CHECK_CLOSE(dots[k], N_VDotProd(x.serial[0], w.serial[k]), 4096 * SUN_UNIT_ROUNDOFF);
    CHECK(norms[k] == N_VWrmsNorm(x.ours[k], w.ours[k]));
    CHECK(masked[k] == N_VWrmsNormMask(x.ours[k], w.ours[k], w.ours[3]));
  }
  twins_free(&x), twins_free(&w);
}
