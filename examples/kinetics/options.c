#include "options.h"

#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/support.h"

const char kin_usage[] =
    "usage: kinetics CASE RESULT [OPTION...]\n"
    "Advances the cells of a case file by its time step, and writes their new states.\n"
    "  --backend auto|cuda|host  where to compute; auto takes a GPU if there is one\n"
    "  --batch N                 the most cells in one CVODE\n"
    "  --rtol X, --atol X        CVODE's tolerances\n"
    "  --exact-jacobian          differentiate all third bodies, which fills the blocks\n";

static bool parse_backend(const char* text, kin_backend* backend) {
  static const char* const names[] = {
      [KIN_BACKEND_AUTO] = "auto", [KIN_BACKEND_CUDA] = "cuda", [KIN_BACKEND_HOST] = "host"};
  for (*backend = KIN_BACKEND_AUTO; *backend <= KIN_BACKEND_HOST; ++*backend)
    if (strcmp(text, names[*backend]) == 0) return true;
  return kin_fail("--backend is auto, cuda or host, not '%s'", text);
}

static bool parse_positive(const char* option, const char* text, double* value) {
  char* end = NULL;
  *value = strtod(text, &end);
  return (!*end && *value > 0 && isfinite(*value)) ||
         kin_fail("%s needs a number above zero, not '%s'", option, text);
}

static bool parse_count(const char* option, const char* text, int* count) {
  char* end = NULL;
  const long long value = strtoll(text, &end, 10);
  *count = (int)value;
  return (!*end && value > 0 && value <= INT_MAX) ||
         kin_fail("%s needs a whole number above zero, not '%s'", option, text);
}

static bool apply(kin_options* options, int option, const char* value) {
  switch (option) {
  case 'b':
    return parse_backend(value, &options->backend);
  case 'n':
    return parse_count("--batch", value, &options->batch_cells);
  case 'r':
    return parse_positive("--rtol", value, &options->settings.relative_tolerance);
  case 'a':
    return parse_positive("--atol", value, &options->settings.absolute_tolerance);
  case 'x':
    options->jacobian = KIN_JACOBIAN_EXACT;
    return true;
  case 'h':
    options->help = true;
    return true;
  default:
    return kin_fail("--help lists the options");
  }
}

bool kin_options_parse(kin_options* options, int argc, char** argv) {
  static const struct option known[] = {{"backend", required_argument, NULL, 'b'},
                                        {"batch", required_argument, NULL, 'n'},
                                        {"rtol", required_argument, NULL, 'r'},
                                        {"atol", required_argument, NULL, 'a'},
                                        {"exact-jacobian", no_argument, NULL, 'x'},
                                        {"help", no_argument, NULL, 'h'},
                                        {NULL, 0, NULL, 0}};
  *options = (kin_options){.settings = kin_default_settings()};
  for (int option; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;)
    if (!apply(options, option, optarg)) return false;
  if (options->help) return true;
  if (argc - optind != 2) return kin_fail("give a case file and a result file; see --help");
  options->case_path = argv[optind];
  options->result_path = argv[optind + 1];
  return true;
}
