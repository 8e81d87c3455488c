#include "model.h"

#include <math.h>
#include <stdlib.h>

#include <sunmatrix/sunmatrix_cusparse.h>
#include <sunmatrix/sunmatrix_sparse.h>

/* In the order of row_jacobian. The library does not need sorted columns. */
static void build_pattern(model* m) {
  const equations* e = &m->e;
  int entry = 0;
  m->rowptrs[0] = 0;
  for (int row = 0; row < e->rows; row++) {
    for (int by = 0; by < e->species; by++) m->columns[entry++] = row - row % e->species + by;
    for (int side = 0; side < SIDES; side++) {
      if (neighbor(e, row, side) != row) m->columns[entry++] = neighbor(e, row, side);
    }
    m->rowptrs[row + 1] = entry;
  }
}

/* Three rough spirals: a front along a curve of constant phase, with recovering medium behind it.
 * x and y run from 0 to 1 across a square of the given width. */
static void start_oregonator(double x, double y, double width, double* cell) {
  static const struct {
    double x, y, sense;
  } tips[] = {{0.3, 0.3, 1}, {0.75, 0.42, -1}, {0.42, 0.76, 1}};
  const double wavelength = 20;
  double phase = 0;
  double nearest = INFINITY;
  for (int k = 0; k < 3; k++) {
    phase += tips[k].sense * atan2(y - tips[k].y, x - tips[k].x);
    nearest = fmin(nearest, hypot(y - tips[k].y, x - tips[k].x));
  }
  phase -= 2 * M_PI * nearest * width / wavelength;
  const double rest = BZ_Q * (BZ_F + 1) / (BZ_F - 1);
  cell[0] = rest + 0.8 * exp(30 * (cos(phase) - 1));
  cell[1] = rest + 0.25 * exp(6 * (cos(phase - 0.9) - 1));
  cell[2] = BZ_F * cell[1] / (BZ_Q + cell[0]);
}

/* Waves of unrelated lengths, which sharpen into domains of +1 and -1 and then coarsen. */
static double start_allen_cahn(double x, double y) {
  return 0.3 * (cos(0.9 * x + 0.2 * y) + cos(0.3 * x - 0.7 * y) + cos(0.5 * x + 0.45 * y + 1));
}

static void build_initial_state(model* m) {
  const equations* e = &m->e;
  double* cell = m->initial;
  for (int j = 0; j < e->size; j++) {
    for (int i = 0; i < e->size; i++, cell += e->species) {
      if (e->kind == OREGONATOR) {
        start_oregonator((i + 0.5) / e->size, (j + 0.5) / e->size, e->size * e->spacing, cell);
      } else {
        *cell = start_allen_cahn((i + 0.5) * e->spacing, (j + 0.5) * e->spacing);
      }
    }
  }
}

/* The spacing resolves the fronts, so a larger size means a larger square. */
bool model_create(model* m, reaction kind, int size) {
  const int species = kind == OREGONATOR ? 3 : 1;
  const int rows = size * size * species;
  m->e = (equations){kind, species, size, rows, .spacing = kind == OREGONATOR ? 0.2 : 0.1};
  m->rowptrs = malloc(((size_t)rows + 1) * sizeof(int));
  m->columns = malloc((size_t)rows * (species + SIDES) * sizeof(int));
  m->initial = malloc((size_t)rows * sizeof(double));
  if (!m->rowptrs || !m->columns || !m->initial) return false;
  build_pattern(m);
  build_initial_state(m);
  return true;
}

void model_destroy(model* m) {
  free(m->rowptrs);
  free(m->columns);
  free(m->initial);
}

int model_rhs(sunrealtype t, N_Vector y, N_Vector ydot, void* user_data) {
  (void)t;
  const equations* e = &((const model*)user_data)->e;
  const double* state = N_VGetArrayPointer(y);
#if SUNMATRIX_CUSPARSE_HAVE_CUDA
  if (!state) return launch_rhs(e, N_VGetDeviceArrayPointer(y), N_VGetDeviceArrayPointer(ydot));
#endif
  double* derivative = N_VGetArrayPointer(ydot);
  for (int row = 0; row < e->rows; row++) derivative[row] = row_derivative(e, state, row);
  return 0;
}

/* Zeroing a SUNSparseMatrix clears its pattern too. */
static double* restore_sparse_pattern(const model* m, SUNMatrix J) {
  sunindextype* rowptrs = SUNSparseMatrix_IndexPointers(J);
  sunindextype* columns = SUNSparseMatrix_IndexValues(J);
  for (int row = 0; row <= m->e.rows; row++) rowptrs[row] = m->rowptrs[row];
  for (int entry = 0; entry < m->rowptrs[m->e.rows]; entry++) columns[entry] = m->columns[entry];
  return SUNSparseMatrix_Data(J);
}

int model_jacobian(sunrealtype t, N_Vector y, N_Vector fy, SUNMatrix J, void* user_data,
                   N_Vector tmp1, N_Vector tmp2, N_Vector tmp3) {
  (void)t, (void)fy, (void)tmp1, (void)tmp2, (void)tmp3;
  const model* m = user_data;
  double* values = SUNMatGetID(J) == SUNMATRIX_SPARSE ? restore_sparse_pattern(m, J)
                                                      : SUNMatrix_cuSparse_Data(J);
  const double* state = N_VGetArrayPointer(y);
#if SUNMATRIX_CUSPARSE_HAVE_CUDA
  if (!state) {
    return launch_jacobian(&m->e, N_VGetDeviceArrayPointer(y), SUNMatrix_cuSparse_IndexPointers(J),
                           values);
  }
#endif
  for (int row = 0; row < m->e.rows; row++) {
    row_jacobian(&m->e, state, row, values + m->rowptrs[row],
                 m->rowptrs[row + 1] - m->rowptrs[row]);
  }
  return 0;
}
