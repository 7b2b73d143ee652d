add_library(geodet_test_oracle STATIC oracle.c)
geodet_warnings(geodet_test_oracle)

foreach(name closed_forms gradient identities high_degree analysis weights spectrum)
  geodet_add_test(reference.${name} SOURCES ${name}.c LIBRARIES geodet_test_oracle)
endforeach()

find_package(OpenMP REQUIRED COMPONENTS C)
geodet_add_test(reference.same_bits SOURCES same_bits.c LIBRARIES OpenMP::OpenMP_C)
geodet_add_test(reference.fork SOURCES fork.c LIBRARIES OpenMP::OpenMP_C)
set_tests_properties(reference.fork PROPERTIES TIMEOUT 60)

find_library(GEODET_SHARED_FFTW libfftw3.so)
add_library(geodet_test_impostor MODULE impostor.c)
set_target_properties(geodet_test_impostor PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
geodet_warnings(geodet_test_impostor)
geodet_add_test(reference.other_fftw SOURCES other_fftw.c LIBRARIES ${CMAKE_DL_LIBS})
add_dependencies(test_reference_other_fftw geodet_test_impostor)
target_compile_definitions(test_reference_other_fftw PRIVATE
  IMPOSTOR="$<TARGET_FILE:geodet_test_impostor>" SHARED_FFTW="${GEODET_SHARED_FFTW}")

# The reference once more, as a processor without AVX would run it.
set(directory "${CMAKE_CURRENT_BINARY_DIR}/narrow")
get_target_property(sources geodet_reference SOURCES)
geodet_add_plugin(geodet_narrow NAME narrow DIRECTORY "${directory}" SOURCES ${sources})
target_compile_definitions(geodet_narrow PRIVATE GEODET_NO_CLONES)
target_include_directories(geodet_narrow PRIVATE "${PROJECT_SOURCE_DIR}/reference")
target_include_directories(geodet_narrow SYSTEM PRIVATE "${GEODET_FFTW_INCLUDE_DIR}")
target_link_libraries(geodet_narrow PRIVATE
  "${GEODET_FFTW_LIBRARY}" m OpenMP::OpenMP_C Threads::Threads)
geodet_stage_core(geodet_narrow_stage "${directory}")
set_property(TEST reference.same_bits APPEND PROPERTY ENVIRONMENT "LD_LIBRARY_PATH=${directory}")
