/* The case file: a mechanism, a time step and the cells to advance. docs/kinetics.md defines it. */
#ifndef KINETICS_CASE_FILE_H
#define KINETICS_CASE_FILE_H

#include "cells.h"
#include "chemistry/mechanism.h"

typedef struct {
  kin_mechanism mechanism;
  double time_step;
  kin_cells cells;
} kin_case;

/* Both report what is wrong and return false. The case may be freed either way. */
bool kin_case_read(kin_case* result, const char* path);
bool kin_case_read_stream(kin_case* result, FILE* file, const char* name);

void kin_case_free(kin_case* loaded);

#endif
