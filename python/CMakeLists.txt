# What pip builds: the two shared libraries and the kinetics program, inside the Python package.
cmake_minimum_required(VERSION 3.24)
project(sunmatrix_cusparse_python LANGUAGES C)

if(APPLE)
  set(origin @loader_path)
else()
  set(origin $ORIGIN)
endif()
# From PREFIX/lib/pythonX.Y/site-packages/sunmatrix_cusparse/{bin,lib}, these are our libraries and
# PREFIX/lib. So a wheel also finds the SUNDIALS of another conda environment.
set(CMAKE_INSTALL_RPATH ${origin}/../lib ${origin}/../../../..)
set(CMAKE_INSTALL_LIBDIR lib)
set(SUNMATRIX_CUSPARSE_EXAMPLES ON)
add_subdirectory(.. project)

if(NOT TARGET kinetics)
  message(FATAL_ERROR "The Python package needs a SUNDIALS with double precision.")
endif()
get_target_property(run_path sunmatrix_cusparse INSTALL_RPATH)
set_target_properties(kinetics PROPERTIES INSTALL_RPATH "${run_path}")
install(TARGETS kinetics RUNTIME DESTINATION bin COMPONENT runtime)
