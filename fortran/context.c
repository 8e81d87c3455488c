/* Fortran cannot call SUNContext_Create itself: the type of its communicator depends on whether
 * SUNDIALS was built with MPI, and on which MPI. */
#include <sundials/sundials_context.h>

SUNErrCode SUNBatch_CreateContext(SUNContext* ctx) {
  return SUNContext_Create(SUN_COMM_NULL, ctx);
}
