/* Solve for one tile or a pair of them; a part of host/lu_tile.h. Each subtraction from a row's sum
 * waits for the one before, so a second tile takes little more time. */

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `t` is declared */
#define EACH_TILE(t) _Pragma("GCC unroll 2") for (int t = 0; t < count; t++)

/* x[i * count + t] is unknown i of tiles[t]. */
TILE_INLINE void TILE(substitute)(const smc_lu_arrays* lu, const listed_tile* tiles, int count,
                                  bool single, bool from_memory, LANES* restrict x) {
  const smc_host_plan host = lu->plan.host;
  const ptrdiff_t n = lu->plan.n;
  const char* tape[TILES_AT_ONCE];
  const size_t bytes = single ? sizeof(SINGLES) : sizeof(LANES);
  EACH_TILE(t) tape[t] = (const char*)lu->factors + tiles[t].index * lu->plan.fill * bytes;
  const uintptr_t ahead = fetch_distance(bytes * count * lu->plan.fill);
#define FETCH_AHEAD(t, p)                                                                          \
  __builtin_prefetch((const void*)((uintptr_t)tape[t] + ahead + (p) * bytes))
#define FACTOR(t, p)                                                                               \
  (single ? CONVERT(((const SINGLES*)tape[t])[p], LANES) : ((const LANES*)tape[t])[p])
  ptrdiff_t p = 0;
  LANES sum[TILES_AT_ONCE];
  for (ptrdiff_t i = 0; i < n; i++, p++) {
    EACH_TILE(t) sum[t] = x[i * count + t];
#pragma GCC unroll 2
    for (const ptrdiff_t end = host.lower_start[i + 1] - 1; p < end; p++) {
      if (from_memory) EACH_TILE(t) FETCH_AHEAD(t, p);
      EACH_TILE(t) sum[t] -= FACTOR(t, p) * x[(ptrdiff_t)host.column[p] * count + t];
    }
    EACH_TILE(t) x[i * count + t] = sum[t] * FACTOR(t, p);
  }
  for (ptrdiff_t i = n - 1; i >= 0; i--) {
    EACH_TILE(t) sum[t] = x[i * count + t];
#pragma GCC unroll 2
    for (const ptrdiff_t end = host.upper_end[i]; p < end; p++) {
      if (from_memory) EACH_TILE(t) FETCH_AHEAD(t, p);
      EACH_TILE(t) sum[t] -= FACTOR(t, p) * x[(ptrdiff_t)host.column[p] * count + t];
    }
    EACH_TILE(t) x[i * count + t] = sum[t];
  }
#undef FACTOR
#undef FETCH_AHEAD
}

/* Lanes that have no item solve for another's right-hand side. */
TILE_INLINE void TILE(gather)(const smc_lu_arrays* lu, const smc_view* b, const listed_tile* tile,
                              int count, LANES* restrict x) {
  const ptrdiff_t n = lu->plan.n;
  const int* row_of = lu->symbolic->row_of;
  const int64_t stride = b->entry_stride;
  const sunrealtype* source[WIDTH];
  for (int lane = 0; lane < WIDTH; lane++) {
    source[lane] = smc_at(b, tile->items[lane] < 0 ? tile->some_item : tile->items[lane], 0);
  }
  for (ptrdiff_t i = 0; i < n; i++) {
    LANES value;
    for (int lane = 0; lane < WIDTH; lane++) LANE(value, lane) = source[lane][row_of[i] * stride];
    x[i * count] = value;
  }
}

TILE_INLINE void TILE(scatter)(const smc_lu_arrays* lu, const smc_view* view,
                               const listed_tile* tile, int count, const LANES* restrict x) {
  const ptrdiff_t n = lu->plan.n;
  const int* column_of = lu->symbolic->column_of;
  const int64_t stride = view->entry_stride;
  sunrealtype* target[WIDTH];
  for (int lane = 0; lane < WIDTH; lane++) {
    target[lane] = tile->items[lane] < 0 ? NULL : smc_at(view, tile->items[lane], 0);
  }
  for (ptrdiff_t i = 0; i < n; i++) {
    const LANES value = x[i * count];
    const int64_t offset = column_of[i] * stride;
    for (int lane = 0; lane < WIDTH; lane++) {
      if (target[lane]) target[lane][offset] = LANE(value, lane);
    }
  }
}

/* By the rows' scales, or with `offset` n by the columns'. */
TILE_INLINE void TILE(rescale)(const smc_lu_arrays* lu, const listed_tile* tiles, int count,
                               int offset, LANES* restrict x) {
  const ptrdiff_t n = lu->plan.n;
  EACH_TILE(t) {
    const LANES* scales = (const LANES*)lu->scales + tiles[t].index * 2 * n + offset;
    for (ptrdiff_t i = 0; i < n; i++) x[i * count + t] *= scales[i];
  }
}

TILE_INLINE void TILE(solve_fixed)(const smc_lu_arrays* lu, const smc_solve_job* job,
                                   const listed_tile* tiles, int count, LANES* x) {
  EACH_TILE(t) TILE(gather)(lu, &job->b, &tiles[t], count, x + t);
  if (lu->plan.single) {
    TILE(rescale)(lu, tiles, count, 0, x);
    TILE(substitute)(lu, tiles, count, true, true, x);
    TILE(rescale)(lu, tiles, count, lu->plan.n, x);
  } else if ((int64_t)job->subset.count * lu->plan.fill > CACHED_VALUES) {
    TILE(substitute)(lu, tiles, count, false, true, x);
  } else {
    TILE(substitute)(lu, tiles, count, false, false, x);
  }
  EACH_TILE(t) TILE(scatter)(lu, &job->x, &tiles[t], count, x + t);
}

TILE_FUNCTION void TILE(solve)(const smc_lu_arrays* lu, const smc_solve_job* job,
                               const listed_tile* tiles, int count, sunrealtype* work) {
  if (WIDTH > 1 && count == TILES_AT_ONCE) {
    TILE(solve_fixed)(lu, job, tiles, TILES_AT_ONCE, (LANES*)work);
  } else {
    TILE(solve_fixed)(lu, job, tiles, 1, (LANES*)work);
  }
}

#undef EACH_TILE
