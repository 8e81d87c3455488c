# The module sunmatrix_cusparse, and the small library that holds its code.

set(wrapped sunmatrix_cusparse)
if(TARGET sunmatrix_cusparse_kinetics)
  list(APPEND wrapped sunmatrix_cusparse_kinetics)
endif()

# Each library compiles the sources itself: CMake follows a module only from the target that a
# program links, not from an object library behind it.
function(smc_add_fortran_library type suffix)
  set(target sunmatrix_cusparse_fortran${suffix})
  set(module_dir ${CMAKE_CURRENT_BINARY_DIR}/modules${suffix})
  add_library(${target} ${type} sunmatrix_cusparse.F90 context.c)
  target_compile_definitions(${target} PRIVATE SMC_REAL_BYTES=${SMC_REAL_BYTES}
                             SMC_HAVE_KINETICS=$<TARGET_EXISTS:sunmatrix_cusparse_kinetics>)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${module_dir}>)
  list(TRANSFORM wrapped APPEND "${suffix}")
  target_link_libraries(${target} PUBLIC ${wrapped})
  set_target_properties(
    ${target}
    PROPERTIES OUTPUT_NAME sunmatrix_cusparse_fortran
               Fortran_MODULE_DIRECTORY ${module_dir}
               POSITION_INDEPENDENT_CODE ON)
  smc_export_library(${target} fortran${suffix})
endfunction()

smc_add_fortran_library(SHARED "")
if(SUNMATRIX_CUSPARSE_STATIC)
  smc_add_fortran_library(STATIC _static)
endif()

install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/modules/
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/sunmatrix_cusparse COMPONENT development)
list(GET wrapped -1 required)
smc_add_pkg_config(sunmatrix_cusparse_fortran "The Fortran module sunmatrix_cusparse" ${required})
