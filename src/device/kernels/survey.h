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

/// Merges what it sees into the survey at `survey + stride_in_y * group_y()`.
KERNEL survey_matrix(Index rows, Index cols, MATRIX(a), Index lowest, Index highest, ARRAY(int, survey),
                     Index stride_in_y) {
  LOCAL int words[SURVEY_WORDS];
  if (local_id() < SURVEY_WORDS) words[local_id()] = 0;
  group_barrier();

  Extremes seen;
  seen.largest = 0;
  seen.smallest = REAL_MAX;
  int fault = 0;
  FOR_EACH_ENTRY (i, j, rows, cols) {
    if (j - i < lowest || j - i > highest) continue;
    const Scalar x = ENTRY(a, i, j);
    seen = widened(widened(seen, real_part(x)), imag_part(x));
    if (i == j && is_zero(x)) fault = max(fault, INT_MAX - (int)i);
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
