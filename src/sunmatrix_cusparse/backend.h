/* The one table of operations that a back end provides. Arguments are checked before it. */
#ifndef SMC_BACKEND_H
#define SMC_BACKEND_H

#include "core/exec.h"

#ifdef __cplusplus
extern "C" {
#endif

/* core/exec.h describes the transfers. */
typedef struct smc_memory_ops {
  /* Why the back end cannot run on this machine, or NULL if it can. */
  const char* (*obstacle)(void);
  /* NULL if memory has run out. */
  void* (*allocate)(SUNMemoryType type, size_t bytes);
  void (*release)(SUNMemoryType type, void* pointer);
  /* The same for device memory in a stream's order. NULL in a back end that has no pool. */
  void* (*take_from_pool)(size_t bytes, smc_stream stream);
  void (*return_to_pool)(void* pointer, size_t bytes);
  SUNErrCode (*upload)(const smc_exec* exec, void* target, const void* source, size_t bytes);
  SUNErrCode (*copy)(const smc_exec* exec, void* target, const void* source, size_t bytes);
  SUNErrCode (*zero)(const smc_exec* exec, void* target, size_t bytes);
  /* Only a back end with streams has these three. */
  SUNErrCode (*wait)(const smc_exec* exec);
  SUNErrCode (*order)(const smc_exec* exec, smc_stream earlier, smc_stream later);
  SUNErrCode (*wait_for_all_streams)(const smc_exec* exec);
} smc_memory_ops;

/* Each is defined in kernels.h of the folder that calls it. */
typedef struct smc_vector_kernels smc_vector_kernels;
typedef struct smc_matrix_kernels smc_matrix_kernels;
typedef struct smc_lu_kernels smc_lu_kernels;
typedef struct smc_bdf_kernels smc_bdf_kernels;
typedef struct smc_dq_kernels smc_dq_kernels;
typedef struct smc_precond_kernels smc_precond_kernels;
typedef struct smc_algebra_kernels smc_algebra_kernels;
typedef struct smc_triangular_kernels smc_triangular_kernels;
typedef struct smc_vendor_ops smc_vendor_ops;
typedef struct smc_qr_ops smc_qr_ops;

struct smc_backend {
  const smc_memory_ops* memory;
  const smc_vector_kernels* vector;
  const smc_matrix_kernels* matrix;
  const smc_lu_kernels* lu;
  const smc_bdf_kernels* bdf;
  const smc_dq_kernels* dq;
  const smc_precond_kernels* precond;
  const smc_algebra_kernels* algebra;
  const smc_triangular_kernels* triangular;
  /* The vendor's libraries. NULL on the host, and for a Toolkit that lacks the routines. */
  const smc_vendor_ops* vendor;
  const smc_qr_ops* qr;
};

#define SMC_DECLARE_BACKEND(name)                                                                  \
  extern const smc_memory_ops smc_##name##_memory;                                                 \
  extern const smc_vector_kernels smc_##name##_vector;                                             \
  extern const smc_matrix_kernels smc_##name##_matrix;                                             \
  extern const smc_lu_kernels smc_##name##_lu;                                                     \
  extern const smc_bdf_kernels smc_##name##_bdf;                                                   \
  extern const smc_dq_kernels smc_##name##_dq;                                                     \
  extern const smc_precond_kernels smc_##name##_precond;                                           \
  extern const smc_algebra_kernels smc_##name##_algebra;                                           \
  extern const smc_triangular_kernels smc_##name##_triangular;                                     \
  extern const smc_backend smc_##name##_backend

SMC_DECLARE_BACKEND(host);
SMC_DECLARE_BACKEND(cuda);
extern const smc_vendor_ops smc_cuda_vendor;
extern const smc_qr_ops smc_cuda_qr;

const smc_backend* smc_backend_of(SUNMemoryType type);

#ifdef __cplusplus
}
#endif

#endif
