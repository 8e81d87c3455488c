! The pattern builder, the matrix and the solvers, called from Fortran. usage: program host|cuda
program plugin
  use sunmatrix_cusparse
  implicit none
  integer, parameter :: wp = sunrealtype
  type(c_ptr) :: ctx
  integer(c_int) :: memory
  character(4) :: backend

  call get_command_argument(1, backend)
  memory = merge(SUNBATCH_MEMTYPE_DEVICE, SUNBATCH_MEMTYPE_HOST, backend == "cuda")
  if (backend == "cuda") then
    if (SUNBatch_DeviceAvailable() == 0) stop 77
  end if

  call ok(SUNBatch_CreateContext(ctx))
  call solves_with_a_built_pattern()
  call refuses_one_based_indices()
  call ok(SUNContext_Free(ctx))

contains

  subroutine check(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (.not. condition) error stop what
  end subroutine

  subroutine ok(status)
    integer(c_int), intent(in) :: status
    call check(status == 0, "a call failed")
  end subroutine

  ! A -> B at the rates k = 1 and 2. B has no diagonal entry until the builder adds it.
  ! (I - J / 10) x = (1, 0) has the solution (10, k) / (10 + k).
  subroutine solves_with_a_built_pattern()
    real(wp), parameter :: expected(2, 2) = reshape([10 / 11.0_wp, 1 / 11.0_wp, &
                                                     10 / 12.0_wp, 2 / 12.0_wp], [2, 2])
    integer(c_int) :: rowptrs(0:2), colind(4), positions(2), failed, which(2), s
    real(wp) :: values(0:2, 2), solution(2, 2)
    type(c_ptr) :: A, x, b, solvers(2)

    call ok(SUNMatrix_cuSparse_PatternFromTriplets(2, 2, [1, 0], [0, 0], rowptrs, colind, &
                                                   positions, ctx))
    call check(all(rowptrs == [0, 1, 3]) .and. all(colind(:3) == [0, 0, 1]), "wrong pattern")
    values = 0
    values(positions(1), :) = [1, 2]
    values(positions(2), :) = [-1, -2]

    A = SUNMatrix_cuSparse_NewBlockCSRWithMemory(2, 2, 2, 3, memory, c_null_ptr, c_null_ptr, ctx)
    call ok(SUNMatrix_cuSparse_CopyToDevice(A, values, rowptrs, colind))
    call ok(SUNMatScaleAddI(-0.1_wp, A))
    b = N_VNew_Batch(2, 2, memory, c_null_ptr, ctx)
    x = N_VClone(b)
    call ok(N_VCopyFromHost_Batch(b, real([1, 0, 1, 0], wp)))

    solvers(1) = SUNLinSol_BatchLU(x, A, ctx)
    solvers(2) = SUNLinSol_SparseKrylov(x, A, SUNKRYLOV_GMRES, SUNKRYLOV_PREC_ILU0, 0, ctx)
    do s = 1, 2
      call N_VConst(0.0_wp, x)
      call ok(SUNLinSolInitialize(solvers(s)))
      call ok(SUNLinSolSetup(solvers(s), A))
      call ok(SUNLinSolSolve(solvers(s), A, x, b, 100 * epsilon(1.0_wp)))
      call ok(N_VCopyToHost_Batch(x, solution))
      call check(all(abs(solution - expected) < 100 * epsilon(1.0_wp)), "wrong solution")
    end do

    ! Only the values are replaced, and the second block becomes singular.
    values(:, 2) = 0
    values(:, 1) = 1
    call ok(SUNMatrix_cuSparse_CopyToDevice(A, values))
    call check(SUNLinSolSetup(solvers(1), A) > 0, "a singular block was factored")
    call ok(SUNLinSol_BatchLU_GetFailedBlocks(solvers(1), failed, which, size(which)))
    call check(failed == 1 .and. which(1) == 1, "the wrong block failed")

    call ok(SUNLinSolFree(solvers(1)))
    call ok(SUNLinSolFree(solvers(2)))
    call N_VDestroy(x)
    call N_VDestroy(b)
    call SUNMatDestroy(A)
  end subroutine

  subroutine refuses_one_based_indices()
    integer(c_int) :: rowptrs(3), colind(4)
    call check(SUNMatrix_cuSparse_PatternFromTriplets(2, 2, [2, 1], [1, 1], rowptrs, colind, &
                                                      sunctx=ctx) /= 0, "one-based triplets")
    call check(SUNMatrix_cuSparse_PatternFromCSR(2, [1, 2, 3], [1, 1], rowptrs, colind, &
                                                 sunctx=ctx) /= 0, "one-based row pointers")
  end subroutine
end program
