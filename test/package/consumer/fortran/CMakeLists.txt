# A Fortran-only project that uses the module from outside. check.sh copies the example here.
cmake_minimum_required(VERSION 3.24)
project(consumer LANGUAGES Fortran)

find_package(sunmatrix_cusparse 0.1 REQUIRED)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY programs)
add_executable(fortran_robertson robertson.f90)
target_link_libraries(fortran_robertson PRIVATE sunmatrix_cusparse::fortran)
