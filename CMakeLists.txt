cmake_minimum_required(VERSION 3.24)
project(
  sunmatrix_cusparse
  VERSION 0.1.0
  DESCRIPTION "GPU sparse matrices and batched linear solvers for SUNDIALS"
  LANGUAGES C)

set(SUNMATRIX_CUSPARSE_CUDA AUTO CACHE STRING "Build the GPU back end: ON, OFF, or AUTO if there is a CUDA Toolkit")
set_property(CACHE SUNMATRIX_CUSPARSE_CUDA PROPERTY STRINGS AUTO ON OFF)
option(SUNMATRIX_CUSPARSE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SUNMATRIX_CUSPARSE_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(SUNMATRIX_CUSPARSE_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(SUNMATRIX_CUSPARSE_STATIC "Build a static library as well" OFF)
option(SUNMATRIX_CUSPARSE_OPENMP "Run the host back end on OpenMP threads, if there is OpenMP" ON)
option(SUNMATRIX_CUSPARSE_LINK_VENDOR "Link cuSPARSE and cuSOLVER instead of loading them on first use" OFF)
option(SUNMATRIX_CUSPARSE_WERROR "Treat warnings as errors" OFF)
option(SUNMATRIX_CUSPARSE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Cuda)
include(Compilers)
include(Dependencies)
include(Library)
add_subdirectory(src/kinetics)
include(Install)
include(Lint)

if(SUNMATRIX_CUSPARSE_TESTS)
  enable_testing()
endif()
include(Programs)
if(SUNMATRIX_CUSPARSE_EXAMPLES)
  add_subdirectory(examples)
endif()
if(SUNMATRIX_CUSPARSE_BENCHMARKS AND SMC_CUDA)
  add_subdirectory(benchmarks)
endif()
if(SUNMATRIX_CUSPARSE_TESTS)
  add_subdirectory(test)
endif()
