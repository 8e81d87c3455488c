# Warnings and sanitizers for every target of this project, and what the compiler and the linker
# can do.

include(CheckCCompilerFlag)
include(CheckCSourceCompiles)
include(CheckLinkerFlag)
include(CheckSymbolExists)
include(CMakePushCheckState)

set(CMAKE_C_STANDARD 11)

add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra>"
                    "$<$<COMPILE_LANGUAGE:C>:-Werror=implicit-function-declaration>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>"
                    "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-std=f2018;-Wall;-Wno-unused-dummy-argument>")
if(SUNMATRIX_CUSPARSE_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Werror>"
                      "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-Werror>"
                      "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings;-Xcompiler=-Werror>")
endif()

# GCC remarks on how it passes wide vectors, even to functions that are always inlined.
check_c_compiler_flag(-Wno-psabi SMC_COMPILER_HAS_NO_PSABI)
if(SMC_COMPILER_HAS_NO_PSABI)
  add_compile_options($<$<COMPILE_LANGUAGE:C>:-Wno-psabi>)
endif()

# The CUDA sources hold only kernels and launchers; compute-sanitizer covers those.
if(SUNMATRIX_CUSPARSE_SANITIZE)
  set(sanitizers -fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${sanitizers};-fno-omit-frame-pointer>")
  add_link_options(${sanitizers})
endif()

# Code for several instruction sets in one function needs x86-64 and a loader that chooses among it.
check_c_source_compiles([[
  __attribute__((target_clones("avx2", "default"))) static int twice(int x) { return 2 * x; }
  int main(int argc, char** argv) { (void)argv; return twice(argc); }]] SMC_HAVE_TARGET_CLONES)
cmake_push_check_state(RESET)
set(CMAKE_REQUIRED_DEFINITIONS -D_GNU_SOURCE)
check_symbol_exists(dl_iterate_phdr link.h SMC_HAVE_DL_ITERATE_PHDR)
cmake_pop_check_state()
foreach(feature SMC_HAVE_TARGET_CLONES SMC_HAVE_DL_ITERATE_PHDR)
  if(${feature})
    list(APPEND SMC_FEATURES ${feature})
  endif()
endforeach()

# The GNU and LLVM linkers have these options, and Apple's does not.
set(SMC_VERSION_SCRIPT ${PROJECT_SOURCE_DIR}/cmake/exports.map)
check_linker_flag(C LINKER:--version-script=${SMC_VERSION_SCRIPT} SMC_LINKER_HAS_VERSION_SCRIPT)
check_linker_flag(C LINKER:--wrap=smc_unused SMC_LINKER_HAS_WRAP)
check_linker_flag(C LINKER:--as-needed SMC_LINKER_HAS_AS_NEEDED)
set(SMC_AS_NEEDED $<$<BOOL:${SMC_LINKER_HAS_AS_NEEDED}>:LINKER:--as-needed>)

if(SUNMATRIX_CUSPARSE_OPENMP)
  find_package(OpenMP COMPONENTS C)
endif()
# By flag, not by the imported target: a conda prefix has a second libgomp, which confuses that.
# Apple's compiler has no flag that links OpenMP, so there the library is named.
if(SUNMATRIX_CUSPARSE_OPENMP AND OpenMP_C_FOUND)
  separate_arguments(SMC_OPENMP_FLAGS UNIX_COMMAND "${OpenMP_C_FLAGS}")
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:${SMC_OPENMP_FLAGS}>")
  if(CMAKE_C_COMPILER_ID STREQUAL AppleClang)
    include_directories(SYSTEM ${OpenMP_C_INCLUDE_DIRS})
    set(SMC_OPENMP_FLAGS ${OpenMP_C_LIBRARIES})
  endif()
else()
  check_c_compiler_flag(-fopenmp-simd SMC_COMPILER_HAS_OPENMP_SIMD)
  add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Wno-unknown-pragmas>"
                      "$<$<AND:$<COMPILE_LANGUAGE:C>,$<BOOL:${SMC_COMPILER_HAS_OPENMP_SIMD}>>:-fopenmp-simd>")
endif()
