find_package(OpenMP REQUIRED COMPONENTS C)

geodet_add_plugin(geodet_cpu NAME cpu SOURCES backend.c team.c points/points.c)
target_include_directories(geodet_cpu PRIVATE .)
target_link_libraries(geodet_cpu PRIVATE OpenMP::OpenMP_C Threads::Threads)

# Sources that the plug-in has several times, with different definitions and options.
function(geodet_cpu_variant target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;DEFINITIONS;OPTIONS;LIBRARIES")
  add_library(${target} OBJECT ${arg_SOURCES})
  target_compile_definitions(${target} PRIVATE ${arg_DEFINITIONS})
  target_compile_options(${target} PRIVATE ${arg_OPTIONS})
  target_include_directories(${target} PRIVATE .)
  target_link_libraries(${target} PRIVATE geodet_spi ${arg_LIBRARIES})
  geodet_warnings(${target})
  target_link_libraries(geodet_cpu PRIVATE ${target})
endfunction()

include(grouping/sources.cmake)
include(graph/sources.cmake)
include(segments/sources.cmake)
include(polygons/sources.cmake)
include(pixels/sources.cmake)
include(ranks/sources.cmake)
include(sphere/sources.cmake)

# One source, compiled for each precision: see points/real.h.
foreach(bits 32 64)
  geodet_cpu_variant(geodet_cpu_float${bits}
    SOURCES points/build.c points/farthest.c points/rescaled.c points/search.c points/table.c
    DEFINITIONS REAL_BITS=${bits} OPTIONS -fno-math-errno LIBRARIES OpenMP::OpenMP_C)
endforeach()
