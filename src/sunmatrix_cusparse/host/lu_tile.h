/* Factor and Solve for one tile of blocks, each block in a lane of a SIMD vector.
 * The includer defines WIDTH, the number of lanes, and TILE(name), which makes names unique. A
 * block that is alone gets plain numbers, which compilers treat better than vectors of one. */

#define LANES TILE(lanes)
#define SINGLES TILE(singles)
#define FLAGS TILE(flags)

#if WIDTH > 1
typedef sunrealtype LANES __attribute__((vector_size(WIDTH * sizeof(sunrealtype))));
typedef float SINGLES __attribute__((vector_size(WIDTH * sizeof(float))));
typedef lane_flag FLAGS __attribute__((vector_size(WIDTH * sizeof(sunrealtype))));
#define LANE(v, lane) (v)[lane]
#define CONVERT(v, type) __builtin_convertvector(v, type)
#define LANES_ABS(v) ((LANES)((FLAGS)(v) & ~(FLAGS)(-(LANES){0})))
#define LANES_MAX(a, b) ((LANES)((((a) > (b)) & (FLAGS)(a)) | (~((a) > (b)) & (FLAGS)(b))))
#else
typedef sunrealtype LANES;
typedef float SINGLES;
typedef lane_flag FLAGS;
#define LANE(v, lane) (v)
#define CONVERT(v, type) (type)(v)
#define LANES_ABS(v) smc_abs(v)
#define LANES_MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

/* The lanes in which smc_pivot_verdict would say that much, or worse. */
typedef struct {
  FLAGS doubtful, rejected;
} TILE(verdicts);

/* Scatters pivot i's row of the input into the dense row, which is zero before. */
TILE_INLINE void TILE(load_row)(const smc_symbolic* s, const sunrealtype* const* values,
                                const LANES* scale, sunrealtype shift, int i, LANES* row) {
  const int user_row = s->row_of[i];
  for (int e = s->pattern.start[user_row], end = s->pattern.start[user_row + 1]; e < end; e++) {
    LANES value;
    for (int lane = 0; lane < WIDTH; lane++) LANE(value, lane) = values[lane][e];
    value *= *scale;
    if (s->pattern.column[e] == user_row) value += shift;
    row[s->column[s->position_of_entry[e]]] = value;
  }
}

/* Eliminates the dense row into the tape, zeroes it again, and judges the pivot. `front` is where
 * the row's part of L begins. */
TILE_INLINE void TILE(finish_row)(const smc_lu_arrays* lu, const smc_bounds* bounds, int i,
                                  int front, LANES* restrict row, LANES* restrict tape,
                                  next_tile* next, TILE(verdicts) * verdicts) {
  const int* column = lu->plan.host.column;
  const int* upper = lu->plan.host.upper_start;
  const int* mirror = lu->plan.host.mirror;
  const LANES zero = {0};
  const LANES first = row[i];
  LANES growth = zero;
  LANES poison = zero; /* NaN in a lane that has met a value which is not finite */
  for (; column[front] < i; front++) {
    const int k = column[front];
    const LANES left = tape[front] = row[k];
    row[k] = zero;
    poison += left * 0;
    if (WIDTH > 1) fetch_line(next);
    const int end = k > 0 ? upper[k - 1] : lu->plan.fill;
    /* Downwards, so that the next `left` is the first to be ready. */
#pragma GCC unroll 4
    for (ptrdiff_t p = end - 1, begin = upper[k]; p >= begin; p--) {
      row[column[p]] -= left * tape[p];
    }
    if (mirror[front] != SMC_NONE) growth += LANES_ABS(left * tape[mirror[front]]);
  }
  const LANES inverse = tape[front] = 1 / row[i];
  row[i] = zero;
  const int end = i > 0 ? upper[i - 1] : lu->plan.fill;
  for (int p = upper[i]; p < end; p++) {
    tape[p] = row[column[p]] * inverse;
    row[column[p]] = zero;
    poison += tape[p] * 0;
  }
  verdicts->doubtful |= growth > bounds->slight * LANES_ABS(first);
  verdicts->rejected |=
      ((growth <= bounds->growth * LANES_ABS(first)) &
       (growth * LANES_ABS(inverse) <= bounds->cancellation) & (inverse != 0) & (poison == 0)) == 0;
}

/* Scales for rows, then columns, that give each a largest entry of 1; by pivot. */
TILE_INLINE void TILE(equilibrate_row)(const smc_symbolic* s, int i, const LANES* row,
                                       LANES* row_scale, LANES* column_largest) {
  LANES largest = {0};
  for (int p = s->start[i]; p < s->start[i + 1]; p++) {
    largest = LANES_MAX(LANES_ABS(row[s->column[p]]), largest);
  }
  row_scale[i] = 1 / largest;
  for (int p = s->start[i]; p < s->start[i + 1]; p++) {
    const int j = s->column[p];
    column_largest[j] = LANES_MAX(LANES_ABS(row[j]) * row_scale[i], column_largest[j]);
  }
}

/* With row scales R and column scales C, the equilibrated block has the factors R L C and U' with
 * u'_ij = u_ij c_j / c_i. Turns the columns' largest entries into C on the way. */
TILE_INLINE void TILE(round_factors)(const smc_lu_arrays* lu, const LANES* tape, LANES* scales,
                                     SINGLES* rounded, FLAGS* rejected) {
  const int n = lu->plan.n;
  const int* column = lu->plan.host.column;
  const int* upper = lu->plan.host.upper_start;
  LANES* c = scales + n;
  for (int j = 0; j < n; j++) c[j] = 1 / c[j];
  SINGLES poison = {0};
  for (int i = 0, p = 0; i < n; i++, p++) {
    for (; column[p] < i; p++) {
      rounded[p] = CONVERT(tape[p] * scales[i] * c[column[p]], SINGLES);
    }
    rounded[p] = CONVERT(tape[p] / scales[i] / c[i], SINGLES);
    const LANES by_row = 1 / c[i];
    for (int q = upper[i]; q < (i > 0 ? upper[i - 1] : lu->plan.fill); q++) {
      rounded[q] = CONVERT(tape[q] * c[column[q]] * by_row, SINGLES);
    }
  }
  for (int p = 0; p < lu->plan.fill; p++) poison += rounded[p] * 0;
  *rejected |= CONVERT(poison, LANES) != 0;
}

/* Copies one lane of `count` vectors to a lane of others. */
#define COPY_LANE(target, to, source, from, count)                                                 \
  for (int p = 0; p < (count); p++) LANE((target)[p], to) = LANE((source)[p], from)

/* Factors any blocks, one for each lane, and says whether one is not sound. If they are a tile,
 * they are factored where they belong. Otherwise the first `count` are copied there afterwards.
 * `work` has room for a row, the scales, the tape and its rounded form. */
TILE_FUNCTION bool TILE(factor)(const smc_lu_arrays* lu, const smc_factor_job* job,
                                const int* blocks, int count, bool is_tile, sunrealtype* work) {
  const smc_symbolic* s = lu->symbolic;
  const bool single = lu->plan.single;
  const int64_t tile = blocks[0] / WIDTH;
  LANES* row = (LANES*)work;
  LANES* scales = single && is_tile ? (LANES*)lu->scales + tile * 2 * s->n : row + s->n;
  LANES* tape =
      !single && is_tile ? (LANES*)lu->factors + tile * s->fill : row + 3 * (ptrdiff_t)s->n;
  SINGLES* rounded = is_tile ? (SINGLES*)lu->factors + tile * s->fill : (SINGLES*)(tape + s->fill);
  memset(row, 0, (size_t)s->n * sizeof *row);
  if (single) memset(scales + s->n, 0, (size_t)s->n * sizeof *scales);
  const sunrealtype* values[WIDTH];
  LANES scale;
  for (int lane = 0; lane < WIDTH; lane++) {
    const int64_t block = blocks[lane < count ? lane : count - 1];
    values[lane] = job->input.values + block * job->input.stride;
    LANE(scale, lane) = smc_scale_of(&job->input, block);
  }
  /* Rows are read and written in an order that the hardware cannot foresee. */
  next_tile next = {(uintptr_t)(values[WIDTH - 1] + job->input.stride),
                    (uintptr_t)(single ? tape : tape + s->fill), is_tile ? CACHE_LINE : 0};

  TILE(verdicts) verdicts = {0};
  for (int i = 0, front = 0; i < s->n; front += s->diagonal[i] - s->start[i] + 1, i++) {
    TILE(load_row)(s, values, &scale, job->input.shift, i, row);
    if (single) TILE(equilibrate_row)(s, i, row, scales, scales + s->n);
    TILE(finish_row)(lu, &job->bounds, i, front, row, tape, &next, &verdicts);
  }
  if (single) TILE(round_factors)(lu, tape, scales, rounded, &verdicts.rejected);
  int any = 0;
  for (int lane = 0; lane < count; lane++) {
    any |= lu->states[blocks[lane]] = (LANE(verdicts.doubtful, lane) ? SMC_DOUBTFUL : 0) |
                                      (LANE(verdicts.rejected, lane) ? SMC_REJECTED : 0);
    if (is_tile) continue;
    const int64_t home = blocks[lane] / WIDTH;
    if (single) {
      COPY_LANE((SINGLES*)lu->factors + home * s->fill, blocks[lane] % WIDTH, rounded, lane,
                s->fill);
      COPY_LANE((LANES*)lu->scales + home * 2 * s->n, blocks[lane] % WIDTH, scales, lane, 2 * s->n);
    } else {
      COPY_LANE((LANES*)lu->factors + home * s->fill, blocks[lane] % WIDTH, tape, lane, s->fill);
    }
  }
  return any != 0;
}

TILE_INLINE void TILE(substitute)(const smc_lu_arrays* lu, int64_t tile, bool single,
                                  LANES* restrict x) {
  const smc_symbolic* s = lu->symbolic;
  const int* column = lu->plan.host.column;
  const LANES* full = (const LANES*)lu->factors + (single ? 0 : tile * s->fill);
  const SINGLES* rounded = (const SINGLES*)lu->factors + (single ? tile * s->fill : 0);
#define FACTOR(p) (single ? CONVERT(rounded[p], LANES) : full[p])
#define FETCH_AHEAD(p) fetch_ahead(single ? (const void*)&rounded[p] : &full[p])
  int p = 0;
  for (int i = 0; i < s->n; i++, p++) {
    LANES sum = x[i];
    for (const int end = p + s->diagonal[i] - s->start[i]; p < end; p++) {
      FETCH_AHEAD(p);
      sum -= FACTOR(p) * x[column[p]];
    }
    x[i] = sum * FACTOR(p);
  }
  for (int i = s->n - 1; i >= 0; i--) {
    LANES sum = x[i];
    for (const int end = p + s->start[i + 1] - s->diagonal[i] - 1; p < end; p++) {
      FETCH_AHEAD(p);
      sum -= FACTOR(p) * x[column[p]];
    }
    x[i] = sum;
  }
#undef FACTOR
#undef FETCH_AHEAD
}

/* items[lane] is the item of that block of the tile, or negative. One of them is `some_item`. */
TILE_FUNCTION void TILE(solve)(const smc_lu_arrays* lu, const smc_solve_job* job, int64_t tile,
                               const int* items, int some_item, sunrealtype* work) {
  const smc_symbolic* s = lu->symbolic;
  LANES* x = (LANES*)work;
  const sunrealtype* b[WIDTH];
  for (int lane = 0; lane < WIDTH; lane++) {
    b[lane] = smc_at(&job->b, items[lane] < 0 ? some_item : items[lane], 0);
  }
  for (int i = 0; i < s->n; i++) {
    LANES value;
    const int64_t offset = s->row_of[i] * job->b.entry_stride;
    for (int lane = 0; lane < WIDTH; lane++) LANE(value, lane) = b[lane][offset];
    x[i] = value;
  }
  if (lu->plan.single) {
    const LANES* scales = (const LANES*)lu->scales + tile * 2 * s->n;
    for (int i = 0; i < s->n; i++) x[i] *= scales[i];
    TILE(substitute)(lu, tile, true, x);
    for (int i = 0; i < s->n; i++) x[i] *= scales[s->n + i];
  } else {
    TILE(substitute)(lu, tile, false, x);
  }
  for (int lane = 0; lane < WIDTH; lane++) {
    if (items[lane] < 0) continue;
    sunrealtype* target = smc_at(&job->x, items[lane], 0);
    for (int i = 0; i < s->n; i++) target[s->column_of[i] * job->x.entry_stride] = LANE(x[i], lane);
  }
}

#undef LANE
#undef CONVERT
#undef COPY_LANE
#undef LANES
#undef SINGLES
#undef FLAGS
#undef LANES_ABS
#undef LANES_MAX
