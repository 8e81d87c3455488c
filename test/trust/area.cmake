target_sources(test_trust_sequences PRIVATE matrix/sample.c)

# The other programs replace functions at link time, which not every linker can do.
if(NOT SMC_LINKER_HAS_WRAP)
  foreach(name allocations cycles device_gpu)
    set_target_properties(test_trust_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endforeach()
  set_tests_properties(trust.allocations.host trust.allocations.cuda trust.cycles.host
                       trust.cycles.cuda trust.device_gpu.cuda PROPERTIES DISABLED ON)
  return()
endif()

# The allocation tests link a copy of the library whose calls to the allocator, and no one else's,
# go to faults/faults.c. A partial link does that; --wrap on the program would catch CUDA's too.
set(wrapped ${CMAKE_CURRENT_BINARY_DIR}/wrapped_library.o)
add_custom_command(
  OUTPUT ${wrapped}
  COMMAND ${CMAKE_LINKER} -r --wrap=malloc --wrap=calloc --wrap=realloc --wrap=aligned_alloc
          --wrap=free --wrap=SUNLinSolFree -o ${wrapped} $<TARGET_OBJECTS:smc_objects>
  DEPENDS smc_objects $<TARGET_OBJECTS:smc_objects>
  COMMAND_EXPAND_LISTS)

add_library(trust_faults STATIC ${wrapped} trust/faults/faults.c)
target_include_directories(trust_faults PUBLIC ${SMC_INCLUDE_DIRS})
target_link_libraries(trust_faults PUBLIC smc_test_support ${SMC_PUBLIC_DEPENDENCIES}
                                          ${SMC_PRIVATE_DEPENDENCIES})
set_target_properties(test_trust_allocations test_trust_cycles
                      PROPERTIES LINK_LIBRARIES trust_faults LINKER_LANGUAGE CXX)

foreach(function MemPoolCreate MemPoolDestroy StreamCreateWithFlags MallocFromPoolAsync HostAlloc
                 FreeHost Malloc Free)
  target_link_options(test_trust_device_gpu PRIVATE LINKER:--wrap=cuda${function})
endforeach()
