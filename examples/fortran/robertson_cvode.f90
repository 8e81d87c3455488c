! The same 1,000 cells in one CVODE with the batched LU, on the GPU if there is one.
module robertson_cvode_model
  use sunmatrix_cusparse
  implicit none
  integer, parameter :: ncells = 1000
  real(sunrealtype) :: state(3, ncells), rate(3, ncells)

contains

  ! For speed on a GPU, work on N_VGetData_Batch(y) there instead of copying.
  integer(c_int) function rhs(t, y, ydot, user_data) bind(C)
    real(sunrealtype), value :: t
    type(c_ptr), value :: y, ydot, user_data
    real(sunrealtype) :: speed
    integer :: c

    rhs = N_VCopyToHost_Batch(y, state)
    if (rhs /= 0) return
    do c = 1, ncells
      speed = 1 + real(c - 1, sunrealtype) / ncells
      rate(1, c) = speed * (10000 * state(2, c) * state(3, c) - state(1, c) / 25)
      rate(3, c) = speed * 30000000 * state(2, c)**2
      rate(2, c) = -rate(1, c) - rate(3, c)
    end do
    rhs = N_VCopyFromHost_Batch(ydot, rate)
  end function
end module

program robertson_cvode
  use robertson_cvode_model
  implicit none
  integer(c_int), parameter :: rowptrs(*) = [0, 3, 6, 8], columns(*) = [0, 1, 2, 0, 1, 2, 1, 2]
  type(c_ptr) :: ctx, y, A, solver, cvode_mem
  integer(c_int) :: memory
  real(sunrealtype) :: t

  call check(SUNBatch_CreateContext(ctx))
  memory = merge(SUNBATCH_MEMTYPE_DEVICE, SUNBATCH_MEMTYPE_HOST, SUNBatch_DeviceAvailable() /= 0)

  state = 0
  state(1, :) = 1
  y = N_VNew_Batch(ncells, 3, memory, c_null_ptr, ctx)
  call check(N_VCopyFromHost_Batch(y, state))
  A = SUNMatrix_cuSparse_NewBlockCSRWithMemory(ncells, 3, 3, 8, memory, c_null_ptr, c_null_ptr, ctx)
  call check(SUNMatrix_cuSparse_CopyToDevice(A, h_idxptrs=rowptrs, h_idxvals=columns))
  solver = SUNLinSol_BatchLU(y, A, ctx)

  cvode_mem = CVodeCreate(SUNBATCH_CV_BDF, ctx)
  call check(CVodeInit(cvode_mem, c_funloc(rhs), 0.0_sunrealtype, y))
  call check(CVodeSStolerances(cvode_mem, 1e-6_sunrealtype, 1e-10_sunrealtype))
  call check(CVodeSetLinearSolver(cvode_mem, solver, A))
  call check(SUNMatrix_cuSparse_SetDQRhsFn(A, c_funloc(rhs), cvode_mem, &
                                           c_funloc(CVodeGetErrWeights), &
                                           c_funloc(CVodeGetCurrentStep)))
  call check(CVodeSetJacFn(cvode_mem, c_funloc(SUNMatrix_cuSparse_DQJacODE)))

  call check(CVode(cvode_mem, 40.0_sunrealtype, y, t, SUNBATCH_CV_NORMAL))
  call check(N_VCopyToHost_Batch(y, state))
  print "(3a, f7.4, es10.3, f7.4)", "On the ", merge("CPU", "GPU", memory == SUNBATCH_MEMTYPE_HOST), &
    ", cell 0 at t = 40:", state(:, 1)

  call CVodeFree(cvode_mem)
  call check(SUNLinSolFree(solver))
  call SUNMatDestroy(A)
  call N_VDestroy(y)
  call check(SUNContext_Free(ctx))

contains

  subroutine check(status)
    integer(c_int), intent(in) :: status
    if (status /= 0) error stop "a call failed"
  end subroutine
end program
