#include "support/matrix_market.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The value is the factor between an entry and its mirror image. */
typedef enum { SKEW_SYMMETRIC = -1, GENERAL = 0, SYMMETRIC = 1 } symmetry;

typedef struct {
  int block, row, column; /* the last two within the block */
  double value;
} entry;

typedef struct {
  FILE* file;
  char* line;
  size_t line_capacity;
  long long line_number;
  char* error;

  market_options options;
  bool is_array;
  symmetry mirror;
  long long order, declared_entries;

  entry* entries;
  size_t count, capacity;
} reader;

__attribute__((format(printf, 3, 4))) static void describe(char* error, long long line,
                                                           const char* format, ...) {
  int used = snprintf(error, MARKET_ERROR_SIZE, "line %lld: ", line);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error + used, MARKET_ERROR_SIZE - used, format, arguments);
  va_end(arguments);
}

/* Records what is wrong at the current line, and evaluates to false. */
#define REFUSE(in, ...) (describe((in)->error, (in)->line_number, __VA_ARGS__), false)

static const char* skip_space(const char* text) {
  while (isspace((unsigned char)*text)) text++;
  return text;
}

/* Each parser takes one whole word and moves the cursor past it. */
static bool ends_word(const char** cursor, const char* end) {
  bool whole = end != *cursor && (!*end || isspace((unsigned char)*end));
  *cursor = end;
  return whole;
}

static bool parse_integer(const char** cursor, long long* value) {
  char* end = NULL;
  *value = strtoll(*cursor, &end, 10);
  return ends_word(cursor, end);
}

static bool parse_real(const char** cursor, double* value) {
  char* end = NULL;
  *value = strtod(*cursor, &end);
  return ends_word(cursor, end);
}

static bool next_line(reader* in) {
  if (getline(&in->line, &in->line_capacity, in->file) < 0) return false;
  in->line_number++;
  return true;
}

static void note_block_size(reader* in, const char* comment) {
  const char* cursor = strstr(comment, " rows ");
  if (in->options.block_size || !strstr(comment, "blocks ") || !cursor) return;
  cursor += strlen(" rows ");
  long long size = 0;
  if (parse_integer(&cursor, &size) && size > 0 && size <= INT_MAX)
    in->options.block_size = (int)size;
}

/* The next line that is neither blank nor a comment, or NULL. */
static const char* next_data(reader* in) {
  while (next_line(in)) {
    const char* text = skip_space(in->line);
    if (*text == '%')
      note_block_size(in, text);
    else if (*text)
      return text;
  }
  return NULL;
}

static bool read_banner(reader* in) {
  char tag[32], object[32], format[32], field[32], kind[32];
  if (!next_line(in)) return REFUSE(in, "the file is empty or cannot be read");
  if (sscanf(in->line, "%31s %31s %31s %31s %31s", tag, object, format, field, kind) != 5 ||
      strcasecmp(tag, "%%MatrixMarket") != 0 || strcasecmp(object, "matrix") != 0)
    return REFUSE(in,
                  "expected a banner such as '%%%%MatrixMarket matrix coordinate real general'");

  in->is_array = strcasecmp(format, "array") == 0;
  if (!in->is_array && strcasecmp(format, "coordinate") != 0)
    return REFUSE(in, "the format is '%s', not coordinate or array", format);
  if (strcasecmp(field, "real") != 0 && strcasecmp(field, "integer") != 0)
    return REFUSE(in, "the values are '%s', not real or integer", field);
  if (strcasecmp(kind, "symmetric") == 0)
    in->mirror = SYMMETRIC;
  else if (strcasecmp(kind, "skew-symmetric") == 0)
    in->mirror = SKEW_SYMMETRIC;
  else if (strcasecmp(kind, "general") != 0)
    return REFUSE(in, "the symmetry is '%s', not general, symmetric or skew-symmetric", kind);
  return true;
}

static bool read_sizes(reader* in) {
  const char* cursor = next_data(in);
  long long columns = 0;
  if (!cursor || !parse_integer(&cursor, &in->order) || !parse_integer(&cursor, &columns) ||
      (!in->is_array && !parse_integer(&cursor, &in->declared_entries)) || *skip_space(cursor) ||
      in->order < 1 || in->declared_entries < 0)
    return REFUSE(in, "expected the numbers of rows%s",
                  in->is_array ? " and columns" : ", columns and entries");
  if (columns != in->order)
    return REFUSE(in, "the matrix is %lld by %lld, not square", in->order, columns);
  if (in->order > in->options.max_values || in->order > INT_MAX)
    return REFUSE(in, "%lld rows are too many; the limit is %lld values", in->order,
                  in->options.max_values);
  if (!in->options.block_size)
    return REFUSE(in, "no comment gives the block size; use --block-size (%lld for one block)",
                  in->order);
  if (in->order % in->options.block_size)
    return REFUSE(in, "%lld rows do not divide into blocks of %d", in->order,
                  in->options.block_size);
  if (in->is_array) /* all, or the lower triangle with or without the diagonal */
    in->declared_entries =
        in->mirror ? in->order * (in->order + in->mirror) / 2 : in->order * in->order;
  return true;
}

static bool append(reader* in, entry item) {
  if (in->count == in->capacity) {
    size_t capacity = 2 * in->capacity + 64;
    entry* grown = realloc(in->entries, capacity * sizeof *grown);
    if (!grown) return REFUSE(in, "out of memory");
    in->entries = grown;
    in->capacity = capacity;
  }
  in->entries[in->count++] = item;
  return true;
}

/* Row and column count from one, as in the file. */
static bool add_entry(reader* in, long long row, long long column, double value) {
  if (row < 1 || row > in->order || column < 1 || column > in->order)
    return REFUSE(in, "entry (%lld, %lld) is outside the matrix; indices run from 1 to %lld", row,
                  column, in->order);
  if (!isfinite(value)) return REFUSE(in, "entry (%lld, %lld) is not finite", row, column);
  int size = in->options.block_size;
  entry item = {(int)((row - 1) / size), (int)((row - 1) % size), (int)((column - 1) % size),
                value};
  bool in_block = (column - 1) / size == item.block;
  if (value == 0 && (in->is_array || !in_block)) return true;
  if (!in_block)
    return REFUSE(in, "entry (%lld, %lld) is outside the diagonal blocks of size %d", row, column,
                  size);
  if (!append(in, item)) return false;
  return !in->mirror || row == column ||
         append(in, (entry){item.block, item.column, item.row, in->mirror * value});
}

/* An array lists each column from this row down. */
static long long first_array_row(const reader* in, long long column) {
  return in->mirror == GENERAL ? 1 : column + (in->mirror == SKEW_SYMMETRIC);
}

static bool read_entries(reader* in) {
  long long column = 1, row = first_array_row(in, column);
  for (long long done = 0; done < in->declared_entries; done++) {
    const char* cursor = next_data(in);
    if (!cursor)
      return REFUSE(in, "the file ends after %lld of its %lld entries", done, in->declared_entries);
    double value = 0;
    bool placed = in->is_array || (parse_integer(&cursor, &row) && parse_integer(&cursor, &column));
    if (!placed || !parse_real(&cursor, &value) || *skip_space(cursor))
      return REFUSE(in, "expected %s", in->is_array ? "one value" : "a row, a column and a value");
    if (!add_entry(in, row, column, value)) return false;
    if (in->is_array && ++row > in->order) row = first_array_row(in, ++column);
  }
  return !next_data(in) ||
         REFUSE(in, "there are more than the %lld entries declared", in->declared_entries);
}

static int compare_positions(const void* left, const void* right) {
  const entry *a = left, *b = right;
  return a->row != b->row ? a->row - b->row : a->column - b->column;
}

/* Sorted by position in the block, each run of entries makes one entry of the shared pattern. */
static bool starts_run(const reader* in, size_t i) {
  return i == 0 || compare_positions(&in->entries[i - 1], &in->entries[i]) != 0;
}

static bool assemble(reader* in, block_samples* samples) {
  int size = in->options.block_size;
  for (int row = 0; row < size; row++)
    if (!append(in, (entry){0, row, row, 0.0})) return false;
  qsort(in->entries, in->count, sizeof *in->entries, compare_positions);

  long long blocks = in->order / size, entries = 1;
  for (size_t i = 1; i < in->count; i++) entries += starts_run(in, i);
  if (entries > INT_MAX || entries > in->options.max_values / blocks)
    return REFUSE(in, "%lld blocks of %lld entries are too many; the limit is %lld values", blocks,
                  entries, in->options.max_values);
  *samples = (block_samples){(int)blocks,
                             size,
                             (int)entries,
                             calloc((size_t)size + 1, sizeof(int)),
                             calloc(entries, sizeof(int)),
                             calloc(blocks * entries, sizeof(double))};
  if (!samples->row_pointers || !samples->columns || !samples->values)
    return REFUSE(in, "out of memory");

  int slot = -1;
  for (size_t i = 0; i < in->count; i++) {
    entry item = in->entries[i];
    slot += starts_run(in, i);
    samples->row_pointers[item.row + 1] = slot + 1;
    samples->columns[slot] = item.column;
    double* value = &samples->values[item.block * entries + slot];
    *value += item.value;
    if (!isfinite(*value))
      return REFUSE(in, "the repeated entries of block %d overflow when summed", item.block);
  }
  return true;
}

bool market_read(FILE* file, market_options options, block_samples* samples,
                 char error[MARKET_ERROR_SIZE]) {
  reader in = {.file = file, .options = options, .error = error};
  *samples = (block_samples){0};
  bool good = read_banner(&in) && read_sizes(&in) && read_entries(&in) && assemble(&in, samples);
  if (!good) block_samples_free(samples);
  free(in.line);
  free(in.entries);
  return good;
}

void block_samples_free(block_samples* samples) {
  free(samples->row_pointers);
  free(samples->columns);
  free(samples->values);
  *samples = (block_samples){0};
}
