/* Random numbers from POSIX's 48-bit generator, whose sequence is the same on every system. */
#include "support/test.h"

#include <stdlib.h>

static unsigned short state[3];

void test_seed(uint64_t seed) {
  /* An odd multiplier spreads consecutive seeds over the state, which takes the top 48 bits. */
  uint64_t spread = (seed + 1) * UINT64_C(0x9e3779b97f4a7c15);
  for (int i = 0; i < 3; i++) state[i] = (unsigned short)(spread >> (16 * (i + 1)));
}

uint64_t test_random_bits(void) {
  uint64_t high = (uint32_t)jrand48(state);
  return high << 32 | (uint32_t)jrand48(state);
}

double test_random_real(double low, double high) {
  return low + (high - low) * erand48(state);
}

int test_random_int(int low, int high) {
  return (int)(low + (int64_t)(erand48(state) * ((double)high - low + 1)));
}
