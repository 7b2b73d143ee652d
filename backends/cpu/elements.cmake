include_guard()
target_sources(geodet_cpu PRIVATE ranges.c)

# Compiles the sources once for each dtype: see element.h.
function(geodet_cpu_for_elements family)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "DTYPES;SOURCES")
  foreach(dtype IN LISTS arg_DTYPES)
    set(target geodet_cpu_${family}_${dtype})
    add_library(${target} OBJECT ${arg_SOURCES})
    target_compile_definitions(${target} PRIVATE ELEMENT=${dtype} ELEMENT_${dtype})
    # This changes no result, and lets a choice between two numbers be a vector instruction.
    target_compile_options(${target} PRIVATE -fno-trapping-math)
    target_include_directories(${target} PRIVATE .)
    target_link_libraries(${target} PRIVATE geodet_spi)
    geodet_warnings(${target})
    target_link_libraries(geodet_cpu PRIVATE ${target})
  endforeach()
endfunction()
