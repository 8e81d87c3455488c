/* The cells that are in the library's work space, and what moves them in and out.
 *
 * A call is cut into chunks, so that the work space is bounded. For each chunk:
 *
 *     caller's arrays --load--> states --integrator--> states --store--> caller's arrays
 *
 * `load` checks the input and `store` checks the result. The caller's arrays are written only by
 * `store`, and only for cells that pass. */
#ifndef KINETICS_CHUNK_H
#define KINETICS_CHUNK_H

#include <stdbool.h>
#include <stdint.h>
#include <sunkinetics/sunkinetics.h>

enum { KIN_ARRAYS = SUNKINETICS_TIME_STEPS + 1 };

/* The causes of SUNKINETICS_CELL_BAD_INPUT, which stand in for it until the chunk is reported. */
enum {
  KIN_BAD_TEMPERATURE = -100,
  KIN_BAD_DENSITY = -101,
  KIN_BAD_FRACTION = -102,
  KIN_BAD_SUM = -103,
  KIN_BAD_SOURCE = -104,
  KIN_BAD_TIME_STEP = -105,
  KIN_EMPTIED = -106
};

/* An array of the caller's. `data` is NULL if it was not given. */
typedef struct {
  double* data;
  int64_t cell_stride, item_stride;
} kin_view;

/* All pointers are to the back end's memory. */
typedef struct {
  int cells, species, outputs;
  bool constant_pressure, isothermal;
  double time_step;
  double overshoot; /* how far below zero an integrated mass fraction may end */
  const double *weights, *output_times;

  kin_view arrays[KIN_ARRAYS];
  const unsigned char* mask;
  double* history; /* the caller's states at the output times */
  int64_t history_stride;

  int* status;
  int* pending;      /* 1 if the cell is for the integrator */
  double* states;    /* for each cell: the mass fractions, then the temperature */
  double* snapshots; /* `states` at each output time */
  double* held;      /* the first density, or the pressure if that is constant */
  double* sources; /* NULL, or for each cell: those of species, that of energy, and that of mass */
  double* end_times;
} kin_chunk;

#endif
