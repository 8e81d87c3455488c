/* OpenMP's queries, for builds with and without it. */
#ifndef SMC_CORE_THREADS_H
#define SMC_CORE_THREADS_H

#ifdef _OPENMP
#include <omp.h>
#else
#define omp_get_max_threads() 1
#define omp_get_thread_num() 0
#endif

#endif
