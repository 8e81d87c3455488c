/* The calls to cuSOLVER's batched QR, which NVIDIA has deprecated. */
#include "cuda/vendor.h"

#include "solver/batchqr.h"

#ifdef SMC_HAVE_CUSOLVERSP

static SUNErrCode open_handle(smc_batchqr* solver) {
  if (solver->content.cusolver_handle) return SUN_SUCCESS;
  SMC_TRY(SMC_VENDOR(solver->exec.sunctx, cusolverSpCreate, &solver->content.cusolver_handle));
  solver->owns_handle = SUNTRUE;
  return SUN_SUCCESS;
}

static SUNErrCode follow_stream(smc_batchqr* solver, cudaStream_t preferred) {
  SUNContext sunctx = solver->exec.sunctx;
  cusolverSpHandle_t handle = solver->content.cusolver_handle;
  if (solver->owns_handle) SMC_TRY(SMC_VENDOR(sunctx, cusolverSpSetStream, handle, preferred));
  return SMC_VENDOR(sunctx, cusolverSpGetStream, handle, &solver->exec.stream);
}

static void drop_analysis(smc_batchqr* solver) {
  if (!solver->content.info) return;
  (void)SMC_VENDOR(solver->exec.sunctx, cusolverSpDestroyCsrqrInfo, solver->content.info);
  solver->content.info = NULL;
}

static SUNErrCode analyse(smc_batchqr* solver, const smc_matrix* matrix) {
  SUNContext sunctx = solver->exec.sunctx;
  SUNLinearSolverContent_cuSolverSp_batchQR content = &solver->content;
  const int n = solver->pattern.rows;
  const int nnz = solver->pattern.nnz;
  drop_analysis(solver);
  SMC_TRY(SMC_VENDOR(sunctx, cusolverSpCreateCsrqrInfo, &content->info));
  SMC_TRY(SMC_VENDOR(sunctx, cusolverSpXcsrqrAnalysisBatched, content->cusolver_handle, n, n, nnz,
                     matrix->content.mat_descr, matrix->rowptrs,
                     smc_batchqr_columns(solver, matrix), content->info));
  return SMC_VENDOR(sunctx, SMC_REAL(cusolverSp, csrqrBufferInfoBatched), content->cusolver_handle,
                    n, n, nnz, matrix->content.mat_descr, smc_batchqr_values(solver, matrix),
                    matrix->rowptrs, smc_batchqr_columns(solver, matrix), matrix->content.nblocks,
                    content->info, &content->internal_size, &content->workspace_size);
}

static SUNErrCode solve(smc_batchqr* solver, const smc_matrix* matrix, const sunrealtype* b,
                        sunrealtype* x) {
  const int n = solver->pattern.rows;
  return SMC_VENDOR(solver->exec.sunctx, SMC_REAL(cusolverSp, csrqrsvBatched),
                    solver->content.cusolver_handle, n, n, solver->pattern.nnz,
                    matrix->content.mat_descr, smc_batchqr_values(solver, matrix), matrix->rowptrs,
                    smc_batchqr_columns(solver, matrix), b, x, matrix->content.nblocks,
                    solver->content.info, solver->content.workspace);
}

static void close_handle(smc_batchqr* solver) {
  drop_analysis(solver);
  if (solver->owns_handle) {
    (void)SMC_VENDOR(solver->exec.sunctx, cusolverSpDestroy, solver->content.cusolver_handle);
  }
}

const smc_qr_ops smc_cuda_qr = {.open = open_handle,
                                .follow_stream = follow_stream,
                                .analyse = analyse,
                                .solve = solve,
                                .close = close_handle};

#endif
