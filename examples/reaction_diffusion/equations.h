/* y_t = D laplace(y) + R(y) on a square with no flux through its sides, by five-point differences.
 * A cell's species lie together. The host and the GPU both compute one row at a time with these.
 *
 * The Oregonator is the Belousov-Zhabotinsky reaction in Tyson's scaling: HBrO2 (u), the oxidised
 * catalyst (v) and bromide (w). Bromide relaxes 2,000 to 900,000 times per unit of time, and so the
 * stiffness lies within each cell.
 *   epsilon u' = (q - u) w + u (1 - u)      v' = u - v      delta w' = f v - (q + u) w
 * In the Allen-Cahn equation, R(u) = u - u^3, the stiffness comes from diffusion, and the Newton
 * matrix is symmetric positive definite. */
#ifndef REACTION_DIFFUSION_EQUATIONS_H
#define REACTION_DIFFUSION_EQUATIONS_H

#ifdef __CUDACC__
#define ROW_FUNCTION static inline __host__ __device__
#else
#define ROW_FUNCTION static inline
#endif

#define BZ_EPSILON 0.05
#define BZ_DELTA 1e-6
#define BZ_Q 0.002
#define BZ_F 1.4

typedef enum reaction { OREGONATOR, ALLEN_CAHN } reaction;

typedef struct equations {
  reaction kind;
  int species;
  int size; /* cells along a side */
  int rows;
  double spacing;
} equations;

/* D / h^2 */
ROW_FUNCTION double coupling(const equations* e, int species) {
  return (species == 1 ? 0.6 : 1.0) / (e->spacing * e->spacing);
}

ROW_FUNCTION double rate(const equations* e, const double* cell, int species) {
  const double u = cell[0];
  if (e->kind == ALLEN_CAHN) return u - u * u * u;
  const double v = cell[1];
  const double w = cell[2];
  if (species == 0) return ((BZ_Q - u) * w + u * (1 - u)) / BZ_EPSILON;
  return species == 1 ? u - v : (BZ_F * v - (BZ_Q + u) * w) / BZ_DELTA;
}

ROW_FUNCTION double rate_derivative(const equations* e, const double* cell, int species, int by) {
  const double u = cell[0];
  if (e->kind == ALLEN_CAHN) return 1 - 3 * u * u;
  const double w = cell[2];
  if (species == 0) return (by == 0 ? 1 - 2 * u - w : by == 1 ? 0 : BZ_Q - u) / BZ_EPSILON;
  if (species == 1) return by == 0 ? 1 : by == 1 ? -1 : 0;
  return (by == 0 ? -w : by == 1 ? BZ_F : -(BZ_Q + u)) / BZ_DELTA;
}

enum { SIDES = 4 };

/* The same species' row in the cell across a side, or the row itself at the boundary. */
ROW_FUNCTION int neighbor(const equations* e, int row, int side) {
  const int cell = row / e->species;
  const int position = side < 2 ? cell % e->size : cell / e->size;
  const int stride = side < 2 ? e->species : e->species * e->size;
  if (side % 2 == 0) return position > 0 ? row - stride : row;
  return position < e->size - 1 ? row + stride : row;
}

ROW_FUNCTION double row_derivative(const equations* e, const double* y, int row) {
  const int species = row % e->species;
  double laplacian = 0;
  for (int side = 0; side < SIDES; side++) laplacian += y[neighbor(e, row, side)] - y[row];
  return coupling(e, species) * laplacian + rate(e, y + row - species, species);
}

/* A row's entries are its cell's species, then its neighbors. Every one is written, since SUNDIALS
 * does not zero the matrix of an iterative solver. */
ROW_FUNCTION void row_jacobian(const equations* e, const double* y, int row, double* values,
                               int entries) {
  const int species = row % e->species;
  for (int by = 0; by < e->species; by++) {
    values[by] = rate_derivative(e, y + row - species, species, by);
  }
  for (int entry = e->species; entry < entries; entry++) values[entry] = coupling(e, species);
  values[species] -= (entries - e->species) * coupling(e, species);
}

#endif
