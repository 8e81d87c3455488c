! Enough of SUNDIALS for programs that do not have its own Fortran modules. No name here is also in
! those: their functions start with F, and these constants have the prefix SUNBATCH_.

integer(c_int), parameter :: SUNBATCH_MEMTYPE_HOST = 0, SUNBATCH_MEMTYPE_PINNED = 1
integer(c_int), parameter :: SUNBATCH_MEMTYPE_DEVICE = 2, SUNBATCH_MEMTYPE_UVM = 3
integer(c_int), parameter :: SUNBATCH_PREC_LEFT = 1, SUNBATCH_PREC_RIGHT = 2
integer(c_int), parameter :: SUNBATCH_CV_BDF = 2, SUNBATCH_CV_NORMAL = 1, SUNBATCH_CV_ONE_STEP = 2

interface
  integer(c_int) function SUNBatch_CreateContext(ctx) bind(C, name="SUNBatch_CreateContext")
    import
    type(c_ptr), intent(out) :: ctx
  end function

  integer(c_int) function SUNContext_Free(ctx) bind(C, name="SUNContext_Free")
    import
    type(c_ptr), intent(inout) :: ctx
  end function

  subroutine N_VDestroy(v) bind(C, name="N_VDestroy")
    import
    type(c_ptr), value :: v
  end subroutine

  type(c_ptr) function N_VClone(w) bind(C, name="N_VClone")
    import
    type(c_ptr), value :: w
  end function

  subroutine N_VConst(c, z) bind(C, name="N_VConst")
    import
    real(sunrealtype), value :: c
    type(c_ptr), value :: z
  end subroutine

  subroutine SUNMatDestroy(A) bind(C, name="SUNMatDestroy")
    import
    type(c_ptr), value :: A
  end subroutine

  integer(c_int) function SUNMatZero(A) bind(C, name="SUNMatZero")
    import
    type(c_ptr), value :: A
  end function

  integer(c_int) function SUNMatCopy(A, B) bind(C, name="SUNMatCopy")
    import
    type(c_ptr), value :: A, B
  end function

  integer(c_int) function SUNMatScaleAdd(c, A, B) bind(C, name="SUNMatScaleAdd")
    import
    real(sunrealtype), value :: c
    type(c_ptr), value :: A, B
  end function

  integer(c_int) function SUNMatScaleAddI(c, A) bind(C, name="SUNMatScaleAddI")
    import
    real(sunrealtype), value :: c
    type(c_ptr), value :: A
  end function

  integer(c_int) function SUNMatMatvec(A, x, y) bind(C, name="SUNMatMatvec")
    import
    type(c_ptr), value :: A, x, y
  end function

  integer(c_int) function SUNLinSolInitialize(S) bind(C, name="SUNLinSolInitialize")
    import
    type(c_ptr), value :: S
  end function

  integer(c_int) function SUNLinSolSetZeroGuess(S, onoff) bind(C, name="SUNLinSolSetZeroGuess")
    import
    type(c_ptr), value :: S
    integer(c_int), value :: onoff
  end function

  integer(c_int) function SUNLinSolSetup(S, A) bind(C, name="SUNLinSolSetup")
    import
    type(c_ptr), value :: S, A
  end function

  integer(c_int) function SUNLinSolSolve(S, A, x, b, tol) bind(C, name="SUNLinSolSolve")
    import
    type(c_ptr), value :: S, A, x, b
    real(sunrealtype), value :: tol
  end function

  integer(c_int) function SUNLinSolFree(S) bind(C, name="SUNLinSolFree")
    import
    type(c_ptr), value :: S
  end function

  integer(c_int) function SUNMemoryHelper_Destroy(helper) bind(C, name="SUNMemoryHelper_Destroy")
    import
    type(c_ptr), value :: helper
  end function
end interface

! A program that calls these links CVODE or CVODES itself.

interface
  type(c_ptr) function CVodeCreate(lmm, sunctx) bind(C, name="CVodeCreate")
    import
    integer(c_int), value :: lmm
    type(c_ptr), value :: sunctx
  end function

  integer(c_int) function CVodeInit(cvode_mem, f, t0, y0) bind(C, name="CVodeInit")
    import
    type(c_ptr), value :: cvode_mem, y0
    type(c_funptr), value :: f
    real(sunrealtype), value :: t0
  end function

  integer(c_int) function CVodeReInit(cvode_mem, t0, y0) bind(C, name="CVodeReInit")
    import
    type(c_ptr), value :: cvode_mem, y0
    real(sunrealtype), value :: t0
  end function

  integer(c_int) function CVodeSStolerances(cvode_mem, reltol, abstol) &
      bind(C, name="CVodeSStolerances")
    import
    type(c_ptr), value :: cvode_mem
    real(sunrealtype), value :: reltol, abstol
  end function

  integer(c_int) function CVodeSVtolerances(cvode_mem, reltol, abstol) &
      bind(C, name="CVodeSVtolerances")
    import
    type(c_ptr), value :: cvode_mem, abstol
    real(sunrealtype), value :: reltol
  end function

  integer(c_int) function CVodeSetUserData(cvode_mem, user_data) bind(C, name="CVodeSetUserData")
    import
    type(c_ptr), value :: cvode_mem, user_data
  end function

  integer(c_int) function CVodeSetMaxNumSteps(cvode_mem, mxsteps) &
      bind(C, name="CVodeSetMaxNumSteps")
    import
    type(c_ptr), value :: cvode_mem
    integer(c_long), value :: mxsteps
  end function

  integer(c_int) function CVodeSetLinearSolver(cvode_mem, LS, A) &
      bind(C, name="CVodeSetLinearSolver")
    import
    type(c_ptr), value :: cvode_mem, LS, A
  end function

  integer(c_int) function CVodeSetJacFn(cvode_mem, jac) bind(C, name="CVodeSetJacFn")
    import
    type(c_ptr), value :: cvode_mem
    type(c_funptr), value :: jac
  end function

  integer(c_int) function CVodeSetLinSysFn(cvode_mem, linsys) bind(C, name="CVodeSetLinSysFn")
    import
    type(c_ptr), value :: cvode_mem
    type(c_funptr), value :: linsys
  end function

  integer(c_int) function CVode(cvode_mem, tout, yout, tret, itask) bind(C, name="CVode")
    import
    type(c_ptr), value :: cvode_mem, yout
    real(sunrealtype), value :: tout
    real(sunrealtype), intent(out) :: tret
    integer(c_int), value :: itask
  end function

  integer(c_int) function CVodeGetNumSteps(cvode_mem, nsteps) bind(C, name="CVodeGetNumSteps")
    import
    type(c_ptr), value :: cvode_mem
    integer(c_long), intent(out) :: nsteps
  end function

  integer(c_int) function CVodeGetErrWeights(cvode_mem, eweight) bind(C, name="CVodeGetErrWeights")
    import
    type(c_ptr), value :: cvode_mem, eweight
  end function

  integer(c_int) function CVodeGetCurrentStep(cvode_mem, hcur) bind(C, name="CVodeGetCurrentStep")
    import
    type(c_ptr), value :: cvode_mem
    real(sunrealtype), intent(out) :: hcur
  end function

  subroutine CVodeFree(cvode_mem) bind(C, name="CVodeFree")
    import
    type(c_ptr), intent(inout) :: cvode_mem
  end subroutine
end interface
