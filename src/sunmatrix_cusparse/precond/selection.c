#include "precond/selection.h"

#include <limits.h>
#include <stdint.h>
#include <stdlib.h>

#include <sunmatrix/sunmatrix_cusparse.h>

/* The picked entries in no particular order. Rows and columns count within the part. */
typedef struct entry_list {
  int count;
  int* rows;
  int* columns;
  int* parts;
  int* sources;
  int* positions; /* in the shared pattern */
} entry_list;

enum { LIST_ARRAYS = 5 };

static void append(entry_list* list, int part, int row, int column, int source) {
  list->rows[list->count] = row;
  list->columns[list->count] = column;
  list->parts[list->count] = part;
  list->sources[list->count++] = source;
}

/* place is the inverse of the rule's order. */
static void list_entries(const smc_pattern* pattern, const smc_selection_rule* rule,
                         const int* place, entry_list* list) {
  const int size = rule->part_rows;
  for (int row = 0; row < pattern->rows; row++) {
    const int part = place[row] / size;
    const int i = place[row] - part * size;
    for (int entry = pattern->rowptrs[row]; entry < pattern->rowptrs[row + 1]; entry++) {
      const int column = pattern->colind[entry];
      const int j = place[column] - part * size;
      if (j < 0 || j >= size) continue;
      if ((rule->keep && !rule->keep[entry]) || (rule->symmetric && column > row)) continue;
      append(list, part, i, j, entry);
      if (rule->symmetric && i != j) append(list, part, j, i, entry);
    }
  }
}

static SUNErrCode refuse_size(int64_t entries, SUNContext sunctx) {
  if (entries <= INT_MAX) return SUN_SUCCESS;
  return SMC_FAIL(sunctx, SUN_ERR_ARG_OUTOFRANGE,
                  "the preconditioner could need %lld entries, more than an int can count",
                  (long long)entries);
}

static SUNErrCode merge_entries(const entry_list* list, smc_selection* selection,
                                SUNContext sunctx) {
  const size_t rows = (size_t)selection->rows;
  selection->rowptrs = malloc((rows + 1) * sizeof(int));
  selection->columns = malloc((rows + list->count) * sizeof(int));
  if (!selection->rowptrs || !selection->columns) return SMC_OUT_OF_MEMORY(sunctx);
  SMC_TRY(SUNMatrix_cuSparse_PatternFromTriplets(selection->rows, list->count, list->rows,
                                                 list->columns, selection->rowptrs,
                                                 selection->columns, list->positions, sunctx));
  selection->nnz = selection->rowptrs[rows];

  const int64_t total = (int64_t)selection->parts * selection->nnz;
  SMC_TRY(refuse_size(total, sunctx));
  selection->sources = malloc((size_t)total * sizeof(int));
  if (!selection->sources) return SMC_OUT_OF_MEMORY(sunctx);
  for (int64_t entry = 0; entry < total; entry++) selection->sources[entry] = -1;
  for (int k = 0; k < list->count; k++) {
    selection->sources[list->parts[k] * selection->nnz + list->positions[k]] = list->sources[k];
  }
  return SUN_SUCCESS;
}

SUNErrCode smc_select(const smc_pattern* pattern, const smc_selection_rule* rule,
                      smc_selection* selection, SUNContext sunctx) {
  *selection = (smc_selection){.parts = pattern->rows / rule->part_rows, .rows = rule->part_rows};
  const size_t room = (size_t)pattern->nnz * (rule->symmetric ? 2 : 1);
  SMC_TRY(refuse_size((int64_t)room + selection->rows, sunctx));
  int* place = malloc((pattern->rows + LIST_ARRAYS * room) * sizeof(int));
  if (!place) return SMC_OUT_OF_MEMORY(sunctx);
  for (int k = 0; k < pattern->rows; k++) place[rule->order ? rule->order[k] : k] = k;

  int* arrays = place + pattern->rows;
  entry_list list = {.rows = arrays,
                     .columns = arrays + room,
                     .parts = arrays + 2 * room,
                     .sources = arrays + 3 * room,
                     .positions = arrays + 4 * room};
  list_entries(pattern, rule, place, &list);
  const SUNErrCode status = merge_entries(&list, selection, sunctx);
  free(place);
  return status;
}

void smc_selection_free(smc_selection* selection) {
  free(selection->rowptrs);
  free(selection->columns);
  free(selection->sources);
  *selection = (smc_selection){0};
}
