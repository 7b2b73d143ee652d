include_guard()
target_sources(geodet_cpu PRIVATE ranges.c)

# Compiles the sources once for each dtype: see element.h.
function(geodet_cpu_for_elements family)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "DTYPES;SOURCES")
  foreach(dtype IN LISTS arg_DTYPES)
    # The option changes no result, and lets a choice between two numbers be a vector instruction.
    geodet_cpu_variant(geodet_cpu_${family}_${dtype} SOURCES ${arg_SOURCES}
      DEFINITIONS ELEMENT=${dtype} ELEMENT_${dtype} OPTIONS -fno-trapping-math)
  endforeach()
endfunction()
