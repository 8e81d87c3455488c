# A C-only project that uses the library from outside. check.sh copies an example here as main.c.
cmake_minimum_required(VERSION 3.24)
project(consumer LANGUAGES C)

find_package(SUNDIALS REQUIRED)
if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(sunmatrix_cusparse GIT_REPOSITORY ${GIT_URL} GIT_TAG ${GIT_COMMIT})
  FetchContent_MakeAvailable(sunmatrix_cusparse)
else()
  find_package(sunmatrix_cusparse 0.1 REQUIRED)
endif()

add_executable(shared main.c)
target_link_libraries(shared PRIVATE sunmatrix_cusparse::sunmatrix_cusparse SUNDIALS::cvode m)

if(TARGET sunmatrix_cusparse::sunmatrix_cusparse_static)
  add_executable(static main.c)
  target_link_libraries(static PRIVATE sunmatrix_cusparse::sunmatrix_cusparse_static SUNDIALS::cvode m)
endif()
