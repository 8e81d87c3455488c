/* What the constructor, the settings, Setup and Solve refuse. */
#include <math.h>

#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_spgmr.h>
#include <sunmatrix/sunmatrix_dense.h>

#include "systems.h"

/* With these checks, SUNDIALS' constructors stop at any error in the context. */
#ifdef SUNDIALS_ENABLE_ERROR_CHECKS
static const bool sundials_checks_errors = true;
#else
static const bool sundials_checks_errors = false;
#endif

TEST(the_constructor_refuses_bad_arguments) {
  SUNContext ctx = test_context();
  fixture f = fixture_open(sparse_grid(1, 2, true), SUNKRYLOV_GMRES, SUNKRYLOV_PREC_NONE);
  SUNMatrix wide = SUNMatrix_cuSparse_NewCSRWithMemory(4, 5, 4, test_memtype(), NULL, NULL, ctx);
  SUNMatrix foreign = SUNDenseMatrix(4, 4, ctx);
  N_Vector longer = N_VNew_Batch(1, 5, test_memtype(), NULL, ctx);
  CHECK_REFUSED(!SUNLinSol_SparseKrylov(f.x, f.A, (int)METHODS, 0, 0, ctx), "SUNKrylovMethod");
  CHECK_REFUSED(!SUNLinSol_SparseKrylov(f.x, f.A, 0, (int)KINDS, 0, ctx),
                "SUNKrylovPreconditioner");
  CHECK_REFUSED(!SUNLinSol_SparseKrylov(f.x, f.A, 0, -1, 0, ctx), "SUNKrylovPreconditioner");
  CHECK_REFUSED(!SUNLinSol_SparseKrylov(f.x, wide, 0, 0, 0, ctx), "square");
  CHECK_REFUSED(!SUNLinSol_SparseKrylov(f.x, foreign, 0, 0, 0, ctx), "matrix");
  CHECK_REFUSED(!SUNLinSol_SparseKrylov(longer, f.A, 0, 0, 0, ctx), "5");
  CHECK_REFUSED(!SUNLinSol_SparseKrylov(NULL, f.A, 0, 0, 0, ctx), "NULL");
  CHECK(!SUNLinSol_SparseKrylov(f.x, NULL, 0, 0, 0, ctx));
  CHECK(!SUNLinSol_SparseKrylov(f.x, f.A, 0, 0, 0, NULL));
  CHECK(!SUNLinSol_SparseKrylov(f.x, wide, 0, 0, 0, ctx));
  SUNLinearSolver after_an_error = SUNLinSol_SparseKrylov(f.x, f.A, 0, 0, 0, ctx);
  CHECK_EQ(!after_an_error, sundials_checks_errors);
  if (!after_an_error) CHECK_ERROR("earlier error");
  SUNLinSolFree(after_an_error);
  N_VDestroy(longer);
  SUNMatDestroy(foreign);
  SUNMatDestroy(wide);
  fixture_close(&f);
}

TEST(settings_that_make_no_sense_are_refused) {
  fixture cg = fixture_open(sparse_grid(1, 3, true), SUNKRYLOV_CG, SUNKRYLOV_PREC_JACOBI);
  CHECK_REFUSED(SUNLinSol_SparseKrylov_SetMaxRestarts(cg.solver, 1), "GMRES");
  CHECK_REFUSED(SUNLinSol_SparseKrylov_SetPrecType(cg.solver, SUN_PREC_RIGHT), "CG");
  CHECK_REFUSED(SUNLinSol_SparseKrylov_SetColoring(cg.solver, SUNTRUE), "ILU(0)");
  CHECK_REFUSED(SUNLinSol_SparseKrylov_SetBlockSize(cg.solver, 3), "BATCHLU");
  CHECK_REFUSED(SUNLinSol_SparseKrylov_SetDropTolerance(cg.solver, 1), "BATCHLU");
  CHECK_REFUSED(SUNLinSol_SparseKrylov_GetFailedRow(cg.solver, NULL), "NULL");
  CHECK_REFUSED(SUNLinSol_SparseKrylov_GetNumAnalyses(cg.solver, NULL), "NULL");
  fixture_check_solves(&cg);
  fixture_close(&cg);

  fixture f = fixture_open(sparse_grid(1, 3, true), SUNKRYLOV_GMRES, SUNKRYLOV_PREC_BATCHLU);
  CHECK_REFUSED(SUNLinSol_SparseKrylov_SetMaxRestarts(f.solver, -1), "-1");
  CHECK_REFUSED(SUNLinSol_SparseKrylov_SetPrecType(f.solver, SUN_PREC_BOTH), "SUN_PREC_LEFT");
  CHECK_REFUSED(SUNLinSol_SparseKrylov_SetBlockSize(f.solver, -3), "negative");
  CHECK_REFUSED(SUNLinSol_SparseKrylov_SetDropTolerance(f.solver, NAN), "nan");
  CHECK_OK(SUNLinSol_SparseKrylov_SetBlockSize(f.solver, 2));
  CHECK_REFUSED(SUNLinSolSetup(f.solver, f.A) < 0, "does not divide");
  SUNLinearSolver stock = SUNLinSol_SPGMR(f.x, SUN_PREC_NONE, 0, test_context());
  CHECK_REFUSED(SUNLinSol_SparseKrylov_SetMaxRestarts(stock, 1), "SUNLinSol_SparseKrylov");
  SUNLinSolFree(stock);
  fixture_close(&f);
}

TEST(setup_and_solve_refuse_bad_operands) {
  const int refusal = SUN_ERR_ARG_INCOMPATIBLE;
  fixture f = fixture_open(sparse_grid(2, 3, true), SUNKRYLOV_GMRES, SUNKRYLOV_PREC_ILU0);
  CHECK_REFUSED(fixture_solve(&f, TIGHT) == refusal, "SUNLinSolSetup");
  fixture_check_solves(&f);

  N_Vector other = N_VNew_Batch(2, 9, test_memtype(), NULL, test_context());
  N_Vector shorter = N_VNew_Batch(1, 9, test_memtype(), NULL, test_context());
  N_Vector serial = N_VNew_Serial(18, test_context());
  CHECK_OK(N_VSetLayout_Batch(other, SUNBATCH_SPECIES_MAJOR));
  CHECK_REFUSED(SUNLinSolSolve(f.solver, f.A, f.x, other, 1) == refusal, "layout");
  CHECK_REFUSED(SUNLinSolSolve(f.solver, f.A, shorter, f.b, 1) == refusal, "the solution");
  CHECK_REFUSED(SUNLinSolSolve(f.solver, f.A, f.x, serial, 1) == refusal, "the right-hand side");
  CHECK_REFUSED(fixture_solve(&f, -1) == refusal, "tolerance");
  CHECK_REFUSED(fixture_solve(&f, NAN) == refusal, "tolerance");
  CHECK_EQ(SUNLinSolSolve(f.solver, NULL, f.x, f.b, 1), refusal);
  fixture_check_solution(&f, 50 * TIGHT);

  int* column = &f.s.columns[f.s.rowptrs[4]];
  const int good_column = *column;
  *column = 9;
  test_upload(SUNMatrix_cuSparse_IndexValues(f.A), f.s.columns, f.s.nnz * sizeof(int));
  CHECK_REFUSED(SUNLinSolSetup(f.solver, f.A) < 0, "row 4");
  CHECK_REFUSED(fixture_solve(&f, TIGHT) == refusal, "SUNLinSolSetup");
  *column = good_column;
  fixture_upload(&f);
  fixture_check_solves(&f);
  N_VDestroy(serial);
  N_VDestroy(shorter);
  N_VDestroy(other);
  fixture_close(&f);
}
