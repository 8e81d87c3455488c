#include "vector/twin.h"

twin twin_new(int nblocks, int blocksize) {
  const twin pair = {N_VNew_Batch(nblocks, blocksize, test_memtype(), NULL, test_context()),
                     N_VNew_Serial((sunindextype)nblocks * blocksize, test_context())};
  CHECK(pair.ours && pair.serial);
  for (sunindextype i = 0; i < N_VGetLength(pair.serial); i++) {
    NV_Ith_S(pair.serial, i) =
        (sunrealtype)((test_random_bits() & 1 ? 1 : -1) * test_random_real(0.5, 2));
  }
  twin_upload(pair);
  return pair;
}

void twin_set(twin pair, sunindextype i, sunrealtype value) {
  NV_Ith_S(pair.serial, i) = value;
  test_upload(N_VGetData_Batch(pair.ours) + i, &value, sizeof value);
}

void twin_upload(twin pair) {
  CHECK_OK(N_VCopyFromHost_Batch(pair.ours, NV_DATA_S(pair.serial)));
}

void twin_check(twin pair, double roundoffs) {
  N_Vector found = N_VClone(pair.serial);
  CHECK_OK(N_VCopyToHost_Batch(pair.ours, NV_DATA_S(found)));
  for (sunindextype i = 0; i < N_VGetLength(found); i++) {
    CHECK_CLOSE(NV_Ith_S(found, i), NV_Ith_S(pair.serial, i), roundoffs * SUN_UNIT_ROUNDOFF);
  }
  N_VDestroy(found);
}

void twin_free(twin pair) {
  N_VDestroy(pair.ours);
  N_VDestroy(pair.serial);
}
