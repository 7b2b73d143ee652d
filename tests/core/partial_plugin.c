/* The reference, with one slot empty: of its device table if HAS_DEVICE is 1, else of a family. */
#include "wrapping.h"

const spi_backend *geodet_backend_entry(void) {
    static const spi_device_table device;
    static spi_segments_table segments;
    static spi_backend backend;
    const spi_backend *reference = load_reference_backend();
    if (!reference)
        return NULL;
    backend = *reference;
    segments = *reference->segments;
    segments.softmax = NULL;
    if (HAS_DEVICE)
        backend.device = &device;
    else
        backend.segments = &segments;
    return &backend;
}
