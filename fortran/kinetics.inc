! The chemistry library.

! sunkinetics/sunkinetics.h

enum, bind(C)
  enumerator :: SUNKINETICS_SUCCESS = 0
  enumerator :: SUNKINETICS_ILL_INPUT = -1
  enumerator :: SUNKINETICS_CELLS_FAILED = -2
  enumerator :: SUNKINETICS_STOPPED = -3
  enumerator :: SUNKINETICS_SYSTEM_FAIL = -4
end enum

enum, bind(C)
  enumerator :: SUNKINETICS_CELL_ADVANCED = 0
  enumerator :: SUNKINETICS_CELL_MASKED = 1
  enumerator :: SUNKINETICS_CELL_NOT_REACHED = -1
  enumerator :: SUNKINETICS_CELL_BAD_INPUT = -2
  enumerator :: SUNKINETICS_CELL_BAD_RATES = -3
  enumerator :: SUNKINETICS_CELL_TOO_MANY_STEPS = -4
  enumerator :: SUNKINETICS_CELL_NO_CONVERGENCE = -5
  enumerator :: SUNKINETICS_CELL_UNPHYSICAL = -6
end enum

enum, bind(C)
  enumerator :: SUNKINETICS_BACKEND_AUTO = 0
  enumerator :: SUNKINETICS_BACKEND_HOST = 1
  enumerator :: SUNKINETICS_BACKEND_CUDA = 2
end enum

enum, bind(C)
  enumerator :: SUNKINETICS_CONSTANT_VOLUME = 0
  enumerator :: SUNKINETICS_CONSTANT_PRESSURE = 1
end enum

enum, bind(C)
  enumerator :: SUNKINETICS_ADIABATIC = 0
  enumerator :: SUNKINETICS_ISOTHERMAL = 1
end enum

enum, bind(C)
  enumerator :: SUNKINETICS_BDF = 0
  enumerator :: SUNKINETICS_CVODE = 1
end enum

enum, bind(C)
  enumerator :: SUNKINETICS_CELL_MAJOR = 0
  enumerator :: SUNKINETICS_SPECIES_MAJOR = 1
end enum

enum, bind(C)
  enumerator :: SUNKINETICS_TEMPERATURES = 0
  enumerator :: SUNKINETICS_DENSITIES = 1
  enumerator :: SUNKINETICS_MASS_FRACTIONS = 2
  enumerator :: SUNKINETICS_SPECIES_SOURCES = 3
  enumerator :: SUNKINETICS_ENERGY_SOURCES = 4
  enumerator :: SUNKINETICS_TIME_STEPS = 5
end enum

enum, bind(C)
  enumerator :: SUNKINETICS_FAILED_CELLS = 0
  enumerator :: SUNKINETICS_STEPS = 1
  enumerator :: SUNKINETICS_RHS_EVALS = 2
  enumerator :: SUNKINETICS_JACOBIAN_EVALS = 3
  enumerator :: SUNKINETICS_FACTORIZATIONS = 4
  enumerator :: SUNKINETICS_NEWTON_ITERATIONS = 5
  enumerator :: SUNKINETICS_NEWTON_FAILURES = 6
  enumerator :: SUNKINETICS_ERROR_TEST_FAILURES = 7
  enumerator :: SUNKINETICS_JACOBIAN_ENTRIES = 8
end enum

interface
  subroutine SUNKineticsMechanism_Destroy(mechanism) bind(C, name="SUNKineticsMechanism_Destroy")
    import
    type(c_ptr), value :: mechanism
  end subroutine

  integer(c_int) function SUNKineticsMechanism_NumSpecies(mechanism) &
      bind(C, name="SUNKineticsMechanism_NumSpecies")
    import
    type(c_ptr), value :: mechanism
  end function

  integer(c_int) function SUNKineticsMechanism_NumReactions(mechanism) &
      bind(C, name="SUNKineticsMechanism_NumReactions")
    import
    type(c_ptr), value :: mechanism
  end function

  integer(c_int) function SUNKineticsMechanism_GetMolecularWeights(mechanism, weights) &
      bind(C, name="SUNKineticsMechanism_GetMolecularWeights")
    import
    type(c_ptr), value :: mechanism
    real(c_double), intent(out) :: weights(*)
  end function

  type(c_ptr) function SUNKinetics_Create(mechanism, backend) bind(C, name="SUNKinetics_Create")
    import
    type(c_ptr), value :: mechanism
    integer(c_int), value :: backend
  end function

  subroutine SUNKinetics_Destroy(reactors) bind(C, name="SUNKinetics_Destroy")
    import
    type(c_ptr), value :: reactors
  end subroutine

  integer(c_int) function SUNKinetics_GetBackend(reactors) bind(C, name="SUNKinetics_GetBackend")
    import
    type(c_ptr), value :: reactors
  end function

  integer(c_int) function SUNKinetics_Advance(reactors, ncells, dt, temperatures, densities, &
      mass_fractions) bind(C, name="SUNKinetics_Advance")
    import
    type(c_ptr), value :: reactors
    integer(c_int64_t), value :: ncells
    real(c_double), value :: dt
    real(c_double), intent(inout) :: temperatures(*), densities(*), mass_fractions(*)
  end function

  integer(c_int) function SUNKinetics_SetReactor(reactors, constant, energy) &
      bind(C, name="SUNKinetics_SetReactor")
    import
    type(c_ptr), value :: reactors
    integer(c_int), value :: constant, energy
  end function

  integer(c_int) function SUNKinetics_SetSources(reactors, species, energy) &
      bind(C, name="SUNKinetics_SetSources")
    import
    type(c_ptr), value :: reactors, species, energy
  end function

  integer(c_int) function SUNKinetics_SetTimeSteps(reactors, dts) &
      bind(C, name="SUNKinetics_SetTimeSteps")
    import
    type(c_ptr), value :: reactors, dts
  end function

  integer(c_int) function SUNKinetics_SetMask(reactors, mask) bind(C, name="SUNKinetics_SetMask")
    import
    type(c_ptr), value :: reactors, mask
  end function

  integer(c_int) function SUNKinetics_SetLayout(reactors, layout) &
      bind(C, name="SUNKinetics_SetLayout")
    import
    type(c_ptr), value :: reactors
    integer(c_int), value :: layout
  end function

  integer(c_int) function SUNKinetics_SetStrides(reactors, array, cell_stride, &
      species_stride) bind(C, name="SUNKinetics_SetStrides")
    import
    type(c_ptr), value :: reactors
    integer(c_int), value :: array
    integer(c_int64_t), value :: cell_stride, species_stride
  end function

  integer(c_int) function SUNKinetics_SetOutputTimes(reactors, ntimes, times, states) &
      bind(C, name="SUNKinetics_SetOutputTimes")
    import
    type(c_ptr), value :: reactors, states
    integer(c_int), value :: ntimes
    real(c_double), intent(in) :: times(*)
  end function

  integer(c_int) function SUNKinetics_SetTolerances(reactors, relative, absolute) &
      bind(C, name="SUNKinetics_SetTolerances")
    import
    type(c_ptr), value :: reactors
    real(c_double), value :: relative, absolute
  end function

  integer(c_int) function SUNKinetics_SetMaxSteps(reactors, steps) &
      bind(C, name="SUNKinetics_SetMaxSteps")
    import
    type(c_ptr), value :: reactors
    integer(c_int), value :: steps
  end function

  integer(c_int) function SUNKinetics_SetIntegrator(reactors, integrator) &
      bind(C, name="SUNKinetics_SetIntegrator")
    import
    type(c_ptr), value :: reactors
    integer(c_int), value :: integrator
  end function

  integer(c_int) function SUNKinetics_SetBatchSize(reactors, ncells) &
      bind(C, name="SUNKinetics_SetBatchSize")
    import
    type(c_ptr), value :: reactors
    integer(c_int), value :: ncells
  end function

  integer(c_int) function SUNKinetics_SetExactJacobian(reactors, on) &
      bind(C, name="SUNKinetics_SetExactJacobian")
    import
    type(c_ptr), value :: reactors
    integer(c_int), value :: on
  end function

  integer(c_int) function SUNKinetics_SetSinglePrecisionFactors(reactors, on) &
      bind(C, name="SUNKinetics_SetSinglePrecisionFactors")
    import
    type(c_ptr), value :: reactors
    integer(c_int), value :: on
  end function

  integer(c_int) function SUNKinetics_SetStream(reactors, stream) &
      bind(C, name="SUNKinetics_SetStream")
    import
    type(c_ptr), value :: reactors, stream
  end function

  integer(c_int) function SUNKinetics_SetProgressFn(reactors, progress, user_data) &
      bind(C, name="SUNKinetics_SetProgressFn")
    import
    type(c_ptr), value :: reactors, user_data
    type(c_funptr), value :: progress
  end function

  integer(c_int) function SUNKinetics_GetStatus(reactors, status) &
      bind(C, name="SUNKinetics_GetStatus")
    import
    type(c_ptr), value :: reactors
    integer(c_int), intent(out) :: status(*)
  end function

  integer(c_int) function SUNKinetics_GetCost(reactors, steps, rhs_evals) &
      bind(C, name="SUNKinetics_GetCost")
    import
    type(c_ptr), value :: reactors
    integer(c_int), intent(out), optional :: steps(*), rhs_evals(*)
  end function

  integer(c_int64_t) function SUNKinetics_GetCount(reactors, counter) &
      bind(C, name="SUNKinetics_GetCount")
    import
    type(c_ptr), value :: reactors
    integer(c_int), value :: counter
  end function
end interface
