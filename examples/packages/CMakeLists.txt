smc_add_example(cvode_fused SOURCES cvode_fused.c LIBRARIES SUNDIALS::cvode LABELS cvode)
smc_add_example(cvodes_sensitivities SOURCES cvodes_sensitivities.c LIBRARIES SUNDIALS::cvodes
                LABELS cvodes)
smc_add_example(ida_dae SOURCES ida_dae.c LIBRARIES SUNDIALS::ida LABELS ida)
smc_add_example(arkode_mass SOURCES arkode_mass.c LIBRARIES SUNDIALS::arkode LABELS arkode)
smc_add_example(kinsol_steady SOURCES kinsol_steady.c LIBRARIES SUNDIALS::kinsol LABELS kinsol)

if(TARGET SUNDIALS::nvecmpiplusx)
  find_package(MPI REQUIRED COMPONENTS C)
  smc_add_program(cvode_mpiplusx SOURCES cvode_mpiplusx.c
                  LIBRARIES SUNDIALS::cvode SUNDIALS::nvecmpiplusx MPI::MPI_C)
  smc_add_test(example.cvode_mpiplusx LABELS example cvode
               COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 ${MPIEXEC_PREFLAGS}
                       $<TARGET_FILE:cvode_mpiplusx> <BACKEND>)
endif()
