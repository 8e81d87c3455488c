# Finds SuiteSparse's AMD, BTF, KLU and CXSparse, which not every distribution describes to CMake.
# Looks beside SUNDIALS too. Defines the target sunmatrix_cusparse::suitesparse.

set(_smc_hints ${SUITESPARSE_ROOT} ${SUNDIALS_ROOT} $ENV{SUNDIALS_ROOT} ${_smc_suitesparse_hint})
find_path(SUITESPARSE_INCLUDE_DIR klu.h HINTS ${_smc_hints}
          PATH_SUFFIXES include/suitesparse suitesparse include)
set(_smc_variables)
set(_smc_libraries)
foreach(_smc_name klu cxsparse btf amd colamd suitesparseconfig)
  find_library(SUITESPARSE_${_smc_name}_LIBRARY ${_smc_name} HINTS ${_smc_hints} PATH_SUFFIXES lib lib64)
  list(APPEND _smc_variables SUITESPARSE_${_smc_name}_LIBRARY)
  list(APPEND _smc_libraries ${SUITESPARSE_${_smc_name}_LIBRARY})
endforeach()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(
  SuiteSparseOrderings
  REQUIRED_VARS SUITESPARSE_INCLUDE_DIR ${_smc_variables}
  REASON_FAILURE_MESSAGE "Install SuiteSparse, or set SUITESPARSE_ROOT to its prefix.")

if(SuiteSparseOrderings_FOUND AND NOT TARGET sunmatrix_cusparse::suitesparse)
  add_library(sunmatrix_cusparse::suitesparse INTERFACE IMPORTED)
  target_include_directories(sunmatrix_cusparse::suitesparse INTERFACE ${SUITESPARSE_INCLUDE_DIR})
  target_link_libraries(sunmatrix_cusparse::suitesparse INTERFACE ${_smc_libraries})
endif()
