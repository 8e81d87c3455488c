#include "lu/analysis.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Analyses that no solver holds are kept, most recently used first, up to these totals. */
enum { MAX_IDLE_ANALYSES = 8, MAX_IDLE_FILL = 1 << 19 };

typedef struct plan_node {
  smc_plan_request request;
  smc_owned_plan plan;
  struct plan_node* next;
} plan_node;

struct smc_analysis {
  char* key;
  size_t key_bytes;
  smc_symbolic symbolic;
  plan_node* plans;
  int holders;
  smc_analysis* next;
};

/* Guards the list, the holder counts and the plan lists. It is not held while analysing, so two
 * threads may make the same analysis; the spare one ages out. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static smc_analysis* analyses;

static void destroy(smc_analysis* analysis) {
  while (analysis->plans) {
    plan_node* node = analysis->plans;
    analysis->plans = node->next;
    smc_plan_free(&node->plan);
    free(node);
  }
  smc_symbolic_free(&analysis->symbolic);
  free(analysis->key);
  free(analysis);
}

/* The key is the size, the row pointers, the columns, and the pivots if they are given. The
 * analysis keeps its pattern there. */
static smc_analysis* new_with_key(const smc_graph* pattern, const int* row_of_column) {
  const size_t entries = (size_t)pattern->start[pattern->n];
  const struct {
    const void* data;
    size_t bytes;
  } parts[] = {{&pattern->n, sizeof(int)},
               {pattern->start, ((size_t)pattern->n + 1) * sizeof(int)},
               {pattern->column, entries * sizeof(int)},
               {row_of_column, row_of_column ? pattern->n * sizeof(int) : 0}};
  smc_analysis* analysis = calloc(1, sizeof *analysis);
  if (!analysis) return NULL;
  analysis->key = malloc(parts[0].bytes + parts[1].bytes + parts[2].bytes + parts[3].bytes);
  if (!analysis->key) {
    free(analysis);
    return NULL;
  }
  for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
    if (parts[i].data) memcpy(analysis->key + analysis->key_bytes, parts[i].data, parts[i].bytes);
    analysis->key_bytes += parts[i].bytes;
  }
  return analysis;
}

static smc_analysis* hold_equal(const smc_analysis* wanted) {
  pthread_mutex_lock(&lock);
  smc_analysis** link = &analyses;
  while (*link && ((*link)->key_bytes != wanted->key_bytes ||
                   memcmp((*link)->key, wanted->key, wanted->key_bytes) != 0)) {
    link = &(*link)->next;
  }
  smc_analysis* found = *link;
  if (found) {
    *link = found->next;
    found->next = analyses;
    found->holders++;
    analyses = found;
  }
  pthread_mutex_unlock(&lock);
  return found;
}

/* Those are the pivots that an analysis would choose by itself. */
static bool is_diagonal(const int* row_of_column, int n) {
  for (int j = 0; j < n; j++) {
    if (row_of_column[j] != j) return false;
  }
  return true;
}

smc_symbolic_status smc_analysis_acquire(const smc_graph* pattern, const int* row_of_column,
                                         smc_analysis** analysis, bool* reused,
                                         smc_symbolic* refusal) {
  *analysis = NULL;
  if (row_of_column && is_diagonal(row_of_column, pattern->n)) row_of_column = NULL;
  smc_analysis* made = new_with_key(pattern, row_of_column);
  if (!made) return SMC_SYMBOLIC_NO_MEMORY;
  *analysis = hold_equal(made);
  *reused = *analysis != NULL;
  if (*reused) {
    destroy(made);
    return SMC_SYMBOLIC_OK;
  }
  const int* start = (const int*)made->key + 1;
  const smc_graph kept = {pattern->n, start, start + pattern->n + 1};
  const smc_symbolic_status status = smc_symbolic_analyse(&kept, row_of_column, &made->symbolic);
  if (status != SMC_SYMBOLIC_OK) {
    *refusal = (smc_symbolic){.estimated_fill = made->symbolic.estimated_fill,
                              .multiply_adds = made->symbolic.multiply_adds,
                              .unmatched_row = made->symbolic.unmatched_row};
    destroy(made);
    return status;
  }
  made->holders = 1;
  pthread_mutex_lock(&lock);
  made->next = analyses;
  *analysis = analyses = made;
  pthread_mutex_unlock(&lock);
  return SMC_SYMBOLIC_OK;
}

void smc_analysis_release(smc_analysis* analysis) {
  if (!analysis) return;
  pthread_mutex_lock(&lock);
  analysis->holders--;
  int idle = 0;
  int idle_fill = 0;
  for (smc_analysis** link = &analyses; *link;) {
    smc_analysis* item = *link;
    if (item->holders == 0) {
      if (idle == MAX_IDLE_ANALYSES || idle_fill + item->symbolic.fill > MAX_IDLE_FILL) {
        *link = item->next;
        destroy(item);
        continue;
      }
      idle++;
      idle_fill += item->symbolic.fill;
    }
    link = &item->next;
  }
  pthread_mutex_unlock(&lock);
}

const smc_symbolic* smc_analysis_symbolic(const smc_analysis* analysis) {
  return &analysis->symbolic;
}

const smc_owned_plan* smc_analysis_plan(smc_analysis* analysis, const smc_plan_request* request) {
  pthread_mutex_lock(&lock);
  plan_node* node = analysis->plans;
  while (node && memcmp(&node->request, request, sizeof *request) != 0) node = node->next;
  pthread_mutex_unlock(&lock);
  if (node) return &node->plan;

  node = calloc(1, sizeof *node);
  if (!node) return NULL;
  node->request = *request;
  if (!smc_plan_make(&analysis->symbolic, request, &node->plan)) {
    smc_plan_free(&node->plan);
    free(node);
    return NULL;
  }
  pthread_mutex_lock(&lock);
  node->next = analysis->plans;
  analysis->plans = node;
  pthread_mutex_unlock(&lock);
  return &node->plan;
}
