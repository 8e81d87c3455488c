if(NOT TARGET SUNDIALS::sunlinsolklu OR NOT SMC_DOUBLE_PRECISION)
  return()
endif()
smc_add_example(
  reaction_diffusion
  SOURCES main.c integrate.c model.c model_kernels.cu picture.c
  LIBRARIES SUNDIALS::cvode
  ARGS <BACKEND> --size 16 --time 0.02
  LABELS cvode krylov)
smc_add_test(example.reaction_diffusion_symmetric
             COMMAND reaction_diffusion <BACKEND> --model allen-cahn --size 24 --time 1
             LABELS example cvode krylov)
