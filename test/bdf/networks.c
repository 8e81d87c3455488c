#include "networks.h"

#include <string.h>

#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_dense.h>
#include <sunmatrix/sunmatrix_dense.h>

#define REACTIONS(list) .reaction_count = sizeof(list) / sizeof *(list), .reactions = (list)

static const reaction hires_reactions[] = {
    {0.0007, {0}, {1}}, {1.71, {1}, {2}},    {0.43, {2}, {1}},    {8.32, {2}, {4}},
    {8.32, {3}, {1}},   {1.71, {3}, {4}},    {0.43, {4}, {3}},    {0.69, {4}, {6}},
    {0.035, {5}, {3}},  {1.71, {5}, {6}},    {0.43, {6}, {5}},    {280, {6, 8}, {7}},
    {0.69, {7}, {8}},   {0.43, {7}, {5, 8}}, {0.69, {7}, {6, 8}},
};

const network hires = {.name = "HIRES",
                       .n = 8,
                       REACTIONS(hires_reactions),
                       .end = 321.8122,
                       .atol_share = 1e-4,
                       .start = {[0] = 1, [7] = 0.0057},
                       .published = {7.371312573325668e-4, 1.442485726316185e-4,
                                     5.888729740967575e-5, 1.175651343283149e-3,
                                     2.386356198831331e-3, 6.238968252742796e-3,
                                     2.849998395185769e-3, 2.850001604814231e-3}};

static const reaction rober_reactions[] = {
    {0.04, {1}, {2}}, {3e7, {2, 2}, {2, 3}}, {1e4, {2, 3}, {1, 3}}};

const network rober = {
    .name = "ROBER",
    .n = 3,
    REACTIONS(rober_reactions),
    .end = 1e11,
    .atol_share = 1e-10,
    .start = {1},
    .published = {2.083340149701255e-8, 8.333360770334713e-14, 0.9999999791665050}};

enum {
  NO2 = 1,
  NO,
  O3P,
  O3,
  HO2,
  OH,
  HCHO,
  CO,
  ALD,
  MEO2,
  C2O3,
  CO2,
  PAN,
  CH3O,
  HNO3,
  O1D,
  SO2,
  SO4,
  NO3,
  N2O5
};

static const reaction pollu_reactions[] = {{0.35, {NO2}, {NO, O3P}},
                                           {26.6, {NO, O3}, {NO2}},
                                           {1.23e4, {HO2, NO}, {NO2, OH}},
                                           {8.6e-4, {HCHO}, {HO2, HO2, CO}},
                                           {8.2e-4, {HCHO}, {CO}},
                                           {1.5e4, {HCHO, OH}, {HO2, CO}},
                                           {1.3e-4, {ALD}, {MEO2, HO2, CO}},
                                           {2.4e4, {ALD, OH}, {C2O3}},
                                           {1.65e4, {C2O3, NO}, {NO2, MEO2, CO2}},
                                           {9e3, {C2O3, NO2}, {PAN}},
                                           {0.022, {PAN}, {C2O3, NO2}},
                                           {1.2e4, {MEO2, NO}, {CH3O, NO2}},
                                           {1.88, {CH3O}, {HCHO, HO2}},
                                           {1.63e4, {NO2, OH}, {HNO3}},
                                           {4.8e6, {O3P}, {O3}},
                                           {3.5e-4, {O3}, {O1D}},
                                           {0.0175, {O3}, {O3P}},
                                           {1e8, {O1D}, {OH, OH}},
                                           {4.44e11, {O1D}, {O3P}},
                                           {1240, {SO2, OH}, {SO4, HO2}},
                                           {2.1, {NO3}, {NO}},
                                           {5.78, {NO3}, {NO2, O3P}},
                                           {0.0474, {NO2, O3}, {NO3}},
                                           {1780, {NO3, NO2}, {N2O5}},
                                           {3.12, {N2O5}, {NO3, NO2}}};

const network pollu = {
    .name = "POLLU",
    .n = 20,
    REACTIONS(pollu_reactions),
    .end = 60,
    .atol_share = 1e-6,
    .start = {[NO - 1] = 0.2,
              [O3 - 1] = 0.04,
              [HCHO - 1] = 0.1,
              [CO - 1] = 0.3,
              [ALD - 1] = 0.01,
              [SO2 - 1] = 0.007},
    .published = {
        5.646255480022769e-2, 1.342484130422339e-1, 4.139734331099427e-9, 5.523140207484359e-3,
        2.018977262302196e-7, 1.464541863493966e-7, 7.784249118997964e-2, 3.245075353396018e-1,
        7.494013383880406e-3, 1.622293157301561e-8, 1.135863833257075e-8, 2.230505975721359e-3,
        2.087162882798630e-4, 1.396921016840158e-5, 8.964884856898295e-3, 4.352846369330103e-18,
        6.899219696263405e-3, 1.007803037365946e-4, 1.772146513969984e-6, 5.682943292316392e-5}};

static double rate_in(const network* net, int r, int cell) {
  return net->reactions[r].rate * (1 + 0.1 * (cell * (r + 3) % 17));
}

static double amount(const double* y, int species) {
  return species ? y[species - 1] : 1;
}

/* Adds to the entries of one column, which are `stride` apart. */
static void react(const reaction* r, double speed, double* changes, size_t stride) {
  for (int k = 0; k < 2 && r->from[k]; k++) changes[(r->from[k] - 1) * stride] -= speed;
  for (int k = 0; k < 3 && r->to[k]; k++) changes[(r->to[k] - 1) * stride] += speed;
}

static int rates(const point* at, double* ydot) {
  const network* net = at->data;
  for (int k = 0; k < net->reaction_count; k++) {
    const reaction* r = &net->reactions[k];
    react(r, rate_in(net, k, at->cell) * amount(at->y, r->from[0]) * amount(at->y, r->from[1]),
          ydot, 1);
  }
  return 0;
}

static int derivatives(const point* at, double* jacobian) {
  const network* net = at->data;
  for (int k = 0; k < net->reaction_count; k++) {
    const reaction* r = &net->reactions[k];
    for (int side = 0; side < 2 && r->from[side]; side++) {
      react(r, rate_in(net, k, at->cell) * amount(at->y, r->from[1 - side]),
            jacobian + r->from[side] - 1, net->n);
    }
  }
  return 0;
}

static bool couples(const void* data, int row, int column) {
  const network* net = data;
  for (int k = 0; k < net->reaction_count; k++) {
    const reaction* r = &net->reactions[k];
    if (r->from[0] != column + 1 && r->from[1] != column + 1) continue;
    if (r->from[0] == row + 1 || r->from[1] == row + 1) return true;
    if (r->to[0] == row + 1 || r->to[1] == row + 1 || r->to[2] == row + 1) return true;
  }
  return false;
}

equations equations_of(const network* net) {
  return (equations){net->n, rates, derivatives, couples, net};
}

batch* network_batch(const network* net, int cells, SUNBatchLayout layout, double rtol) {
  batch* b = batch_new(equations_of(net), cells, layout);
  for (int cell = 0; cell < cells; cell++) memcpy(b->y[cell], net->start, sizeof net->start);
  CHECK_OK(SUNBatchBDF_SStolerances(b->bdf, rtol, rtol * net->atol_share));
  return b;
}

static point point_of(N_Vector y, const point* cell, double* room) {
  for (int i = 0; i < N_VGetLength(y); i++) room[i] = NV_Ith_S(y, i);
  return (point){cell->data, cell->cell, 0, room};
}

static int cvode_rhs(sunrealtype t, N_Vector y, N_Vector ydot, void* cell) {
  (void)t;
  double state[MAX_COMPONENTS], result[MAX_COMPONENTS] = {0};
  const point at = point_of(y, cell, state);
  rates(&at, result);
  for (int i = 0; i < N_VGetLength(y); i++) NV_Ith_S(ydot, i) = result[i];
  return 0;
}

static int cvode_jacobian(sunrealtype t, N_Vector y, N_Vector fy, SUNMatrix J, void* cell,
                          N_Vector tmp1, N_Vector tmp2, N_Vector tmp3) {
  (void)t, (void)fy, (void)tmp1, (void)tmp2, (void)tmp3;
  const int n = (int)N_VGetLength(y);
  double state[MAX_COMPONENTS], result[MAX_COMPONENTS * MAX_COMPONENTS] = {0};
  const point at = point_of(y, cell, state);
  derivatives(&at, result);
  for (int k = 0; k < n * n; k++) SM_ELEMENT_D(J, k / n, k % n) = result[k];
  return 0;
}

long cvode_alone(const network* net, int cell, double rtol, double* y) {
  SUNContext sunctx = test_context();
  N_Vector state = N_VNew_Serial(net->n, sunctx);
  SUNMatrix A = SUNDenseMatrix(net->n, net->n, sunctx);
  SUNLinearSolver solver = SUNLinSol_Dense(state, A, sunctx);
  for (int i = 0; i < net->n; i++) NV_Ith_S(state, i) = net->start[i];
  point data = {.data = net, .cell = cell};
  void* cvode = CVodeCreate(CV_BDF, sunctx);
  CHECK_OK(CVodeInit(cvode, cvode_rhs, 0, state));
  CHECK_OK(CVodeSetUserData(cvode, &data));
  CHECK_OK(CVodeSStolerances(cvode, rtol, rtol * net->atol_share));
  CHECK_OK(CVodeSetLinearSolver(cvode, solver, A));
  CHECK_OK(CVodeSetJacFn(cvode, cvode_jacobian));
  CHECK_OK(CVodeSetMaxNumSteps(cvode, 100000));
  CHECK_OK(CVodeSetStopTime(cvode, net->end));
  sunrealtype t = 0;
  CHECK(CVode(cvode, net->end, state, &t, CV_NORMAL) >= 0);
  long evaluations = 0;
  CHECK_OK(CVodeGetNumRhsEvals(cvode, &evaluations));
  for (int i = 0; i < net->n; i++) y[i] = NV_Ith_S(state, i);
  CVodeFree(&cvode);
  SUNLinSolFree(solver);
  SUNMatDestroy(A);
  N_VDestroy(state);
  return evaluations;
}
