smc_add_program(bench_robertson SOURCES main.c robertson.cu LIBRARIES bench_support SUNDIALS::cvode)
