/* What the batched LU solver asks of a back end. */
#ifndef SMC_LU_KERNELS_H
#define SMC_LU_KERNELS_H

#include "backend.h"
#include "lu/plan.h"
#include "vector/vector.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The blocks to factor are scale * A + shift * I. */
typedef struct smc_lu_input {
  const sunrealtype* values;
  int stride; /* between blocks' values */
  sunrealtype scale;
  sunrealtype shift;
  const int* rowptrs;
  const int* colind;
  const int* analysed; /* the row pointers and then the columns that the plan was made for */
} smc_lu_input;

/* The factors of a batch. Pointers are into the back end's memory. */
typedef struct smc_lu {
  smc_plan plan;
  const smc_symbolic* symbolic; /* on the host */
  int blocks;
  void* factors;
  void* scales;            /* the equilibration of single-precision factors */
  unsigned char* rejected; /* by block: whether it failed the safety test */
  sunrealtype* work;
  int workers; /* host threads that `work` has room for */
} smc_lu;

typedef struct smc_lu_sizes {
  size_t factors, scales, work; /* bytes */
  int workers;
} smc_lu_sizes;

typedef struct smc_lu_outcome {
  int pattern_changed; /* if so, the factors mean nothing */
  int any_rejected;
} smc_lu_outcome;

typedef struct smc_lu_system {
  smc_view x, b;
  bool skip_rejected; /* leave their x alone, since it may be the b of their own solve */
  bool backwards;     /* start with the last blocks, which the previous pass left in cache */
} smc_lu_system;

/* Rejected blocks, factored as dense matrices with partial pivoting. See pivoted.h. */
enum { SMC_PIVOTED_MAX_ROWS = 256 };

typedef struct smc_pivoted {
  int n;
  int entries;
  const int* pattern; /* row pointers, then columns */
  int count;
  const int* blocks;
  int* singular;      /* count flags */
  int* row_order;     /* count x n */
  sunrealtype* dense; /* count x (n^2 + entries) */
} smc_pivoted;

struct smc_lu_kernels {
  SUNErrCode (*describe)(const smc_exec* exec, smc_machine* machine);
  smc_lu_sizes (*sizes)(const smc_plan* plan, int blocks);
  /* Also compares the input's pattern with the analysed one. Waits. */
  SUNErrCode (*factor)(const smc_exec* exec, const smc_lu* lu, const smc_lu_input* input,
                       smc_lu_outcome* outcome);
  SUNErrCode (*solve)(const smc_exec* exec, const smc_lu* lu, const smc_lu_system* system);
  SUNErrCode (*factor_pivoted)(const smc_exec* exec, const smc_pivoted* pivoted,
                               const smc_lu_input* input);
  SUNErrCode (*solve_pivoted)(const smc_exec* exec, const smc_pivoted* pivoted,
                              const smc_lu_system* system);
  /* Copies between one block of a vector and n adjacent values on the host. Both wait. */
  SUNErrCode (*read_block)(const smc_exec* exec, const smc_view* view, int block, int n,
                           sunrealtype* values);
  SUNErrCode (*write_block)(const smc_exec* exec, const smc_view* view, int block, int n,
                            const sunrealtype* values);
};

#ifdef __cplusplus
}
#endif

#endif
