target_link_libraries(test_contracts_arkode PRIVATE SUNDIALS::nvecmanyvector)
# Its own definitions must take the place of SUNDIALS'.
set_target_properties(test_contracts_other_sundials_host PROPERTIES ENABLE_EXPORTS ON)

foreach(backend host cuda)
  set_property(TEST contracts.cvodes.${backend} APPEND PROPERTY LABELS cvode cvodes)
  set_property(TEST contracts.idas.${backend} APPEND PROPERTY LABELS ida)
  set_property(TEST contracts.arkode.${backend} APPEND PROPERTY LABELS arkode)
  set_property(TEST contracts.kinsol.${backend} APPEND PROPERTY LABELS kinsol)
endforeach()
# It holds up streams, and measures the device's free memory.
set_property(TEST contracts.cuda_gpu.cuda APPEND PROPERTY LABELS unsanitized)
set_property(TEST contracts.cuda_gpu.cuda PROPERTY RUN_SERIAL ON)
