/* A case file, loaded and ready for evaluation on the back end under test. */
#ifndef TEST_KINETICS_FIXTURE_H
#define TEST_KINETICS_FIXTURE_H

#include "advance.h"
#include "case_file.h"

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

/* Advances `copies` times the case's cells in one batch, the others lying between those, and
 * compares with Cantera's result. */
void fixture_check_step(const char* folder, const char* name, kin_jacobian_kind kind,
                        kin_settings settings, int copies);

#endif
