! The Fortran interface. Each function has the name and the arguments of the C function, and its C
! header documents it; docs/fortran.md says how the types correspond. The included files hold the
! interfaces. Functions that take or return a string are here, because they convert it.
!
! The module has two names, because SUNDIALS' own modules have a constant SUNMATRIX_CUSPARSE. The
! usual name is added at the end of this file; the other way round, gfortran would still see it.
module fsunmatrix_cusparse_mod
  use, intrinsic :: iso_c_binding
  implicit none

#if SMC_REAL_BYTES == 8
  integer, parameter :: sunrealtype = c_double
#else
  integer, parameter :: sunrealtype = c_float
#endif

#include "sundials.inc"
#include "vector.inc"
#include "matrix.inc"
#include "solvers.inc"
#include "bdf.inc"
#if SMC_HAVE_KINETICS
#include "kinetics.inc"
#endif

  private :: copy_string

contains

  ! A NULL pointer gives an empty string.
  subroutine copy_string(string, text)
    type(c_ptr), intent(in) :: string
    character(:), allocatable, intent(out) :: text
    character(kind=c_char), pointer :: letters(:)
    interface
      integer(c_size_t) function strlen(string) bind(C, name="strlen")
        import
        type(c_ptr), value :: string
      end function
    end interface

    text = ""
    if (.not. c_associated(string)) return
    call c_f_pointer(string, letters, [strlen(string)])
    text = transfer(letters, repeat(" ", size(letters)))
  end subroutine

  function SUNBatchBDF_GetStatusText(status) result(text)
    integer(c_int), intent(in) :: status
    character(:), allocatable :: text
    interface
      type(c_ptr) function in_c(status) bind(C, name="SUNBatchBDF_GetStatusText")
        import
        integer(c_int), value :: status
      end function
    end interface
    call copy_string(in_c(status), text)
  end function

#if SMC_HAVE_KINETICS
  function SUNKinetics_LastError() result(text)
    character(:), allocatable :: text
    interface
      type(c_ptr) function in_c() bind(C, name="SUNKinetics_LastError")
        import
      end function
    end interface
    call copy_string(in_c(), text)
  end function

  function SUNKinetics_StatusText(status) result(text)
    integer(c_int), intent(in) :: status
    character(:), allocatable :: text
    interface
      type(c_ptr) function in_c(status) bind(C, name="SUNKinetics_StatusText")
        import
        integer(c_int), value :: status
      end function
    end interface
    call copy_string(in_c(status), text)
  end function

  function SUNKinetics_DescribeCell(reactors, cell) result(text)
    type(c_ptr), intent(in) :: reactors
    integer(c_int64_t), intent(in) :: cell
    character(:), allocatable :: text
    interface
      type(c_ptr) function in_c(reactors, cell) bind(C, name="SUNKinetics_DescribeCell")
        import
        type(c_ptr), value :: reactors
        integer(c_int64_t), value :: cell
      end function
    end interface
    call copy_string(in_c(reactors, cell), text)
  end function

  function SUNKineticsMechanism_SpeciesName(mechanism, species) result(text)
    type(c_ptr), intent(in) :: mechanism
    integer(c_int), intent(in) :: species
    character(:), allocatable :: text
    interface
      type(c_ptr) function in_c(mechanism, species) bind(C, name="SUNKineticsMechanism_SpeciesName")
        import
        type(c_ptr), value :: mechanism
        integer(c_int), value :: species
      end function
    end interface
    call copy_string(in_c(mechanism, species), text)
  end function

  type(c_ptr) function SUNKineticsMechanism_Load(path) result(mechanism)
    character(*), intent(in) :: path
    interface
      type(c_ptr) function in_c(path) bind(C, name="SUNKineticsMechanism_Load")
        import
        character(kind=c_char), intent(in) :: path(*)
      end function
    end interface
    mechanism = in_c(trim(path)//c_null_char)
  end function

  integer(c_int) function SUNKineticsMechanism_SpeciesIndex(mechanism, name) result(species)
    type(c_ptr), intent(in) :: mechanism
    character(*), intent(in) :: name
    interface
      integer(c_int) function in_c(mechanism, name) &
          bind(C, name="SUNKineticsMechanism_SpeciesIndex")
        import
        type(c_ptr), value :: mechanism
        character(kind=c_char), intent(in) :: name(*)
      end function
    end interface
    species = in_c(mechanism, trim(name)//c_null_char)
  end function
#endif

end module

module sunmatrix_cusparse
  use fsunmatrix_cusparse_mod
  implicit none
end module
