if(SUNDIALS_VERSION VERSION_GREATER_EQUAL 7.2 AND SMC_DOUBLE_PRECISION)
  smc_add_example(splitting SOURCES splitting.c LIBRARIES SUNDIALS::arkode LABELS arkode bdf)
endif()
