# How test_code_blocks.py calls the C compiler, one word to a line.
set(words ${CMAKE_C_COMPILER} -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_BINARY_DIR}/include)
foreach(directory IN LISTS SMC_SUNDIALS_INCLUDE_DIR SUITESPARSE_INCLUDE_DIR CUDAToolkit_INCLUDE_DIRS)
  list(APPEND words -isystem${directory})
endforeach()
list(JOIN words "\n" lines)
file(WRITE ${PROJECT_BINARY_DIR}/docs_compiler.txt "${lines}\n")
