/* The command line of the kinetics program. */
#ifndef KINETICS_OPTIONS_H
#define KINETICS_OPTIONS_H

#include "advance.h"

typedef enum { KIN_BACKEND_AUTO, KIN_BACKEND_CUDA, KIN_BACKEND_HOST } kin_backend;

typedef struct {
  const char *case_path, *result_path;
  kin_backend backend;
  kin_jacobian_kind jacobian;
  int batch_cells; /* zero leaves the choice to the program */
  kin_settings settings;
  bool help;
} kin_options;

extern const char kin_usage[];

/* Reports a bad command line and returns false. */
bool kin_options_parse(kin_options* options, int argc, char** argv);

#endif
