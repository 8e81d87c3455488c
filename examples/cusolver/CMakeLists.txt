if(SMC_HAVE_CUSOLVERSP)
  smc_add_example(cvode_batchqr SOURCES cvode_batchqr.cu LIBRARIES SUNDIALS::cvode ARGS qr
                  BACKENDS cuda LABELS cvode)
  smc_add_test(example.cvode_batchqr_switched COMMAND cvode_batchqr lu BACKENDS cuda
               LABELS example cvode)
endif()
