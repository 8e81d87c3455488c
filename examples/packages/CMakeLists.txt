smc_add_example(cvode_fused SOURCES cvode_fused.c LIBRARIES SUNDIALS::cvode LABELS cvode)
smc_add_example(cvodes_sensitivities SOURCES cvodes_sensitivities.c LIBRARIES SUNDIALS::cvodes
                LABELS cvodes)
smc_add_example(ida_dae SOURCES ida_dae.c LIBRARIES SUNDIALS::ida LABELS ida)
smc_add_example(arkode_mass SOURCES arkode_mass.c LIBRARIES SUNDIALS::arkode LABELS arkode)
smc_add_example(kinsol_steady SOURCES kinsol_steady.c LIBRARIES SUNDIALS::kinsol LABELS kinsol)
