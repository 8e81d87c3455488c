/* Sums of the rows of a tile's table.
 *
 * A long sum would keep one worker busy while all others wait, so a team of KIN_TEAM neighbours
 * shares it. Each member takes every KIN_TEAM-th part, and all of them get the total. A team is
 * always within one warp, and its size does not depend on the tile, so neither does the result. */
#ifndef KINETICS_TILE_SUMS_H
#define KINETICS_TILE_SUMS_H

#include "chemistry/tile.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the macro declares i */
#define KIN_SHARE_TEAMS(i, tile, count)                                                            \
  KIN_ROLLED for (int i = kin_first_task(tile, (count) * KIN_TEAM) / KIN_TEAM; (i) < (count);      \
                  (i) += (tile)->workers / KIN_TEAM)
/* NOLINTEND(bugprone-macro-parentheses) */

KIN_INLINE int kin_rank_in_team(const kin_tile* tile) {
  return tile->worker & (KIN_TEAM - 1);
}

KIN_INLINE bool kin_leads_team(const kin_tile* tile) {
  return kin_rank_in_team(tile) == 0;
}

KIN_INLINE kin_real kin_team_sum_rows(const kin_tile* tile, int first, int count) {
  kin_real sums[4];
  KIN_EACH(j, 4) sums[j] = kin_all(0);
  KIN_ROLLED
  for (int i = kin_rank_in_team(tile); i < count; i += 4 * KIN_TEAM) {
    KIN_EACH(j, 4) {
      if (i + j * KIN_TEAM < count) sums[j] = sums[j] + *kin_row(tile, first + i + j * KIN_TEAM);
    }
  }
  return kin_add_team((sums[0] + sums[1]) + (sums[2] + sums[3]), tile->pitch);
}

/* What to sum: the pairs from `first` up to `end`, with `offset` added to their rows. */
typedef struct {
  int first, end, offset;
  bool cofactors;
} kin_span;

KIN_INLINE kin_span kin_span_of(const kin_sums* sums, int index) {
  const kin_span span = {sums->sums[index].first_pair, sums->sums[index + 1].first_pair, 0, false};
  return span;
}

/* The value that term j of pair i weighs. */
KIN_INLINE kin_real kin_term_value(const kin_tile* tile, const kin_sums* sums, kin_span span,
                                   const kin_term* term, int i, int j) {
  const kin_real value = kin_row_after(tile, span.offset, term->row);
  return span.cofactors ? value * *kin_row(tile, sums->cofactors[2 * i + j]) : value;
}

#ifdef __CUDACC__

/* Takes every `stride`-th pair, two at a time, while the next two are on their way. */
KIN_INLINE kin_real kin_add_pairs(const kin_tile* tile, const kin_sums* sums, kin_span span,
                                  int stride) {
  kin_real parts[2] = {0, 0};
  kin_term_pair next[2] = {};
  KIN_EACH(m, 2) {
    if (span.first + m * stride < span.end) next[m] = sums->pairs[span.first + m * stride];
  }
  KIN_ROLLED
  for (int i = span.first; i < span.end; i += 2 * stride) {
    kin_real values[2][2] = {{0, 0}, {0, 0}};
    const kin_term_pair pairs[2] = {next[0], next[1]};
    KIN_EACH(m, 2) {
      const int at = i + m * stride;
      if (at + 2 * stride < span.end) next[m] = sums->pairs[at + 2 * stride];
      KIN_EACH(j, 2) {
        if (m == 0 || at < span.end)
          values[m][j] = kin_term_value(tile, sums, span, &pairs[m].terms[j], at, j);
      }
    }
    KIN_EACH(m, 2) {
      KIN_EACH(j, 2) parts[j] = kin_fma(kin_weight_of(&pairs[m].terms[j]), values[m][j], parts[j]);
    }
  }
  return parts[0] + parts[1];
}

KIN_INLINE kin_real kin_short_sum(const kin_tile* tile, const kin_sums* sums, kin_span span) {
  return kin_add_pairs(tile, sums, span, 1);
}

KIN_INLINE kin_real kin_long_sum(const kin_tile* tile, const kin_sums* sums, kin_span span) {
  span.first += kin_rank_in_team(tile);
  return kin_add_team(kin_add_pairs(tile, sums, span, KIN_TEAM), tile->pitch);
}

#else

/* Takes `count` pairs at a time, with an accumulator for each term. */
KIN_INLINE kin_real kin_add_pairs(const kin_tile* tile, const kin_sums* sums, kin_span span,
                                  int count) {
  kin_real parts[2][2] = {{kin_all(0), kin_all(0)}, {kin_all(0), kin_all(0)}};
  for (int i = span.first; i < span.end; i += count) {
    KIN_EACH(m, count) {
      KIN_EACH(j, 2) {
        const kin_term* term = &sums->pairs[i + m].terms[j];
        const kin_real value = kin_term_value(tile, sums, span, term, i + m, j);
        parts[m][j] = kin_fma(kin_weight_of(term), value, parts[m][j]);
      }
    }
  }
  const kin_real first = parts[0][0] + parts[0][1];
  return count == 1 ? first : first + (parts[1][0] + parts[1][1]);
}

KIN_INLINE kin_real kin_short_sum(const kin_tile* tile, const kin_sums* sums, kin_span span) {
  return kin_add_pairs(tile, sums, span, 1);
}

KIN_INLINE kin_real kin_long_sum(const kin_tile* tile, const kin_sums* sums, kin_span span) {
  return kin_add_pairs(tile, sums, span, 2);
}

#endif

/* Stores each of a set of long sums in row `first_row` + its target. */
KIN_INLINE void kin_sum_into_rows(kin_tile* tile, const kin_sums* sums, int offset, bool cofactors,
                                  int first_row) {
  KIN_SHARE_TEAMS(i, tile, sums->count) {
    kin_span span = kin_span_of(sums, i);
    span.offset = offset;
    span.cofactors = cofactors;
    kin_real* row = kin_row(tile, first_row + sums->sums[i].target);
    const kin_real sum = kin_long_sum(tile, sums, span);
    if (kin_leads_team(tile)) *row = sum;
  }
}

#endif
