! The integrator with a step size for each cell.

! sunbatch/sunbatch_bdf.h

enum, bind(C)
  enumerator :: SUNBATCH_SUCCESS = 0
  enumerator :: SUNBATCH_SKIPPED = 1
  enumerator :: SUNBATCH_TOO_MUCH_WORK = -1
  enumerator :: SUNBATCH_ERR_FAILURE = -2
  enumerator :: SUNBATCH_CONV_FAILURE = -3
  enumerator :: SUNBATCH_SINGULAR = -4
  enumerator :: SUNBATCH_NOT_FINITE = -5
  enumerator :: SUNBATCH_NEGATIVE = -6
  enumerator :: SUNBATCH_FLAGGED = -7
  enumerator :: SUNBATCH_ILL_INPUT = -8
  enumerator :: SUNBATCH_STOPPED = -9
end enum

enum, bind(C)
  enumerator :: SUNBATCH_CELLS_FAILED = 1
end enum

enum, bind(C)
  enumerator :: SUNBATCH_FAILED_CELLS = 0
  enumerator :: SUNBATCH_STEPS = 1
  enumerator :: SUNBATCH_RHS_EVALS = 2
  enumerator :: SUNBATCH_JAC_EVALS = 3
  enumerator :: SUNBATCH_FACTORIZATIONS = 4
  enumerator :: SUNBATCH_ROUNDS = 5
  enumerator :: SUNBATCH_WORKSPACE_BYTES = 6
end enum

enum, bind(C)
  enumerator :: SUNBATCH_PHASE_RHS = 0
  enumerator :: SUNBATCH_PHASE_JACOBIAN = 1
  enumerator :: SUNBATCH_PHASE_FACTOR = 2
  enumerator :: SUNBATCH_PHASE_SOLVE = 3
  enumerator :: SUNBATCH_PHASE_CONTROL = 4
end enum

type, bind(C) :: SUNBatchRows
  integer(c_int) :: count
  integer(c_int) :: layout
  type(c_ptr) :: cells
  type(c_ptr) :: t
  type(c_ptr) :: flags
  type(c_ptr) :: stream
  integer(c_int) :: thread
  integer(c_int) :: finished
end type

interface
  type(c_ptr) function SUNBatchBDF_Create(f, A, sunctx) bind(C, name="SUNBatchBDF_Create")
    import
    type(c_funptr), value :: f
    type(c_ptr), value :: A, sunctx
  end function

  subroutine SUNBatchBDF_Free(bdf) bind(C, name="SUNBatchBDF_Free")
    import
    type(c_ptr), intent(inout) :: bdf
  end subroutine

  integer(c_int) function SUNBatchBDF_Advance(bdf, y, t0, tend) bind(C, name="SUNBatchBDF_Advance")
    import
    type(c_ptr), value :: bdf, y
    real(sunrealtype), value :: t0, tend
  end function

  integer(c_int) function SUNBatchBDF_SStolerances(bdf, rtol, atol) &
      bind(C, name="SUNBatchBDF_SStolerances")
    import
    type(c_ptr), value :: bdf
    real(sunrealtype), value :: rtol, atol
  end function

  integer(c_int) function SUNBatchBDF_SCtolerances(bdf, rtol, atol) &
      bind(C, name="SUNBatchBDF_SCtolerances")
    import
    type(c_ptr), value :: bdf
    real(sunrealtype), value :: rtol
    real(sunrealtype), intent(in) :: atol(*)
  end function

  integer(c_int) function SUNBatchBDF_SVtolerances(bdf, rtol, atol) &
      bind(C, name="SUNBatchBDF_SVtolerances")
    import
    type(c_ptr), value :: bdf, atol
    real(sunrealtype), value :: rtol
  end function

  integer(c_int) function SUNBatchBDF_SetJacFn(bdf, jac) bind(C, name="SUNBatchBDF_SetJacFn")
    import
    type(c_ptr), value :: bdf
    type(c_funptr), value :: jac
  end function

  integer(c_int) function SUNBatchBDF_SetUserData(bdf, user_data) &
      bind(C, name="SUNBatchBDF_SetUserData")
    import
    type(c_ptr), value :: bdf, user_data
  end function

  integer(c_int) function SUNBatchBDF_SetNonNegative(bdf, components) &
      bind(C, name="SUNBatchBDF_SetNonNegative")
    import
    type(c_ptr), value :: bdf
    integer(c_int), intent(in), optional :: components(*)
  end function

  integer(c_int) function SUNBatchBDF_SetMaxNumSteps(bdf, steps) &
      bind(C, name="SUNBatchBDF_SetMaxNumSteps")
    import
    type(c_ptr), value :: bdf
    integer(c_int), value :: steps
  end function

  integer(c_int) function SUNBatchBDF_SetMaxOrd(bdf, order) bind(C, name="SUNBatchBDF_SetMaxOrd")
    import
    type(c_ptr), value :: bdf
    integer(c_int), value :: order
  end function

  integer(c_int) function SUNBatchBDF_SetMinStep(bdf, step) bind(C, name="SUNBatchBDF_SetMinStep")
    import
    type(c_ptr), value :: bdf
    real(sunrealtype), value :: step
  end function

  integer(c_int) function SUNBatchBDF_SetMaxStep(bdf, step) bind(C, name="SUNBatchBDF_SetMaxStep")
    import
    type(c_ptr), value :: bdf
    real(sunrealtype), value :: step
  end function

  integer(c_int) function SUNBatchBDF_SetInitStep(bdf, step) bind(C, name="SUNBatchBDF_SetInitStep")
    import
    type(c_ptr), value :: bdf
    real(sunrealtype), value :: step
  end function

  integer(c_int) function SUNBatchBDF_SetCellTimes(bdf, cells, start, end) &
      bind(C, name="SUNBatchBDF_SetCellTimes")
    import
    type(c_ptr), value :: bdf, start, end
    integer(c_int), value :: cells
  end function

  integer(c_int) function SUNBatchBDF_SetCellInitSteps(bdf, cells, steps) &
      bind(C, name="SUNBatchBDF_SetCellInitSteps")
    import
    type(c_ptr), value :: bdf, steps
    integer(c_int), value :: cells
  end function

  integer(c_int) function SUNBatchBDF_SetCellMask(bdf, cells, mask) &
      bind(C, name="SUNBatchBDF_SetCellMask")
    import
    type(c_ptr), value :: bdf, mask
    integer(c_int), value :: cells
  end function

  integer(c_int) function SUNBatchBDF_SetCellResults(bdf, cells, status, time, last_step) &
      bind(C, name="SUNBatchBDF_SetCellResults")
    import
    type(c_ptr), value :: bdf, status, time, last_step
    integer(c_int), value :: cells
  end function

  integer(c_int) function SUNBatchBDF_SetCellCounts(bdf, cells, steps, rhs_evals, jac_evals) &
      bind(C, name="SUNBatchBDF_SetCellCounts")
    import
    type(c_ptr), value :: bdf, steps, rhs_evals, jac_evals
    integer(c_int), value :: cells
  end function

  integer(c_int) function SUNBatchBDF_SetOutputTimes(bdf, count, times, states, length) &
      bind(C, name="SUNBatchBDF_SetOutputTimes")
    import
    type(c_ptr), value :: bdf, states
    integer(c_int), value :: count
    real(sunrealtype), intent(in) :: times(*)
    integer(c_size_t), value :: length
  end function

  integer(c_int) function SUNBatchBDF_SetSinglePrecisionFactors(bdf, single) &
      bind(C, name="SUNBatchBDF_SetSinglePrecisionFactors")
    import
    type(c_ptr), value :: bdf
    integer(c_int), value :: single
  end function

  integer(c_int) function SUNBatchBDF_SetWorkingCells(bdf, cells) &
      bind(C, name="SUNBatchBDF_SetWorkingCells")
    import
    type(c_ptr), value :: bdf
    integer(c_int), value :: cells
  end function

  integer(c_int) function SUNBatchBDF_SetNumThreads(bdf, threads) &
      bind(C, name="SUNBatchBDF_SetNumThreads")
    import
    type(c_ptr), value :: bdf
    integer(c_int), value :: threads
  end function

  integer(c_int) function SUNBatchBDF_GetCounter(bdf, counter, value) &
      bind(C, name="SUNBatchBDF_GetCounter")
    import
    type(c_ptr), value :: bdf
    integer(c_int), value :: counter
    integer(c_int64_t), intent(out) :: value
  end function

  integer(c_int) function SUNBatchBDF_SetTiming(bdf, on) bind(C, name="SUNBatchBDF_SetTiming")
    import
    type(c_ptr), value :: bdf
    integer(c_int), value :: on
  end function

  integer(c_int) function SUNBatchBDF_GetSeconds(bdf, phase, seconds) &
      bind(C, name="SUNBatchBDF_GetSeconds")
    import
    type(c_ptr), value :: bdf
    integer(c_int), value :: phase
    real(c_double), intent(out) :: seconds
  end function
end interface
