/* Divides cells into batches, advances each, and shows the progress. */
#ifndef KINETICS_BATCHES_H
#define KINETICS_BATCHES_H

#include "case_file.h"
#include "options.h"

/* One of `parts` nearly equal parts. Neighbours stay together: they tend to need similar steps. */
static inline kin_range kin_share(int cells, int part, int parts) {
  const int first = (int)((long long)cells * part / parts);
  return (kin_range){first, (int)((long long)cells * (part + 1) / parts) - first};
}

/* Like kin_advance for those cells of the case, but a failure may leave some of them advanced. */
bool kin_advance_in_batches(kin_evaluator* evaluator, const kin_options* options,
                            const kin_case* loaded, kin_range cells, bool show_progress,
                            long counters[KIN_COUNTERS]);

#endif
