# A C-only project that uses the libraries from outside. check.sh copies the examples here.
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

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY programs)

function(add_examples suffix)
  add_executable(robertson${suffix} robertson.c)
  target_link_libraries(robertson${suffix} PRIVATE sunmatrix_cusparse::sunmatrix_cusparse${suffix}
                                                   SUNDIALS::cvode m)
  add_executable(flow_solver${suffix} flow_solver.c)
  target_link_libraries(flow_solver${suffix} PRIVATE sunmatrix_cusparse::kinetics${suffix} m)
endfunction()

add_examples("")
if(STATIC)
  add_examples(_static)
endif()
