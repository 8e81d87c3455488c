#include "picture.h"

#include <math.h>
#include <stdio.h>

/* Ferroin's own colours: red when reduced, pale blue when oxidised. */
static const double low_color[3] = {150, 30, 35};
static const double high_color[3] = {190, 225, 255};

bool write_picture(const char* path, const equations* e, const double* y) {
  const int first = e->kind == OREGONATOR ? 1 : 0;
  double low = INFINITY;
  double high = -INFINITY;
  for (int row = first; row < e->rows; row += e->species) {
    low = fmin(low, y[row]);
    high = fmax(high, y[row]);
  }
  FILE* file = fopen(path, "wb");
  if (!file) return false;
  fprintf(file, "P6\n%d %d\n255\n", e->size, e->size);
  for (int row = first; row < e->rows; row += e->species) {
    const double level = high > low ? (y[row] - low) / (high - low) : 0;
    for (int channel = 0; channel < 3; channel++) {
      fputc((int)(low_color[channel] + level * (high_color[channel] - low_color[channel])), file);
    }
  }
  const bool written = !ferror(file);
  return fclose(file) == 0 && written;
}
