find_package(OpenMP REQUIRED COMPONENTS C)

geodet_find_sources(once *.c)
geodet_add_plugin(geodet_cpu NAME cpu SOURCES backend.c)
target_include_directories(geodet_cpu PRIVATE .)
target_include_directories(geodet_cpu SYSTEM PRIVATE "${GEODET_FFTW_INCLUDE_DIR}")
target_link_libraries(geodet_cpu PRIVATE "${GEODET_FFTW_LIBRARY}" OpenMP::OpenMP_C Threads::Threads)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  set(paths CPU_X86_PATHS)
  target_compile_definitions(geodet_cpu PRIVATE ${paths})
endif()

# Compiles the files of a folder, but those that match EXCEPT, with these definitions and options.
function(geodet_cpu_variant name folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "EXCEPT" "DEFINITIONS;OPTIONS;LIBRARIES")
  geodet_find_sources(sources ${folder}/*.c)
  list(REMOVE_ITEM once ${sources})
  set(once ${once} PARENT_SCOPE)
  if(arg_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "/${arg_EXCEPT}[^/]*$")
  endif()
  set(target geodet_cpu_${name})
  add_library(${target} OBJECT ${sources})
  target_compile_definitions(${target} PRIVATE ${paths} ${arg_DEFINITIONS})
  target_compile_options(${target} PRIVATE ${arg_OPTIONS})
  # Instrumented, these take minutes to optimise, and the sanitizers' cases are small.
  if(GEODET_SANITIZE MATCHES "address|thread")
    target_compile_options(${target} PRIVATE -O0)
  endif()
  target_include_directories(${target} PRIVATE .)
  target_link_libraries(${target} PRIVATE geodet_spi ${arg_LIBRARIES})
  geodet_warnings(${target})
  target_link_libraries(geodet_cpu PRIVATE ${target})
endfunction()

# Once for each dtype: see element.h.
macro(geodet_cpu_for_dtypes name folder)
  foreach(dtype ${ARGN})
    # The option changes no result, and lets a choice between two numbers be a vector instruction.
    geodet_cpu_variant(${name}_${dtype} ${folder}
      DEFINITIONS ELEMENT=${dtype} ELEMENT_${dtype} OPTIONS -fno-trapping-math)
  endforeach()
endmacro()

set(reals float16 bfloat16 float32 float64)
geodet_cpu_for_dtypes(grouping grouping ${reals})
geodet_cpu_for_dtypes(interpolation pixels/interpolation float32 float64)
geodet_cpu_for_dtypes(padding pixels/padding ${reals})
geodet_cpu_for_dtypes(ranks ranks ${reals} int32 int64)
geodet_cpu_for_dtypes(folds segments/numbers ${reals} int32 int64)
geodet_cpu_for_dtypes(rows segments/reals ${reals})

# Once for each precision: see points/rows/real.h. The trees also for each number of axes.
foreach(bits 32 64)
  set(common OPTIONS -fno-math-errno -fno-trapping-math LIBRARIES OpenMP::OpenMP_C DEFINITIONS REAL_BITS=${bits})
  geodet_cpu_variant(point_rows_float${bits} points/rows ${common})
  geodet_cpu_variant(scan_float${bits} points/scan ${common})
  foreach(axes 3 7 11)
    geodet_cpu_variant(trees_${axes}_float${bits} points/trees ${common} AXES=${axes})
  endforeach()
endforeach()

# For one path: see path.h.
macro(geodet_cpu_path path vector_bytes wide_bits)
  foreach(bits 32 64)
    geodet_cpu_variant(panels_${path}_float${bits} points/panels OPTIONS -fopenmp-simd ${ARGN}
      DEFINITIONS PATH=${path} VECTOR_BYTES=${vector_bytes} REAL_BITS=${bits})
  endforeach()
  # These answer to a bound, so they may fuse multiplications and additions.
  set(options -ffp-contract=fast -fno-math-errno -fopenmp-simd ${ARGN})
  geodet_cpu_variant(products_${path} points/products OPTIONS ${options}
    DEFINITIONS PATH=${path} VECTOR_BYTES=${vector_bytes})
  geodet_cpu_variant(off_grid_${path} sphere/off_grid/loops OPTIONS ${options}
    DEFINITIONS PATH=${path} VECTOR_BYTES=${vector_bytes})
  # Once for each kind of lane: see sphere/stages/lanes.h.
  geodet_cpu_variant(${path}_single sphere/stages EXCEPT wide_ OPTIONS ${options}
    DEFINITIONS VARIANT=${path}_single VECTOR_BYTES=${vector_bytes} LANE_BITS=0)
  foreach(bits ${wide_bits})
    geodet_cpu_variant(${path}_float${bits} sphere/stages EXCEPT single_ OPTIONS ${options}
      DEFINITIONS VARIANT=${path}_float${bits} VECTOR_BYTES=${vector_bytes} LANE_BITS=${bits})
  endforeach()
endmacro()

geodet_cpu_path(portable 16 32)
if(paths)
  geodet_cpu_path(avx2 32 "32;64" -mavx2 -mfma)
  geodet_cpu_path(avx512 64 "32;64" -mavx512f -mavx512dq -mfma)
endif()

target_sources(geodet_cpu PRIVATE ${once})
