# The module sunmatrix_cusparse, and the small library that holds its code.

set(module_dir ${CMAKE_CURRENT_BINARY_DIR}/modules)
set(installed_module_dir ${CMAKE_INSTALL_INCLUDEDIR}/sunmatrix_cusparse)
set(wrapped sunmatrix_cusparse)
if(TARGET sunmatrix_cusparse_kinetics)
  list(APPEND wrapped sunmatrix_cusparse_kinetics)
endif()

add_library(smc_fortran_objects OBJECT sunmatrix_cusparse.F90 context.c)
target_compile_definitions(smc_fortran_objects PRIVATE SMC_REAL_BYTES=${SMC_REAL_BYTES}
                           SMC_HAVE_KINETICS=$<TARGET_EXISTS:sunmatrix_cusparse_kinetics>)
target_link_libraries(smc_fortran_objects PRIVATE SUNDIALS::core)
set_target_properties(smc_fortran_objects PROPERTIES Fortran_MODULE_DIRECTORY ${module_dir}
                                                     POSITION_INDEPENDENT_CODE ON)

function(smc_link_fortran_library type suffix)
  set(target sunmatrix_cusparse_fortran${suffix})
  add_library(${target} ${type})
  list(TRANSFORM wrapped APPEND "${suffix}")
  target_link_libraries(${target} PUBLIC ${wrapped} PRIVATE $<BUILD_INTERFACE:smc_fortran_objects>)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${module_dir}>)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME sunmatrix_cusparse_fortran
                                             LINKER_LANGUAGE Fortran)
  smc_export_library(${target} fortran${suffix})
endfunction()

smc_link_fortran_library(SHARED "")
if(SUNMATRIX_CUSPARSE_STATIC)
  smc_link_fortran_library(STATIC _static)
endif()

install(DIRECTORY ${module_dir}/ DESTINATION ${installed_module_dir} COMPONENT development)
list(GET wrapped -1 required)
smc_add_pkg_config(sunmatrix_cusparse_fortran "The Fortran module sunmatrix_cusparse" ${required})
