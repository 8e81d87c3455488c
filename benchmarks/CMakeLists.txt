add_library(bench_support STATIC support/bench.c support/matrix_market.c)
target_include_directories(bench_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(bench_support PUBLIC smc_program)

smc_add_subdirectories()
