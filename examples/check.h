#ifndef EXAMPLES_CHECK_H
#define EXAMPLES_CHECK_H

#include <lapwing/lapwing.h>
#include <stdio.h>
#include <stdlib.h>

enum { exit_no_device = 77 }; /* CTest reports it as skipped */

static inline void check(lapwing_status status) {
  if (status == LAPWING_SUCCESS) return;
  fprintf(stderr, "%s\n", lapwing_last_error());
  exit(status == LAPWING_NO_DEVICE ? exit_no_device : EXIT_FAILURE);
}

#endif
