# The chemistry step: a second library, which uses only the public interface of the first.
if(NOT SMC_DOUBLE_PRECISION)
  return()
endif()

# Tests of what the library hides link this archive.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cu)
add_library(kinetics_internals STATIC ${sources})
target_include_directories(kinetics_internals PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(kinetics_internals PUBLIC sunmatrix_cusparse CUDA::cudart_static
                                                ${SMC_OPENMP_FLAGS} m)
set_target_properties(kinetics_internals PROPERTIES POSITION_INDEPENDENT_CODE ON
                      C_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
