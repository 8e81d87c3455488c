/* The names from CUDA that our functions take. A library that was built without CUDA defines them
 * here, as CUDA does, so that the same source compiles against either build. Pass NULL for a stream
 * or a handle there. SUNMATRIX_CUSPARSE_HAVE_CUDA, which is 0 or 1, tells the builds apart. */
#ifndef SUNMATRIX_CUSPARSE_CUDA_TYPES_H
#define SUNMATRIX_CUSPARSE_CUDA_TYPES_H

#include <sunmatrix/sunmatrix_cusparse_export.h>

#if SUNMATRIX_CUSPARSE_HAVE_CUDA
#include <driver_types.h>
#else

/* A program that uses CUDA for its own ends includes CUDA's headers before ours. */
#ifndef __DRIVER_TYPES_H__
typedef struct CUstream_st* cudaStream_t;
#endif

#ifndef CUSPARSE_H_
typedef struct cusparseContext* cusparseHandle_t;
typedef struct cusparseMatDescr* cusparseMatDescr_t;
typedef struct cusparseSpMatDescr* cusparseSpMatDescr_t;
typedef struct cusparseDnVecDescr* cusparseDnVecDescr_t;
typedef enum { CUSPARSE_DIRECTION_ROW = 0, CUSPARSE_DIRECTION_COLUMN = 1 } cusparseDirection_t;
#endif

#ifndef CUSOLVERSP_H_
typedef struct cusolverSpContext* cusolverSpHandle_t;
#endif

#endif

#endif
