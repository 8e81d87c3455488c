smc_add_program(robertson SOURCES robertson.c LIBRARIES SUNDIALS::cvode)
smc_add_test(example.robertson COMMAND robertson LABELS example cvode)

# The accepted solution at t = 40 is 0.715827, 9.18553e-6, 0.284164.
if(SUNMATRIX_CUSPARSE_TESTS)
  smc_expect_output(example.robertson "cell 0 at t = 40: 0\\.7158 9\\.18[56]e-06 0\\.2842")
endif()
