/* The whole of geodet's C interface. */
#ifndef GEODET_GEODET_H
#define GEODET_GEODET_H

#include <geodet/check.h>
#include <geodet/comm.h>
#include <geodet/core.h>
#include <geodet/device.h>
#include <geodet/evaluate.h>
#include <geodet/fields.h>
#include <geodet/grid.h>
#include <geodet/grouping.h>
#include <geodet/pixels.h>
#include <geodet/points.h>
#include <geodet/polygons.h>
#include <geodet/quadtree.h>
#include <geodet/ranks.h>
#include <geodet/segments.h>
#include <geodet/spectra.h>
#include <geodet/sphere.h>

#endif
