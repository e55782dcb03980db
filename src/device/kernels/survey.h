// Loads that a thread has under way at once: one alone would not use the memory's bandwidth.
#define SURVEY_BATCH (32 / (int)sizeof(Scalar))

typedef struct {
  Real largest;
  Real smallest;
} Extremes;

FUNCTION Extremes widened(Extremes seen, Real part) {
  const Real size = fabs(part);
  seen.largest = size <= REAL_MAX ? fmax(seen.largest, size) : (Real)INFINITY;
  if (size > 0) seen.smallest = fmin(seen.smallest, size);
  return seen;
}

/// Merges what it sees into the survey at `survey + stride_in_y * group_y()`. A group has a team for each of
/// several short columns.
KERNEL survey_matrix(Index rows, Index cols, MATRIX(a), Index lowest, Index highest, ARRAY(int, survey),
                     Index stride_in_y, int teams) {
  LOCAL int words[SURVEY_WORDS];
  if (local_id() < SURVEY_WORDS) words[local_id()] = 0;
  group_barrier();

  Extremes seen;
  seen.largest = 0;
  seen.smallest = REAL_MAX;
  int fault = 0;
  const int team_size = GROUP_SIZE / teams;
  const Index stride = (Index)groups_x() * team_size;
  for (Index j = group_y() * teams + local_id() / team_size; j < cols; j += groups_y() * teams) {
    const Index begin = max(j - highest, (Index)0), end = min(j - lowest + 1, rows);
    const Index first = begin + (Index)group_x() * team_size + local_id() % team_size;
    for (Index i = first; i < end; i += SURVEY_BATCH * stride) {
      Scalar x[SURVEY_BATCH];
      UNROLL
      for (int b = 0; b < SURVEY_BATCH; ++b) x[b] = i + b * stride < end ? ENTRY(a, i + b * stride, j) : ZERO;
      UNROLL
      for (int b = 0; b < SURVEY_BATCH; ++b) seen = widened(widened(seen, real_part(x[b])), imag_part(x[b]));
    }
    if (first == begin && j >= begin && j < end && is_zero(ENTRY(a, j, j)))
      fault = max(fault, INT_MAX - (int)j);
  }
  if (seen.largest > 0) {
    atomic_maximum(&words[SURVEY_LARGEST],
                   seen.largest > REAL_MAX ? SURVEY_NOT_FINITE : SURVEY_BIAS + ilogb(seen.largest));
    atomic_maximum(&words[SURVEY_SMALLEST], SURVEY_BIAS - ilogb(seen.smallest));
  }
  if (fault > 0) atomic_maximum(&words[SURVEY_FAULT], fault);
  group_barrier();

  if (local_id() < SURVEY_WORDS && words[local_id()] > 0) {
    atomic_maximum(&AT(survey, stride_in_y * group_y() + local_id()), words[local_id()]);
  }
}

KERNEL survey_pivots(Index count, ARRAY(int, pivots), ARRAY(int, survey)) {
  FOR_EACH_ROW (i, count) {
    if (AT(pivots, i) < 1 || AT(pivots, i) > count)
      atomic_maximum(&AT(survey, SURVEY_FAULT), INT_MAX - (int)i);
  }
}
