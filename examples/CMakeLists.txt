smc_add_subdirectories()
