/* Host pointers: the capacitance of a sphere, by boundary elements.
 *
 * The surface is cut into n equal patches, and we solve for the charges that bring them all to 1 volt. Their
 * sum is the capacitance, which for a sphere is known: 4 pi eps0 R. */
#include <lapwing/lapwing.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { n = 2000 };
static const double pi = 3.14159265358979324;
static const double exact_picofarads = 111.265006; /* for R = 1 m */

static double centers[n][3];
static double potential[n * n]; /* (i, j): at patch i, from a unit charge on patch j */
static double charge[n];
static int32_t ipiv[n];

static void place_patches(void) {
  for (int i = 0; i < n; ++i) { /* a spiral that turns by the golden angle covers the sphere evenly */
    const double z = 1 - (2 * i + 1.0) / n;
    const double angle = i * pi * (3 - sqrt(5));
    centers[i][0] = sqrt(1 - z * z) * cos(angle);
    centers[i][1] = sqrt(1 - z * z) * sin(angle);
    centers[i][2] = z;
  }
}

static double distance(const double* p, const double* q) {
  return hypot(hypot(p[0] - q[0], p[1] - q[1]), p[2] - q[2]);
}

int main(void) {
  place_patches();
  const double patch_radius = sqrt(4.0 / n);
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < n; ++i) { /* to itself a patch is a charged disk, and to the others a point */
      potential[i + j * n] = i == j ? 2 / patch_radius : 1 / distance(centers[i], centers[j]);
    }
    charge[j] = 1; /* the voltage goes in, and the charge comes out */
  }

  if (lapwing_dgesv(NULL, LAPWING_COL_MAJOR, n, 1, potential, n, ipiv, charge, n, NULL) != LAPWING_SUCCESS) {
    fprintf(stderr, "%s\n", lapwing_last_error());
    return EXIT_FAILURE;
  }

  double total = 0;
  for (int i = 0; i < n; ++i) total += charge[i];
  printf("A sphere of radius 1 m: %.2f pF from %d patches on %s; exactly, %.2f pF\n",
         total * exact_picofarads, n, lapwing_last_route(), exact_picofarads);
  return fabs(total - 1) < 0.005 ? EXIT_SUCCESS : EXIT_FAILURE;
}
