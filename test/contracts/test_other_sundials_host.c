/* A SUNDIALS of the same release but with other types. This program defines the two functions by
 * which the library recognises that, and has them write what such a SUNDIALS would. */
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include <sundials/sundials_dense.h>

#include "trial.h"

static size_t real_bytes, index_bytes;

/* For a zero matrix of one entry. */
void SUNDlsMat_denseAddIdentity(sunrealtype** a, sunindextype n) {
  (void)n;
  const float narrow = 1;
  const double wide = 1;
  memcpy(a[0], real_bytes == sizeof narrow ? (const void*)&narrow : (const void*)&wide, real_bytes);
}

sunindextype SUNDlsMat_denseGETRF(sunrealtype** a, sunindextype m, sunindextype n,
                                  sunindextype* p) {
  (void)a, (void)m, (void)n;
  memset(p, 0, index_bytes);
  return 0;
}

/* The message goes to standard error, since such a context cannot be trusted. */
static void check_refused(const char* expected) {
  FILE* log = tmpfile();
  const int saved = dup(STDERR_FILENO);
  CHECK(log && saved >= 0 && dup2(fileno(log), STDERR_FILENO) >= 0);
  N_Vector v = N_VNew_Batch(2, 2, SUNMEMTYPE_HOST, NULL, test_context());
  SUNMatrix A =
      SUNMatrix_cuSparse_NewCSRWithMemory(2, 2, 2, SUNMEMTYPE_HOST, NULL, NULL, test_context());
  CHECK(dup2(saved, STDERR_FILENO) >= 0 && close(saved) == 0);
  char message[400] = "";
  CHECK(fseek(log, 0, SEEK_SET) == 0 && fgets(message, sizeof message, log) && fclose(log) == 0);
  CHECK(!v && !A);
  CHECK_MSG(strstr(message, expected), "the message is: %s", message);
}

TEST(another_precision_is_named) {
  real_bytes = sizeof(sunrealtype) == 8 ? 4 : 8;
  index_bytes = sizeof(sunindextype);
  check_refused("in another precision");
}

TEST(another_index_size_is_named) {
  real_bytes = sizeof(sunrealtype);
  index_bytes = sizeof(sunindextype) == 8 ? 4 : 8;
  check_refused(index_bytes == 8 ? "has 64-bit indices" : "has 32-bit indices");
}
