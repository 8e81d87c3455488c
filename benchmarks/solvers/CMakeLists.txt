# The peers are called in double precision.
if(NOT SMC_DOUBLE_PRECISION)
  return()
endif()

smc_add_program(
  bench_solvers
  SOURCES main.c options.c problem.c compare.c life_cycle.c batchlu.c dense.c cublas.c magma.c cudss.c
  LIBRARIES bench_support CUDA::cublas)
if(SMC_HAVE_CUSOLVERSP)
  target_sources(bench_solvers PRIVATE qr.c)
endif()
if(TARGET SUNDIALS::sunlinsolklu)
  target_sources(bench_solvers PRIVATE klu.c)
  target_compile_definitions(bench_solvers PRIVATE BENCH_HAVE_KLU)
endif()
