smc_add_program(bench_quotients SOURCES quotients.c LIBRARIES bench_support)
