# The library, and what takes its place without CFITSIO. The tests link that one too.
add_library(geodet_fits_missing STATIC missing.c)
geodet_warnings(geodet_fits_missing)

set(GEODET_FITS AUTO CACHE STRING "Read FITS files: ON, OFF, or AUTO if CFITSIO is found")
if(GEODET_FITS)
  find_path(CFITSIO_INCLUDE_DIR fitsio.h PATH_SUFFIXES cfitsio)
  find_library(CFITSIO_LIBRARY cfitsio)
  find_package(ZLIB QUIET)
endif()
if(GEODET_FITS AND CFITSIO_INCLUDE_DIR AND CFITSIO_LIBRARY AND ZLIB_FOUND)
  add_library(geodet_fits STATIC
    bands.c beam.c columns.c draft.c failure.c layout.c multi_order.c names.c numbering.c open.c orders.c read.c
    region.c reorder.c screen.c source.c table.c write.c)
  target_include_directories(geodet_fits SYSTEM PRIVATE "${CFITSIO_INCLUDE_DIR}")
  target_link_libraries(geodet_fits PRIVATE geodet m ${CFITSIO_LIBRARY} ZLIB::ZLIB)
  geodet_warnings(geodet_fits)
elseif(GEODET_FITS AND NOT GEODET_FITS STREQUAL "AUTO")
  message(FATAL_ERROR "GEODET_FITS is on, but CFITSIO (libcfitsio-dev) or zlib (zlib1g-dev) was not found")
else()
  message(STATUS "Building without CFITSIO or zlib: the program will not read maps")
endif()
