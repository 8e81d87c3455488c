#ifndef REACTION_DIFFUSION_PICTURE_H
#define REACTION_DIFFUSION_PICTURE_H

#include <stdbool.h>

#include "equations.h"

/* Writes a PPM image of the Oregonator's catalyst, or of Allen-Cahn's phase, one pixel per cell. */
bool write_picture(const char* path, const equations* e, const double* y);

#endif
