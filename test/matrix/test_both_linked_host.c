/* A program that has SUNDIALS' own module loaded as well. An empty library stands in for it. */
#include <dlfcn.h>

#include "matrix/sample.h"

static SUNMatrix new_matrix(void) {
  return SUNMatrix_cuSparse_NewCSRWithMemory(2, 2, 2, SUNMEMTYPE_HOST, NULL, NULL, test_context());
}

TEST(constructors_refuse_while_it_is_loaded) {
#ifndef SMC_HAVE_DL_ITERATE_PHDR
  test_skip("this system does not list a program's libraries");
#endif
  void* library = dlopen(STAND_IN_LIBRARY, RTLD_NOW);
  CHECK_MSG(library, "%s", dlerror());
  CHECK(!new_matrix());
  CHECK_ERROR("sundials_sunmatrixcusparse is linked as well");
  CHECK_OK(dlclose(library));
  SUNMatrix A = new_matrix();
  CHECK(A);
  SUNMatDestroy(A);
}
