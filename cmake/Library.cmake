# The library. Its objects are compiled once, for the shared library, the static one and the tests
# of internals.

set(source_root ${PROJECT_SOURCE_DIR}/src/sunmatrix_cusparse)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${source_root}/*.c ${source_root}/*.cu ${source_root}/*.cpp)

# What the public headers include, and what only the implementation calls.
set(SMC_PUBLIC_DEPENDENCIES SUNDIALS::core CUDA::toolkit)
set(SMC_PRIVATE_DEPENDENCIES
    SUNDIALS::sunlinsolspgmr SUNDIALS::sunlinsolspbcgs SUNDIALS::sunlinsolpcg
    SUNDIALS::sunmatrixsparse SUNDIALS::sunmatrixdense sunmatrix_cusparse::suitesparse
    CUDA::cudart_static Threads::Threads ${CMAKE_DL_LIBS} m)
# By flag, not by the imported target: a conda prefix has a second libgomp, which confuses that.
if(SUNMATRIX_CUSPARSE_OPENMP AND OpenMP_C_FOUND)
  separate_arguments(SMC_OPENMP_FLAGS UNIX_COMMAND "${OpenMP_C_FLAGS}")
  list(APPEND SMC_PRIVATE_DEPENDENCIES ${SMC_OPENMP_FLAGS})
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:${SMC_OPENMP_FLAGS}>")
else()
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-fopenmp-simd;-Wno-unknown-pragmas>")
endif()
if(SUNMATRIX_CUSPARSE_LINK_VENDOR)
  list(APPEND SMC_PRIVATE_DEPENDENCIES CUDA::cusparse CUDA::cusolver)
endif()

add_library(smc_objects OBJECT ${sources})
target_include_directories(smc_objects PUBLIC ${PROJECT_SOURCE_DIR}/include ${source_root})
target_compile_definitions(smc_objects PUBLIC ${SMC_FEATURES} DISABLE_CUSPARSE_DEPRECATED
                                              DISABLE_CUSOLVER_DEPRECATED)
target_link_libraries(smc_objects PUBLIC ${SMC_PUBLIC_DEPENDENCIES} ${SMC_PRIVATE_DEPENDENCIES})
set_target_properties(
  smc_objects
  PROPERTIES POSITION_INDEPENDENT_CODE ON
             C_VISIBILITY_PRESET hidden
             CXX_VISIBILITY_PRESET hidden
             CUDA_VISIBILITY_PRESET hidden
             VISIBILITY_INLINES_HIDDEN ON)

include(GNUInstallDirs)
function(smc_add_library name type)
  add_library(${name} ${type} $<TARGET_OBJECTS:smc_objects>)
  add_library(sunmatrix_cusparse::${name} ALIAS ${name})
  # Named first, so that our headers win over those of the same name in a CUDA-enabled SUNDIALS.
  target_include_directories(
    ${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                   $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/sunmatrix_cusparse>)
  target_link_libraries(${name} PUBLIC ${SMC_PUBLIC_DEPENDENCIES} PRIVATE ${SMC_PRIVATE_DEPENDENCIES})
  set_target_properties(${name} PROPERTIES OUTPUT_NAME sunmatrix_cusparse LINKER_LANGUAGE CXX)
endfunction()

smc_add_library(sunmatrix_cusparse SHARED)
set(version_script ${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_link_options(sunmatrix_cusparse PRIVATE LINKER:--version-script=${version_script}
                    LINKER:--as-needed)
# The run path also guides the loading of cuSPARSE and cuSOLVER on first use. Its folders are named,
# because INSTALL_RPATH_USE_LINK_PATH drops those inside the checkout, such as .deps/lib.
cmake_path(GET SUITESPARSE_klu_LIBRARY PARENT_PATH suitesparse_folder)
cmake_path(SET sundials_folder NORMALIZE ${SUNDIALS_DIR}/../..)
set_target_properties(
  sunmatrix_cusparse
  PROPERTIES VERSION ${PROJECT_VERSION}
             SOVERSION ${PROJECT_VERSION_MAJOR}
             LINK_DEPENDS ${version_script})
set_property(TARGET sunmatrix_cusparse APPEND PROPERTY INSTALL_RPATH $ORIGIN ${sundials_folder}
                                                       ${suitesparse_folder} ${CUDAToolkit_LIBRARY_DIR})
set(SMC_LIBRARIES sunmatrix_cusparse)

if(SUNMATRIX_CUSPARSE_STATIC)
  smc_add_library(sunmatrix_cusparse_static STATIC)
  target_link_libraries(sunmatrix_cusparse_static PRIVATE stdc++) # for callers that link as C
  list(APPEND SMC_LIBRARIES sunmatrix_cusparse_static)
endif()
