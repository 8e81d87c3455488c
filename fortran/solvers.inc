! The linear solvers.

! sunlinsol/sunlinsol_batchlu.h

interface
  type(c_ptr) function SUNLinSol_BatchLU(y, A, sunctx) bind(C, name="SUNLinSol_BatchLU")
    import
    type(c_ptr), value :: y, A, sunctx
  end function

  integer(c_int) function SUNLinSol_BatchLU_SetSinglePrecisionFactors(S, on) &
      bind(C, name="SUNLinSol_BatchLU_SetSinglePrecisionFactors")
    import
    type(c_ptr), value :: S
    integer(c_int), value :: on
  end function

  integer(c_int) function SUNLinSol_BatchLU_SetCheckAllBlocks(S, on) &
      bind(C, name="SUNLinSol_BatchLU_SetCheckAllBlocks")
    import
    type(c_ptr), value :: S
    integer(c_int), value :: on
  end function

  integer(c_int) function SUNLinSol_BatchLU_GetFailedBlocks(S, count, blocks, capacity) &
      bind(C, name="SUNLinSol_BatchLU_GetFailedBlocks")
    import
    type(c_ptr), value :: S
    integer(c_int), intent(out) :: count
    integer(c_int), intent(out), optional :: blocks(*)
    integer(c_int), value :: capacity
  end function

  integer(c_int) function SUNLinSol_BatchLU_GetFill(S, entries) &
      bind(C, name="SUNLinSol_BatchLU_GetFill")
    import
    type(c_ptr), value :: S
    integer(c_long), intent(out) :: entries
  end function

  integer(c_int) function SUNLinSol_BatchLU_GetMemory(S, bytes) &
      bind(C, name="SUNLinSol_BatchLU_GetMemory")
    import
    type(c_ptr), value :: S
    integer(c_size_t), intent(out) :: bytes
  end function

  integer(c_int) function SUNLinSol_BatchLU_GetNumAnalyses(S, count) &
      bind(C, name="SUNLinSol_BatchLU_GetNumAnalyses")
    import
    type(c_ptr), value :: S
    integer(c_long), intent(out) :: count
  end function

  integer(c_int) function SUNLinSol_BatchLU_GetNumReusedAnalyses(S, count) &
      bind(C, name="SUNLinSol_BatchLU_GetNumReusedAnalyses")
    import
    type(c_ptr), value :: S
    integer(c_long), intent(out) :: count
  end function

  integer(c_int) function SUNLinSol_BatchLU_GetNumFallbacks(S, count) &
      bind(C, name="SUNLinSol_BatchLU_GetNumFallbacks")
    import
    type(c_ptr), value :: S
    integer(c_long), intent(out) :: count
  end function

  integer(c_int) function SUNLinSol_BatchLU_SetJacFn(A, jac) &
      bind(C, name="SUNLinSol_BatchLU_SetJacFn")
    import
    type(c_ptr), value :: A
    type(c_funptr), value :: jac
  end function

  integer(c_int) function SUNLinSol_BatchLU_CVodeLinSys(t, y, fy, A, jok, jcur, gamma, &
      user_data, tmp1, tmp2, tmp3) bind(C, name="SUNLinSol_BatchLU_CVodeLinSys")
    import
    real(sunrealtype), value :: t, gamma
    type(c_ptr), value :: y, fy, A, user_data, tmp1, tmp2, tmp3
    integer(c_int), value :: jok
    integer(c_int), intent(inout) :: jcur
  end function

  integer(c_int) function SUNLinSol_BatchLU_ARKodeLinSys(t, y, fy, A, M, jok, jcur, gamma, &
      user_data, tmp1, tmp2, tmp3) bind(C, name="SUNLinSol_BatchLU_ARKodeLinSys")
    import
    real(sunrealtype), value :: t, gamma
    type(c_ptr), value :: y, fy, A, M, user_data, tmp1, tmp2, tmp3
    integer(c_int), value :: jok
    integer(c_int), intent(inout) :: jcur
  end function
end interface

! sunlinsol/sunlinsol_sparsekrylov.h

enum, bind(C)
  enumerator :: SUNKRYLOV_GMRES = 0
  enumerator :: SUNKRYLOV_BICGSTAB = 1
  enumerator :: SUNKRYLOV_CG = 2
end enum

enum, bind(C)
  enumerator :: SUNKRYLOV_PREC_NONE = 0
  enumerator :: SUNKRYLOV_PREC_JACOBI = 1
  enumerator :: SUNKRYLOV_PREC_ILU0 = 2
  enumerator :: SUNKRYLOV_PREC_IC0 = 3
  enumerator :: SUNKRYLOV_PREC_BATCHLU = 4
end enum

interface
  type(c_ptr) function SUNLinSol_SparseKrylov(y, A, method, preconditioner, maxl, sunctx) &
      bind(C, name="SUNLinSol_SparseKrylov")
    import
    type(c_ptr), value :: y, A, sunctx
    integer(c_int), value :: method, preconditioner, maxl
  end function

  integer(c_int) function SUNLinSol_SparseKrylov_SetMaxRestarts(S, restarts) &
      bind(C, name="SUNLinSol_SparseKrylov_SetMaxRestarts")
    import
    type(c_ptr), value :: S
    integer(c_int), value :: restarts
  end function

  integer(c_int) function SUNLinSol_SparseKrylov_SetPrecType(S, pretype) &
      bind(C, name="SUNLinSol_SparseKrylov_SetPrecType")
    import
    type(c_ptr), value :: S
    integer(c_int), value :: pretype
  end function

  integer(c_int) function SUNLinSol_SparseKrylov_SetUseATimes(S, on) &
      bind(C, name="SUNLinSol_SparseKrylov_SetUseATimes")
    import
    type(c_ptr), value :: S
    integer(c_int), value :: on
  end function

  integer(c_int) function SUNLinSol_SparseKrylov_SetColoring(S, on) &
      bind(C, name="SUNLinSol_SparseKrylov_SetColoring")
    import
    type(c_ptr), value :: S
    integer(c_int), value :: on
  end function

  integer(c_int) function SUNLinSol_SparseKrylov_SetBlockSize(S, rows) &
      bind(C, name="SUNLinSol_SparseKrylov_SetBlockSize")
    import
    type(c_ptr), value :: S
    integer(c_int), value :: rows
  end function

  integer(c_int) function SUNLinSol_SparseKrylov_SetDropTolerance(S, tolerance) &
      bind(C, name="SUNLinSol_SparseKrylov_SetDropTolerance")
    import
    type(c_ptr), value :: S
    real(sunrealtype), value :: tolerance
  end function

  integer(c_int) function SUNLinSol_SparseKrylov_ApplyPreconditioner(S, A, r, z) &
      bind(C, name="SUNLinSol_SparseKrylov_ApplyPreconditioner")
    import
    type(c_ptr), value :: S, A, r, z
  end function

  integer(c_int) function SUNLinSol_SparseKrylov_GetFailedRow(S, row) &
      bind(C, name="SUNLinSol_SparseKrylov_GetFailedRow")
    import
    type(c_ptr), value :: S
    integer(c_long), intent(out) :: row
  end function

  integer(c_int) function SUNLinSol_SparseKrylov_GetNumAnalyses(S, count) &
      bind(C, name="SUNLinSol_SparseKrylov_GetNumAnalyses")
    import
    type(c_ptr), value :: S
    integer(c_long), intent(out) :: count
  end function
end interface

! sunlinsol/sunlinsol_cusolversp_batchqr.h

interface
  type(c_ptr) function SUNLinSol_cuSolverSp_batchQR(y, A, cusol_handle, sunctx) &
      bind(C, name="SUNLinSol_cuSolverSp_batchQR")
    import
    type(c_ptr), value :: y, A, cusol_handle, sunctx
  end function
end interface
