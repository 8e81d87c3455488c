/* A case file, loaded and ready for evaluation on the back end under test. */
#ifndef TEST_CHEMISTRY_FIXTURE_H
#define TEST_CHEMISTRY_FIXTURE_H

#include "case_file.h"
#include "chemistry/evaluator.h"

typedef struct {
  char stem[4096];
  kin_case loaded;
  kin_model model;
  kin_evaluator* evaluator;
} fixture;

/* $KINETICS_DATA holds the files kept with the tests, and $KINETICS_REFERENCES those that
 * make_references.py wrote. A test whose folder is absent is skipped. */
#define KEPT "KINETICS_DATA"
#define GENERATED "KINETICS_REFERENCES"

void fixture_open(fixture* self, const char* folder, const char* name, kin_jacobian_kind kind);
void fixture_close(fixture* self);

/* The path of a file beside the case file; valid until the next call. */
const char* fixture_path(const fixture* self, const char* suffix);

/* Host arrays, for the caller to free. */
sunrealtype* fixture_rhs(const fixture* self, const kin_cells* cells);
sunrealtype* fixture_jacobian(const fixture* self, const kin_cells* cells);

#endif
