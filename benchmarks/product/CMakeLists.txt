smc_add_program(bench_product SOURCES bench_product.c bare_spgemm.c LIBRARIES bench_support)
