find_package(OpenMP REQUIRED COMPONENTS C)

geodet_add_plugin(geodet_cpu NAME cpu SOURCES backend.c team.c points/points.c)
target_include_directories(geodet_cpu PRIVATE .)
target_link_libraries(geodet_cpu PRIVATE OpenMP::OpenMP_C Threads::Threads)

include(grouping/sources.cmake)
include(graph/sources.cmake)
include(segments/sources.cmake)
include(polygons/sources.cmake)
include(pixels/sources.cmake)
include(sphere/sources.cmake)

# One source, compiled for each precision: see points/real.h.
foreach(bits 32 64)
  set(target geodet_cpu_float${bits})
  add_library(${target} OBJECT points/build.c points/farthest.c points/search.c points/table.c)
  target_compile_definitions(${target} PRIVATE REAL_BITS=${bits})
  target_compile_options(${target} PRIVATE -fno-math-errno)
  target_include_directories(${target} PRIVATE .)
  target_link_libraries(${target} PRIVATE geodet_spi OpenMP::OpenMP_C)
  geodet_warnings(${target})
  target_link_libraries(geodet_cpu PRIVATE ${target})
endforeach()
