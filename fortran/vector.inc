! The batch vector and the memory helper.

! nvector/nvector_batch.h

enum, bind(C)
  enumerator :: SUNBATCH_CELL_MAJOR = 0
  enumerator :: SUNBATCH_SPECIES_MAJOR = 1
end enum

enum, bind(C)
  enumerator :: SUNBATCH_NORM_PER_BLOCK = 0
  enumerator :: SUNBATCH_NORM_GLOBAL = 1
end enum

interface
  type(c_ptr) function N_VNew_Batch(nblocks, blocksize, memtype, helper, sunctx) &
      bind(C, name="N_VNew_Batch")
    import
    integer(c_int), value :: nblocks, blocksize, memtype
    type(c_ptr), value :: helper, sunctx
  end function

  type(c_ptr) function N_VMake_Batch(nblocks, blocksize, data, memtype, helper, sunctx) &
      bind(C, name="N_VMake_Batch")
    import
    integer(c_int), value :: nblocks, blocksize, memtype
    type(c_ptr), value :: data, helper, sunctx
  end function

  type(c_ptr) function N_VGetData_Batch(v) bind(C, name="N_VGetData_Batch")
    import
    type(c_ptr), value :: v
  end function

  integer(c_int) function N_VCopyFromHost_Batch(v, array) bind(C, name="N_VCopyFromHost_Batch")
    import
    type(c_ptr), value :: v
    real(sunrealtype), intent(in) :: array(*)
  end function

  integer(c_int) function N_VCopyToHost_Batch(v, array) bind(C, name="N_VCopyToHost_Batch")
    import
    type(c_ptr), value :: v
    real(sunrealtype), intent(out) :: array(*)
  end function

  integer(c_int) function N_VSetStream_Batch(v, stream) bind(C, name="N_VSetStream_Batch")
    import
    type(c_ptr), value :: v, stream
  end function

  integer(c_int) function N_VSetNorm_Batch(v, norm) bind(C, name="N_VSetNorm_Batch")
    import
    type(c_ptr), value :: v
    integer(c_int), value :: norm
  end function

  integer(c_int) function N_VSetLayout_Batch(v, layout) bind(C, name="N_VSetLayout_Batch")
    import
    type(c_ptr), value :: v
    integer(c_int), value :: layout
  end function

  integer(c_int) function N_VSetActiveBlocks_Batch(v, nblocks) &
      bind(C, name="N_VSetActiveBlocks_Batch")
    import
    type(c_ptr), value :: v
    integer(c_int), value :: nblocks
  end function
end interface

! sunmemory/sunmemory_batch.h

interface
  type(c_ptr) function SUNMemoryHelper_Batch(sunctx) bind(C, name="SUNMemoryHelper_Batch")
    import
    type(c_ptr), value :: sunctx
  end function

  type(c_ptr) function SUNMemoryHelper_BatchUnpooled(sunctx) &
      bind(C, name="SUNMemoryHelper_BatchUnpooled")
    import
    type(c_ptr), value :: sunctx
  end function

  integer(c_int) function SUNBatch_DeviceAvailable() bind(C, name="SUNBatch_DeviceAvailable")
    import
  end function
end interface
