# The Matrix Market reader gives double precision.
if(SMC_DOUBLE_PRECISION)
  smc_add_program(bench_operations SOURCES main.c matrix.c csr.c vector.c LIBRARIES bench_support)
endif()
