# The allocation tests link a copy of the library whose calls to the allocator, and no one else's,
# go to faults/faults.c. A partial link does that; --wrap on the program would catch CUDA's too.
set(wrapped ${CMAKE_CURRENT_BINARY_DIR}/wrapped_library.o)
add_custom_command(
  OUTPUT ${wrapped}
  COMMAND ${CMAKE_LINKER} -r --wrap=malloc --wrap=calloc --wrap=realloc --wrap=aligned_alloc
          --wrap=free --wrap=SUNLinSolFree -o ${wrapped} $<TARGET_OBJECTS:smc_objects>
  DEPENDS smc_objects $<TARGET_OBJECTS:smc_objects>
  COMMAND_EXPAND_LISTS)

set(program test_trust_allocations)
target_sources(${program} PRIVATE ${wrapped} trust/faults/faults.c)
target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/include)
set_target_properties(
  ${program}
  PROPERTIES LINK_LIBRARIES
             "smc_test_support;${SMC_PUBLIC_DEPENDENCIES};${SMC_PRIVATE_DEPENDENCIES}"
             LINKER_LANGUAGE CXX)

target_sources(test_trust_sequences PRIVATE matrix/sample.c)
