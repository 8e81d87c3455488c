/* Factor and Solve for one tile of blocks, each block in a lane of a SIMD vector.
 * The includer defines WIDTH, the number of lanes, and TILE(name), which makes names unique. */

#define LANES TILE(lanes)
#define SINGLES TILE(singles)
#define FLAGS TILE(flags)

typedef sunrealtype LANES __attribute__((vector_size(WIDTH * sizeof(sunrealtype))));
typedef float SINGLES __attribute__((vector_size(WIDTH * sizeof(float))));
typedef lane_flag FLAGS __attribute__((vector_size(WIDTH * sizeof(sunrealtype))));

#define LANES_ABS(v) ((LANES)((FLAGS)(v) & ~(FLAGS)(-(LANES){0})))
#define LANES_MAX(a, b) ((LANES)((((a) > (b)) & (FLAGS)(a)) | (~((a) > (b)) & (FLAGS)(b))))

/* A lane past the end of the batch repeats the last block. */
TILE_INLINE int64_t TILE(block_of)(const smc_lu* lu, int64_t tile, int lane) {
  return tile * WIDTH + lane < lu->blocks ? tile * WIDTH + lane : lu->blocks - 1;
}

/* Scatters pivot i's row of the input into the dense row, which is zero before. */
TILE_INLINE void TILE(load_row)(const smc_symbolic* s, const smc_lu_input* input,
                                const sunrealtype* const* values, int i, LANES* row) {
  const int user_row = s->row_of[i];
  const int* user_column = input->analysed + s->n + 1;
  for (int e = input->analysed[user_row]; e < input->analysed[user_row + 1]; e++) {
    LANES value;
    for (int lane = 0; lane < WIDTH; lane++) value[lane] = values[lane][e];
    value *= input->scale;
    if (user_column[e] == user_row) value += input->shift;
    row[s->column[s->position_of_entry[e]]] = value;
  }
}

/* Eliminates the dense row into the tape, zeroes it again, and flags the lanes that are unsafe
 * as smc_pivot_is_safe does. `front` is where the row's part of L begins. */
TILE_INLINE void TILE(finish_row)(const smc_lu* lu, int i, int front, LANES* restrict row,
                                  LANES* restrict tape, next_tile* next, FLAGS* unsafe) {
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
  *unsafe |=
      ~((growth <= SMC_MAX_GROWTH * LANES_ABS(first)) &
        (growth * LANES_ABS(inverse) <= SMC_MAX_CANCELLATION) & (inverse != 0) & (poison == 0));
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
TILE_INLINE void TILE(round_factors)(const smc_lu* lu, const LANES* tape, LANES* scales,
                                     SINGLES* rounded, FLAGS* unsafe) {
  const int n = lu->plan.n;
  const int* column = lu->plan.host.column;
  const int* upper = lu->plan.host.upper_start;
  LANES* c = scales + n;
  for (int j = 0; j < n; j++) c[j] = 1 / c[j];
  SINGLES poison = {0};
  for (int i = 0, p = 0; i < n; i++, p++) {
    for (; column[p] < i; p++) {
      rounded[p] = __builtin_convertvector(tape[p] * scales[i] * c[column[p]], SINGLES);
    }
    rounded[p] = __builtin_convertvector(tape[p] / scales[i] / c[i], SINGLES);
    const LANES by_row = 1 / c[i];
    for (int q = upper[i]; q < (i > 0 ? upper[i - 1] : lu->plan.fill); q++) {
      rounded[q] = __builtin_convertvector(tape[q] * c[column[q]] * by_row, SINGLES);
    }
  }
  for (int p = 0; p < lu->plan.fill; p++) poison += rounded[p] * 0;
  *unsafe |= __builtin_convertvector(poison, LANES) != 0;
}

/* Returns whether a block was rejected. `work` holds n vectors, and for single precision the
 * tape as well. */
TILE_FUNCTION bool TILE(factor)(const smc_lu* lu, const smc_lu_input* input, int64_t tile,
                                sunrealtype* work) {
  const smc_symbolic* s = lu->symbolic;
  const bool single = lu->plan.single;
  LANES* row = (LANES*)work;
  LANES* tape = single ? row + s->n : (LANES*)lu->factors + tile * s->fill;
  LANES* scales = single ? (LANES*)lu->scales + tile * 2 * s->n : NULL;
  memset(row, 0, (size_t)s->n * sizeof *row);
  if (single) memset(scales + s->n, 0, (size_t)s->n * sizeof *scales);
  const sunrealtype* values[WIDTH];
  for (int lane = 0; lane < WIDTH; lane++) {
    values[lane] = input->values + TILE(block_of)(lu, tile, lane) * input->stride;
  }
  /* Rows are read and written in an order that the hardware cannot foresee. */
  next_tile next = {(uintptr_t)(values[WIDTH - 1] + input->stride),
                    (uintptr_t)(single ? tape : tape + s->fill)};

  FLAGS unsafe = {0};
  for (int i = 0, front = 0; i < s->n; front += s->diagonal[i] - s->start[i] + 1, i++) {
    TILE(load_row)(s, input, values, i, row);
    if (single) TILE(equilibrate_row)(s, i, row, scales, scales + s->n);
    TILE(finish_row)(lu, i, front, row, tape, &next, &unsafe);
  }
  if (single) {
    TILE(round_factors)(lu, tape, scales, (SINGLES*)lu->factors + tile * s->fill, &unsafe);
  }
  bool any = false;
  for (int lane = 0; lane < WIDTH; lane++) {
    any |= lu->rejected[TILE(block_of)(lu, tile, lane)] = unsafe[lane] != 0;
  }
  return any;
}

TILE_INLINE void TILE(substitute)(const smc_lu* lu, int64_t tile, bool single, LANES* restrict x) {
  const smc_symbolic* s = lu->symbolic;
  const int* column = lu->plan.host.column;
  const LANES* full = (const LANES*)lu->factors + (single ? 0 : tile * s->fill);
  const SINGLES* rounded = (const SINGLES*)lu->factors + (single ? tile * s->fill : 0);
#define FACTOR(p) (single ? __builtin_convertvector(rounded[p], LANES) : full[p])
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

TILE_FUNCTION void TILE(solve)(const smc_lu* lu, const smc_lu_system* system, int64_t tile,
                               sunrealtype* work) {
  const smc_symbolic* s = lu->symbolic;
  LANES* x = (LANES*)work;
  const sunrealtype* b[WIDTH];
  for (int lane = 0; lane < WIDTH; lane++) {
    b[lane] = system->b.data + TILE(block_of)(lu, tile, lane) * system->b.block_stride;
  }
  for (int i = 0; i < s->n; i++) {
    LANES value;
    const int64_t offset = s->row_of[i] * system->b.entry_stride;
    for (int lane = 0; lane < WIDTH; lane++) value[lane] = b[lane][offset];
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
  for (int64_t block = tile * WIDTH; block < (tile + 1) * WIDTH && block < lu->blocks; block++) {
    if (system->skip_rejected && lu->rejected[block]) continue;
    sunrealtype* target = system->x.data + block * system->x.block_stride;
    for (int i = 0; i < s->n; i++) {
      target[s->column_of[i] * system->x.entry_stride] = x[i][block % WIDTH];
    }
  }
}

#undef LANES
#undef SINGLES
#undef FLAGS
#undef LANES_ABS
#undef LANES_MAX
