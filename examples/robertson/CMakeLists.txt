smc_add_program(robertson SOURCES robertson.c LIBRARIES SUNDIALS::cvode)
smc_add_test(example.robertson COMMAND robertson LABELS example cvode)

# The accepted solution at t = 40 is 0.715827, 9.18553e-6, 0.284164. The program picks its own back
# end, so the host's test hides the GPU, and the GPU's is skipped if the program found none.
if(SUNMATRIX_CUSPARSE_TESTS)
  set(solution "cell 0 at t = 40: 0\\.7158 9\\.18[56]e-06 0\\.2842")
  set_tests_properties(example.robertson.host PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=-1
                       PASS_REGULAR_EXPRESSION "On the CPU, ${solution}")
  set_tests_properties(example.robertson.cuda PROPERTIES SKIP_REGULAR_EXPRESSION "On the CPU"
                       PASS_REGULAR_EXPRESSION "On the GPU, ${solution}")
endif()
