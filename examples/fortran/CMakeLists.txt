if(NOT SUNMATRIX_CUSPARSE_FORTRAN)
  return()
endif()

# The accepted solution at t = 40 is 0.715827, 9.18553e-6, 0.284164.
set(solution "cell 0 at t = 40: 0\\.7158 9\\.18[56]E-06 0\\.2842")

smc_add_program(fortran_robertson SOURCES robertson.f90 LIBRARIES sunmatrix_cusparse_fortran)
smc_add_test(example.fortran_robertson COMMAND fortran_robertson BACKENDS host LABELS example fortran)
smc_add_program(fortran_robertson_cvode SOURCES robertson_cvode.f90
                LIBRARIES sunmatrix_cusparse_fortran SUNDIALS::cvode)
smc_add_test(example.fortran_robertson_cvode COMMAND fortran_robertson_cvode LABELS example fortran)
if(SUNMATRIX_CUSPARSE_TESTS)
  set_tests_properties(example.fortran_robertson.host PROPERTIES PASS_REGULAR_EXPRESSION ${solution})
  smc_expect_output(example.fortran_robertson_cvode ${solution})
endif()

if(TARGET sunmatrix_cusparse_kinetics)
  smc_add_program(fortran_chemistry SOURCES chemistry.f90 LIBRARIES sunmatrix_cusparse_fortran)
  smc_add_test(example.fortran_chemistry LABELS example fortran
               COMMAND fortran_chemistry ${PROJECT_SOURCE_DIR}/test/kinetics/data/version_2.case)
  if(SUNMATRIX_CUSPARSE_TESTS) # Cantera's temperatures with its mechanism h2o2.yaml
    smc_expect_output(example.fortran_chemistry "the temperatures in K are  800 2728 2810 2888")
  endif()
endif()
