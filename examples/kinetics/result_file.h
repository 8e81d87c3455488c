/* The file that holds the cells' final states. Each function reports its failure. */
#ifndef KINETICS_RESULT_FILE_H
#define KINETICS_RESULT_FILE_H

#include "cells.h"

/* The cells may be freed even after a failure. */
bool kin_result_read(kin_cells* cells, const char* path, int species);

/* Replaces the file only once the new one is complete. Whether that can work is worth knowing
 * before a long run. */
bool kin_result_can_write(const char* path);
bool kin_result_write(const kin_cells* cells, const char* path);

#endif
