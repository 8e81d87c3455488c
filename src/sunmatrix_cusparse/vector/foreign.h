/* Vectors of other implementations, as far as their generic operations show them. */
#ifndef SMC_VECTOR_FOREIGN_H
#define SMC_VECTOR_FOREIGN_H

#include <stdint.h>

#include <sundials/sundials_nvector.h>

typedef struct smc_foreign_array {
  sunrealtype* data; /* NULL if the vector is not one array */
  int64_t length;    /* on this MPI rank */
  sunbooleantype on_device;
} smc_foreign_array;

/* The host array of a vector that has a device array is a stale copy, so it is never used. */
static inline smc_foreign_array smc_foreign_array_of(N_Vector v) {
  smc_foreign_array array = {.data = v->ops->nvgetdevicearraypointer ? N_VGetDeviceArrayPointer(v)
                                                                     : NULL};
  array.on_device = array.data != NULL;
  if (!array.data && v->ops->nvgetarraypointer) array.data = N_VGetArrayPointer(v);
  if (v->ops->nvgetlocallength) {
    array.length = N_VGetLocalLength(v);
  } else if (v->ops->nvgetlength) {
    array.length = N_VGetLength(v);
  }
  return array;
}

#endif
