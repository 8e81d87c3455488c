/* What the chemistry step needs of the host or of a GPU, apart from the rates.
 *
 * Arrays are in the back end's memory, and work is queued in the stream. A function that returns
 * false has reported why. */
#ifndef KINETICS_BACKEND_H
#define KINETICS_BACKEND_H

#include <stddef.h>
#include <sundials/sundials_memory.h>

#include "step/chunk.h"

/* Row r of a packed array belongs to row cells[r] of a whole one. */
typedef struct {
  int count, width;
  const int* cells;
} kin_selection;

typedef struct {
  SUNMemoryType memory;

  /* Makes a device the current one, unless it is negative. Gives the one that was. */
  bool (*switch_device)(int device, int* previous);
  /* Whether the back end can read an array of the caller's where it lies. */
  bool (*can_reach)(const void* array, bool* reachable);
  /* Between any two of the host and the back end. Waits for the stream. */
  bool (*copy)(void* to, const void* from, size_t bytes, void* stream);

  bool (*load)(const kin_chunk* chunk, void* stream);
  bool (*store)(const kin_chunk* chunk, void* stream);

  /* For the batches of CVODE. */
  bool (*pack)(kin_selection rows, const double* whole, double* packed, void* stream);
  bool (*unpack)(kin_selection rows, const double* packed, double* whole, void* stream);
  bool (*scale)(kin_selection rows, const double* factors, double* packed, void* stream);
  /* 1 / (relative |y| + absolute), in one pass where CVODE takes four. */
  bool (*error_weights)(size_t count, double relative, double absolute, const double* states,
                        double* weights, void* stream);
} kin_backend;

#ifdef __cplusplus
extern "C" {
#endif

const kin_backend* kin_host_backend(void);
const kin_backend* kin_cuda_backend(void);

#ifdef __cplusplus
}
#endif

#endif
