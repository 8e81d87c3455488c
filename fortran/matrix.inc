! The matrix, the pattern builder and difference quotients.

! sunmatrix/sunmatrix_cusparse.h

integer(c_int), parameter :: SUNMAT_CUSPARSE_CSR = 0, SUNMAT_CUSPARSE_BCSR = 1

interface
  type(c_ptr) function SUNMatrix_cuSparse_NewCSR(M, N, NNZ, cusp, sunctx) &
      bind(C, name="SUNMatrix_cuSparse_NewCSR")
    import
    integer(c_int), value :: M, N, NNZ
    type(c_ptr), value :: cusp, sunctx
  end function

  type(c_ptr) function SUNMatrix_cuSparse_NewBlockCSR(nblocks, blockrows, blockcols, blocknnz, &
      cusp, sunctx) bind(C, name="SUNMatrix_cuSparse_NewBlockCSR")
    import
    integer(c_int), value :: nblocks, blockrows, blockcols, blocknnz
    type(c_ptr), value :: cusp, sunctx
  end function

  type(c_ptr) function SUNMatrix_cuSparse_NewCSRWithMemory(M, N, NNZ, memtype, helper, cusp, &
      sunctx) bind(C, name="SUNMatrix_cuSparse_NewCSRWithMemory")
    import
    integer(c_int), value :: M, N, NNZ, memtype
    type(c_ptr), value :: helper, cusp, sunctx
  end function

  type(c_ptr) function SUNMatrix_cuSparse_NewBlockCSRWithMemory(nblocks, blockrows, blockcols, &
      blocknnz, memtype, helper, cusp, sunctx) &
      bind(C, name="SUNMatrix_cuSparse_NewBlockCSRWithMemory")
    import
    integer(c_int), value :: nblocks, blockrows, blockcols, blocknnz, memtype
    type(c_ptr), value :: helper, cusp, sunctx
  end function

  integer(c_int) function SUNMatrix_cuSparse_SparseType(A) &
      bind(C, name="SUNMatrix_cuSparse_SparseType")
    import
    type(c_ptr), value :: A
  end function

  integer(c_int) function SUNMatrix_cuSparse_Rows(A) bind(C, name="SUNMatrix_cuSparse_Rows")
    import
    type(c_ptr), value :: A
  end function

  integer(c_int) function SUNMatrix_cuSparse_Columns(A) bind(C, name="SUNMatrix_cuSparse_Columns")
    import
    type(c_ptr), value :: A
  end function

  integer(c_int) function SUNMatrix_cuSparse_NNZ(A) bind(C, name="SUNMatrix_cuSparse_NNZ")
    import
    type(c_ptr), value :: A
  end function

  integer(c_int) function SUNMatrix_cuSparse_NumBlocks(A) &
      bind(C, name="SUNMatrix_cuSparse_NumBlocks")
    import
    type(c_ptr), value :: A
  end function

  integer(c_int) function SUNMatrix_cuSparse_BlockRows(A) &
      bind(C, name="SUNMatrix_cuSparse_BlockRows")
    import
    type(c_ptr), value :: A
  end function

  integer(c_int) function SUNMatrix_cuSparse_BlockColumns(A) &
      bind(C, name="SUNMatrix_cuSparse_BlockColumns")
    import
    type(c_ptr), value :: A
  end function

  integer(c_int) function SUNMatrix_cuSparse_BlockNNZ(A) bind(C, name="SUNMatrix_cuSparse_BlockNNZ")
    import
    type(c_ptr), value :: A
  end function

  type(c_ptr) function SUNMatrix_cuSparse_IndexPointers(A) &
      bind(C, name="SUNMatrix_cuSparse_IndexPointers")
    import
    type(c_ptr), value :: A
  end function

  type(c_ptr) function SUNMatrix_cuSparse_IndexValues(A) &
      bind(C, name="SUNMatrix_cuSparse_IndexValues")
    import
    type(c_ptr), value :: A
  end function

  type(c_ptr) function SUNMatrix_cuSparse_Data(A) bind(C, name="SUNMatrix_cuSparse_Data")
    import
    type(c_ptr), value :: A
  end function

  type(c_ptr) function SUNMatrix_cuSparse_BlockData(A, blockidx) &
      bind(C, name="SUNMatrix_cuSparse_BlockData")
    import
    type(c_ptr), value :: A
    integer(c_int), value :: blockidx
  end function

  integer(c_int) function SUNMatrix_cuSparse_SetFixedPattern(A, yesno) &
      bind(C, name="SUNMatrix_cuSparse_SetFixedPattern")
    import
    type(c_ptr), value :: A
    integer(c_int), value :: yesno
  end function

  integer(c_int) function SUNMatrix_cuSparse_SetStream(A, stream) &
      bind(C, name="SUNMatrix_cuSparse_SetStream")
    import
    type(c_ptr), value :: A, stream
  end function

  integer(c_int) function SUNMatrix_cuSparse_SetActiveBlocks(A, nblocks) &
      bind(C, name="SUNMatrix_cuSparse_SetActiveBlocks")
    import
    type(c_ptr), value :: A
    integer(c_int), value :: nblocks
  end function

  integer(c_int) function SUNMatrix_cuSparse_SetVectorLayout(A, layout) &
      bind(C, name="SUNMatrix_cuSparse_SetVectorLayout")
    import
    type(c_ptr), value :: A
    integer(c_int), value :: layout
  end function

  integer(c_int) function SUNMatrix_cuSparse_CopyToDevice(A, h_data, h_idxptrs, h_idxvals) &
      bind(C, name="SUNMatrix_cuSparse_CopyToDevice")
    import
    type(c_ptr), value :: A
    real(sunrealtype), intent(in), optional :: h_data(*)
    integer(c_int), intent(in), optional :: h_idxptrs(*), h_idxvals(*)
  end function

  integer(c_int) function SUNMatrix_cuSparse_CopyFromDevice(A, h_data, h_idxptrs, h_idxvals) &
      bind(C, name="SUNMatrix_cuSparse_CopyFromDevice")
    import
    type(c_ptr), value :: A
    real(sunrealtype), intent(out), optional :: h_data(*)
    integer(c_int), intent(out), optional :: h_idxptrs(*), h_idxvals(*)
  end function

  integer(c_int) function SUNMatrix_cuSparse_PatternFromTriplets(n, count, rows, columns, &
      rowptrs, colind, positions, sunctx) bind(C, name="SUNMatrix_cuSparse_PatternFromTriplets")
    import
    integer(c_int), value :: n, count
    integer(c_int), intent(in) :: rows(*), columns(*)
    integer(c_int), intent(out) :: rowptrs(*), colind(*)
    integer(c_int), intent(out), optional :: positions(*)
    type(c_ptr), value :: sunctx
  end function

  integer(c_int) function SUNMatrix_cuSparse_PatternFromCSR(n, in_rowptrs, in_colind, rowptrs, &
      colind, positions, sunctx) bind(C, name="SUNMatrix_cuSparse_PatternFromCSR")
    import
    integer(c_int), value :: n
    integer(c_int), intent(in) :: in_rowptrs(*), in_colind(*)
    integer(c_int), intent(out) :: rowptrs(*), colind(*)
    integer(c_int), intent(out), optional :: positions(*)
    type(c_ptr), value :: sunctx
  end function
end interface

! sunmatrix/sunmatrix_cusparse_dq.h

interface
  integer(c_int) function SUNMatrix_cuSparse_SetDQRhsFn(A, f, integrator, get_weights, &
      get_step) bind(C, name="SUNMatrix_cuSparse_SetDQRhsFn")
    import
    type(c_ptr), value :: A, integrator
    type(c_funptr), value :: f, get_weights, get_step
  end function

  integer(c_int) function SUNMatrix_cuSparse_SetDQResFn(A, F, integrator, get_weights, &
      get_step) bind(C, name="SUNMatrix_cuSparse_SetDQResFn")
    import
    type(c_ptr), value :: A, integrator
    type(c_funptr), value :: F, get_weights, get_step
  end function

  integer(c_int) function SUNMatrix_cuSparse_SetDQSysFn(A, F, u_scale) &
      bind(C, name="SUNMatrix_cuSparse_SetDQSysFn")
    import
    type(c_ptr), value :: A, u_scale
    type(c_funptr), value :: F
  end function

  integer(c_int) function SUNMatrix_cuSparse_SetDQConstraints(A, constraints) &
      bind(C, name="SUNMatrix_cuSparse_SetDQConstraints")
    import
    type(c_ptr), value :: A, constraints
  end function

  integer(c_int) function SUNMatrix_cuSparse_DQJacODE(t, y, fy, J, user_data, tmp1, tmp2, &
      tmp3) bind(C, name="SUNMatrix_cuSparse_DQJacODE")
    import
    real(sunrealtype), value :: t
    type(c_ptr), value :: y, fy, J, user_data, tmp1, tmp2, tmp3
  end function

  integer(c_int) function SUNMatrix_cuSparse_DQJacDAE(t, cj, y, yp, residual, J, user_data, &
      tmp1, tmp2, tmp3) bind(C, name="SUNMatrix_cuSparse_DQJacDAE")
    import
    real(sunrealtype), value :: t, cj
    type(c_ptr), value :: y, yp, residual, J, user_data, tmp1, tmp2, tmp3
  end function

  integer(c_int) function SUNMatrix_cuSparse_DQJacSys(u, fu, J, user_data, tmp1, tmp2) &
      bind(C, name="SUNMatrix_cuSparse_DQJacSys")
    import
    type(c_ptr), value :: u, fu, J, user_data, tmp1, tmp2
  end function

  integer(c_int) function SUNMatrix_cuSparse_GetDQStats(A, colors, evaluations) &
      bind(C, name="SUNMatrix_cuSparse_GetDQStats")
    import
    type(c_ptr), value :: A
    integer(c_int), intent(out), optional :: colors
    integer(c_long), intent(out), optional :: evaluations
  end function
end interface
