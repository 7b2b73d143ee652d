target_sources(geodet_cpu PRIVATE sphere/cells.c sphere/coefficients.c sphere/fft.c
  sphere/latitudes.c sphere/paths.c sphere/plan.c sphere/ring_tables.c sphere/sphere.c
  sphere/transform.c)
target_include_directories(geodet_cpu SYSTEM PRIVATE "${GEODET_FFTW_INCLUDE_DIR}")
target_link_libraries(geodet_cpu PRIVATE "${GEODET_FFTW_LIBRARY}")

# Compiles the stages for one path, and each kind of lane: see stages/lanes.h.
function(geodet_cpu_sphere_path path vector_bytes)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "LANE_BITS;OPTIONS")
  foreach(bits IN LISTS arg_LANE_BITS)
    if(bits EQUAL 0)
      set(variant ${path}_single)
      set(sources single_lane.c single_sums.c)
    else()
      set(variant ${path}_float${bits})
      set(sources wide_fft.c wide_lanes.c wide_sums.c)
    endif()
    list(APPEND sources column.c fourier.c legendre.c pole.c)
    list(TRANSFORM sources PREPEND sphere/stages/)
    # The transforms' contract is a bound, so they may fuse multiplications and additions.
    geodet_cpu_variant(geodet_cpu_${variant} SOURCES ${sources}
      DEFINITIONS VARIANT=${variant} VECTOR_BYTES=${vector_bytes} LANE_BITS=${bits}
      OPTIONS -ffp-contract=fast -fno-math-errno -fopenmp-simd ${arg_OPTIONS})
  endforeach()
endfunction()

geodet_cpu_sphere_path(portable 16 LANE_BITS 0 32)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  target_compile_definitions(geodet_cpu PRIVATE CPU_X86_PATHS)
  geodet_cpu_sphere_path(avx2 32 LANE_BITS 0 32 64 OPTIONS -mavx2 -mfma)
  geodet_cpu_sphere_path(avx512 64 LANE_BITS 0 32 64 OPTIONS -mavx512f -mavx512dq -mfma)
endif()
