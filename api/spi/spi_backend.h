/* A back end is the file geodet/NAME.so beside the core library, with one exported symbol. */
#pragma once

#include "spi_device.h"
#include "spi_grouping.h"
#include "spi_pixels.h"
#include "spi_points.h"
#include "spi_polygons.h"
#include "spi_ranks.h"
#include "spi_segments.h"
#include "spi_sphere.h"

#define SPI_FAMILIES(X)                                                                            \
    X(sphere, SPI_SPHERE_SLOTS)                                                                    \
    X(pixels, SPI_PIXELS_SLOTS)                                                                    \
    X(ranks, SPI_RANKS_SLOTS)                                                                      \
    X(points, SPI_POINTS_SLOTS)                                                                    \
    X(grouping, SPI_GROUPING_SLOTS)                                                                \
    X(segments, SPI_SEGMENTS_SLOTS)                                                                \
    X(polygons, SPI_POLYGONS_SLOTS)

#define SPI_SLOT_NUMBER(need, result, family, slot, ...) SPI_SLOT_##family##_##slot,
#define SPI_SLOT_NUMBERS(family, slots) slots(SPI_SLOT_NUMBER)
enum { SPI_FAMILIES(SPI_SLOT_NUMBERS) SPI_SLOT_COUNT };

/* The core refuses a plug-in of another version. A new slot changes it; after any other change to a
 * table or a job, raise the thousands. */
enum { SPI_VERSION = 11000 + SPI_SLOT_COUNT };

#define SPI_FAMILY_FIELD(family, slots) const spi_##family##_table *family;

typedef struct spi_backend {
    int32_t version;
    const char *description;
    const spi_device_table *device; /* null if it runs on the host */
    SPI_FAMILIES(SPI_FAMILY_FIELD)  /* each null if it lacks the family */
} spi_backend;

/* For a back end that has every family, each in a table of the family's name. */
#define SPI_EACH_FAMILY(family, slots) .family = &(family),

/* Does no work: loading a plug-in must not start a device. */
GEODET_API const spi_backend *geodet_backend_entry(void);
