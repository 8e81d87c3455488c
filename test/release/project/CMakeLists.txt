# check.sh puts this at the top of the release's tree. The included files are the release's too.
cmake_minimum_required(VERSION 3.24)
project(release LANGUAGES C CXX)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Compilers)
include(Dependencies)
find_package(sunmatrix_cusparse 0.1 REQUIRED)
add_library(sunmatrix_cusparse ALIAS sunmatrix_cusparse::sunmatrix_cusparse)

set(SUNMATRIX_CUSPARSE_TESTS ON)
enable_testing()
include(Programs)
add_subdirectory(examples)

smc_add_program(declarations SOURCES declarations.c)
smc_add_test(declarations COMMAND declarations BACKENDS host)

# The release tested this example from Python, against Cantera's result.
set(case ${PROJECT_SOURCE_DIR}/test/kinetics/data/version_1)
smc_add_test(example.kinetics COMMAND sh -c [["$0" "$1.case" result --backend host &&
                                              python "$2" result "$1.result"]]
                                      $<TARGET_FILE:kinetics> ${case} ${RESULT_CHECKER}
             BACKENDS host)
