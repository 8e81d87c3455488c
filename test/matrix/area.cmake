file(CONFIGURE OUTPUT stand_in.c CONTENT "int stand_in;\n")
add_library(module_stand_in MODULE ${CMAKE_CURRENT_BINARY_DIR}/stand_in.c)
set_target_properties(module_stand_in PROPERTIES OUTPUT_NAME sundials_sunmatrixcusparse_stand_in
                                                 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(test_matrix_both_linked_host
                           PRIVATE STAND_IN_LIBRARY="$<TARGET_FILE:module_stand_in>")
add_dependencies(test_matrix_both_linked_host module_stand_in)
