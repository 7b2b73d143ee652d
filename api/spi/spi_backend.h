/* A back end is the file geodet/NAME.so beside the core library, with one exported symbol. */
#ifndef GEODET_SPI_BACKEND_H
#define GEODET_SPI_BACKEND_H

#include "spi_device.h"
#include "spi_grouping.h"
#include "spi_pixels.h"
#include "spi_points.h"
#include "spi_polygons.h"
#include "spi_ranks.h"
#include "spi_segments.h"
#include "spi_sphere.h"

/* Raised with every change to a table. The core refuses a plug-in of another version. */
enum { SPI_VERSION = 7 };

typedef struct spi_backend {
    int32_t version;
    const char *description;
    const spi_device_table *device; /* null if it runs on the host */
    const spi_sphere_table *sphere; /* null if it lacks the family */
    const spi_ranks_table *ranks;   /* likewise */
    const spi_points_table *points; /* likewise, and so on */
    const spi_pixels_table *pixels;
    const spi_grouping_table *grouping;
    const spi_graph_table *graph;
    const spi_segments_table *segments;
    const spi_polygons_table *polygons;
} spi_backend;

/* Does no work: loading a plug-in must not start a device. */
GEODET_API const spi_backend *geodet_backend_entry(void);

#endif
