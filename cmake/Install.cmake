# cmake --install, the CMake package, the pkg-config file and CPack's archive. Paths within the
# prefix are relative, so it can be moved. Dependencies are looked for where the build found them.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/sunmatrix_cusparse)

install(TARGETS ${SMC_LIBRARIES} EXPORT sunmatrix_cusparse)
install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/sunmatrix_cusparse)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/licenses/sunmatrix_cusparse)
install(EXPORT sunmatrix_cusparse NAMESPACE sunmatrix_cusparse:: DESTINATION ${package_dir}
        FILE sunmatrix_cusparse-targets.cmake)

string(REGEX MATCH "^[0-9]+\\.[0-9]+" sundials_release ${SUNDIALS_VERSION})
cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH cuda_root)
cmake_path(GET SUITESPARSE_klu_LIBRARY PARENT_PATH suitesparse_library_dir)
configure_file(cmake/config.cmake.in sunmatrix_cusparse-config.cmake @ONLY)
write_basic_package_version_file(sunmatrix_cusparse-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/sunmatrix_cusparse-config.cmake
              ${PROJECT_BINARY_DIR}/sunmatrix_cusparse-config-version.cmake
              cmake/FindSuiteSparseOrderings.cmake
        DESTINATION ${package_dir})

# pkg-config knows neither SUNDIALS nor SuiteSparse's every packaging, so their flags are spelled out.
set(pkgconfig_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pkgconfig_to_includes ${pkgconfig_dir} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
cmake_path(SET sundials_library_dir NORMALIZE ${SUNDIALS_DIR}/../..)
list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_include_dir)
set(cuda_include_flag -isystem) # cusparse.h warns about its own deprecated types otherwise
if(cuda_include_dir IN_LIST CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES)
  set(cuda_include_flag -I) # which leaves the order of the system's folders alone
endif()
list(JOIN SMC_OPENMP_FLAGS " " optional_flags)
if(SUNMATRIX_CUSPARSE_LINK_VENDOR)
  string(APPEND optional_flags " -lcusolver -lcusparse")
endif()
configure_file(cmake/sunmatrix_cusparse.pc.in sunmatrix_cusparse.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/sunmatrix_cusparse.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SYSTEM_NAME
      sundials${sundials_release}-cuda${CUDAToolkit_VERSION_MAJOR}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/[.]git/" "/[.]deps" "/build/" "/[.][a-z]+_cache/" "/__pycache__/")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
