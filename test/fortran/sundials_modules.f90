! The module beside SUNDIALS' own, with neither use statement restricted: y' = -y in two cells.
module decay
  use fsundials_core_mod
  use fcvode_mod
  use fsunmatrix_cusparse_mod
  implicit none

contains

  integer(c_int) function rhs(t, y, ydot, user_data) bind(C)
    real(c_double), value :: t
    type(N_Vector) :: y, ydot
    type(c_ptr), value :: user_data
    call FN_VScale(-1.0_c_double, y, ydot)
    rhs = 0
  end function
end module

program sundials_modules
  use decay
  implicit none
  real(c_double), target :: state(2) = [1, 2]
  real(c_double) :: t(1)
  type(c_ptr) :: ctx, cvode_mem
  type(N_Vector), pointer :: y
  type(SUNMatrix), pointer :: A
  type(SUNLinearSolver), pointer :: solver

  call ok(FSUNContext_Create(SUN_COMM_NULL, ctx))
  call c_f_pointer(N_VMake_Batch(2, 1, c_loc(state), SUNBATCH_MEMTYPE_HOST, c_null_ptr, ctx), y)
  call c_f_pointer(SUNMatrix_cuSparse_NewBlockCSRWithMemory(2, 1, 1, 1, SUNBATCH_MEMTYPE_HOST, &
                                                            c_null_ptr, c_null_ptr, ctx), A)
  call ok(SUNMatrix_cuSparse_CopyToDevice(c_loc(A), h_idxptrs=[0, 1], h_idxvals=[0]))
  call c_f_pointer(SUNLinSol_BatchLU(c_loc(y), c_loc(A), ctx), solver)
  if (size(FN_VGetArrayPointer(y)) /= 2) error stop "SUNDIALS sees another length"

  cvode_mem = FCVodeCreate(CV_BDF, ctx)
  call ok(FCVodeInit(cvode_mem, c_funloc(rhs), 0.0_c_double, y))
  call ok(FCVodeSStolerances(cvode_mem, 1e-8_c_double, 1e-12_c_double))
  call ok(FCVodeSetLinearSolver(cvode_mem, solver, A))
  call ok(SUNMatrix_cuSparse_SetDQRhsFn(c_loc(A), c_funloc(rhs), cvode_mem, &
                                        c_funloc(CVodeGetErrWeights), c_funloc(CVodeGetCurrentStep)))
  call ok(FCVodeSetJacFn(cvode_mem, c_funloc(SUNMatrix_cuSparse_DQJacODE)))
  call ok(FCVode(cvode_mem, 1.0_c_double, y, t, CV_NORMAL))
  if (.not. all(abs(state - [1, 2] * exp(-1.0_c_double)) < 1e-6)) error stop "wrong solution"

  call FCVodeFree(cvode_mem)
  call ok(FSUNLinSolFree(solver))
  call FSUNMatDestroy(A)
  call FN_VDestroy(y)
  call ok(FSUNContext_Free(ctx))

contains

  subroutine ok(status)
    integer(c_int), intent(in) :: status
    if (status /= SUN_SUCCESS) error stop "a call failed"
  end subroutine
end program
