# Finds what the library needs, and asks what these versions offer. Sets SMC_FEATURES.

find_package(CUDAToolkit 12 REQUIRED)
# CMake takes this folder for one that the loader knows when it links CUDA code; it often is not.
list(APPEND CMAKE_BUILD_RPATH ${CUDAToolkit_LIBRARY_DIR})
find_package(Threads REQUIRED)
if(SUNMATRIX_CUSPARSE_OPENMP)
  find_package(OpenMP COMPONENTS C)
endif()

# SUNDIALS' own package looks for its dependencies, which usually share its prefix.
list(APPEND CMAKE_PREFIX_PATH ${SUNDIALS_ROOT} $ENV{SUNDIALS_ROOT})
find_package(SUNDIALS REQUIRED)
if(SUNDIALS_VERSION VERSION_LESS 7.1)
  message(FATAL_ERROR "SUNDIALS 7.1 or newer is needed; ${SUNDIALS_DIR} has ${SUNDIALS_VERSION}.")
endif()
find_package(SuiteSparseOrderings REQUIRED)

include(CheckSymbolExists)
include(CMakePushCheckState)
set(SMC_FEATURES)

# Adds `feature` to SMC_FEATURES if `header` declares `symbol`. -D<feature>=OFF overrides.
macro(smc_check_vendor_routine feature symbol header)
  cmake_push_check_state(RESET)
  set(CMAKE_REQUIRED_INCLUDES ${CUDAToolkit_INCLUDE_DIRS})
  set(CMAKE_REQUIRED_DEFINITIONS -DDISABLE_CUSPARSE_DEPRECATED -DDISABLE_CUSOLVER_DEPRECATED)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  check_symbol_exists(${symbol} ${header} ${feature})
  unset(CMAKE_TRY_COMPILE_TARGET_TYPE)
  cmake_pop_check_state()
  if(${feature})
    list(APPEND SMC_FEATURES ${feature})
  endif()
endmacro()

# NVIDIA has deprecated these.
smc_check_vendor_routine(SMC_HAVE_CUSOLVERSP cusolverSpDcsrqrsvBatched cusolverSp.h)
smc_check_vendor_routine(SMC_HAVE_CSRILU02 cusparseDcsrilu02 cusparse.h)

find_path(SMC_SUNDIALS_INCLUDE_DIR sundials/sundials_config.h REQUIRED NO_CACHE NO_DEFAULT_PATH
          HINTS ${SUNDIALS_DIR}/../../.. ${SUNDIALS_DIR}/../../../.. PATH_SUFFIXES include)
file(STRINGS ${SMC_SUNDIALS_INCLUDE_DIR}/sundials/sundials_config.h SMC_DOUBLE_PRECISION
     REGEX "^#define SUNDIALS_DOUBLE_PRECISION")

# Only a SUNDIALS that was built with CUDA installs the execution policy class.
if(EXISTS ${SMC_SUNDIALS_INCLUDE_DIR}/sundials/sundials_cuda_policies.hpp)
  list(APPEND SMC_FEATURES SMC_HAVE_CUDA_POLICY)
endif()

if(SUNMATRIX_CUSPARSE_LINK_VENDOR)
  list(APPEND SMC_FEATURES SMC_LINK_VENDOR)
endif()
