#include "case_file.h"

#include <errno.h>
#include <string.h>

#include "chemistry/mechanism_file.h"
#include "io/support.h"

enum { CASE_VERSION = 1 };

bool kin_case_read_stream(kin_case* result, FILE* file, const char* name) {
  kin_scanner on_file = kin_scanner_on(file, name);
  kin_scanner* scanner = &on_file;
  kin_scan_keyword(scanner, "kinetics-case");
  kin_scan_version(scanner, 1, CASE_VERSION);
  kin_scan_keyword(scanner, "time-step");
  result->time_step = kin_scan_positive(scanner, "a time step");
  result->mechanism = kin_mechanism_scan(scanner);
  kin_cells_scan(&result->cells, scanner, result->mechanism.species_count);
  kin_scan_end(scanner);
  return scanner->ok;
}

bool kin_case_read(kin_case* result, const char* path) {
  *result = (kin_case){0};
  FILE* file = fopen(path, "r");
  if (!file) return kin_fail("cannot open %s: %s", path, strerror(errno));
  const bool ok = kin_case_read_stream(result, file, path);
  fclose(file);
  return ok;
}

void kin_case_free(kin_case* loaded) {
  kin_mechanism_free(&loaded->mechanism);
  kin_cells_free(&loaded->cells);
  *loaded = (kin_case){0};
}
