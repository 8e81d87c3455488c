# These are short, and launch all of the integrator's kernels.
foreach(test settings failures)
  set_property(TEST bdf.${test}.cuda APPEND PROPERTY LABELS kernels)
endforeach()
# Every round of these copies its arrays to the host and back.
set_property(TEST bdf.accuracy.cuda APPEND PROPERTY LABELS unsanitized)
