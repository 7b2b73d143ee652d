/* Angles on the command line. */
#pragma once

#define ANGLE_EXAMPLES "10deg, 30arcmin, 90arcsec or 0.1rad"

/* In radians, or NaN. A bare number is refused: healpy takes radians, and Fortran HEALPix arc
 * minutes. */
double angle_of_text(const char *text);
