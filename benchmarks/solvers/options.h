/* The command line of the solver benchmarks. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include <stdbool.h>
#include <sundials/sundials_memory.h>

typedef struct options {
  const char* file;
  int blocks;
  int block_size; /* 0 if the file is to say */
  SUNMemoryType memory;
  int threads;
  double gamma;
  double seconds;
  bool single_precision;
  bool check_all;
  bool species_major;
  const char* solvers; /* comma-separated; NULL for all that can run */
  const char* magma;
  const char* cudss;
  int cycles; /* above 0 selects the life-cycle benchmark */
} options;

/* Exits with a message if the command line is wrong. */
options parse_options(int argc, char** argv);

#endif
