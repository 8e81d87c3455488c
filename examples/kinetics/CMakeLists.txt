if(NOT SMC_DOUBLE_PRECISION)
  return()
endif()

# Everything but the main program is a library, which the tests and the benchmark link too.
add_library(kinetics_core STATIC advance.c batches.c case_file.c cells.c options.c result_file.c)
target_include_directories(kinetics_core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(kinetics_core PUBLIC kinetics_internals sunmatrix_cusparse SUNDIALS::cvode smc_program)

smc_add_program(kinetics SOURCES main.c ranks_single.c LIBRARIES kinetics_core SUNDIALS::cvode)

# By pkg-config, because conda's mpicc insists on conda's compiler. Any other MPI: by FindMPI.
find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(OPEN_MPI QUIET IMPORTED_TARGET ompi-c)
endif()
if(OPEN_MPI_FOUND)
  set(mpi PkgConfig::OPEN_MPI)
else()
  find_package(MPI QUIET COMPONENTS C)
  set(mpi MPI::MPI_C)
endif()
if(TARGET ${mpi})
  smc_add_program(kinetics_mpi SOURCES main.c ranks_mpi.c LIBRARIES kinetics_core SUNDIALS::cvode ${mpi})
endif()
