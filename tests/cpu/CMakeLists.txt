geodet_add_test(cpu.fork SOURCES fork.c ENVIRONMENT OMP_NUM_THREADS=3)

find_package(OpenMP REQUIRED COMPONENTS C)
geodet_add_test(cpu.sphere-bits SOURCES sphere_bits.c LIBRARIES OpenMP::OpenMP_C
  ENVIRONMENT OMP_WAIT_POLICY=passive)

geodet_add_test(cpu.sphere-rank-bits SOURCES sphere_rank_bits.c LIBRARIES geodet_test_team
  ENVIRONMENT OMP_NUM_THREADS=1)
geodet_add_test(cpu.sphere-point-sources SOURCES sphere_point_sources.c)
geodet_add_test(cpu.sphere-resources SOURCES sphere_resources.c)

function(add_sphere_test name)
  geodet_add_run(cpu.${name} ${ARGN} ENVIRONMENT OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive)
endfunction()

find_program(GEODET_BASH bash REQUIRED)
set(on_path "${GEODET_BASH}" "${CMAKE_CURRENT_SOURCE_DIR}/path.sh" $<TARGET_FILE:geodet_program>)
add_sphere_test(path-portable ${on_path} portable)
add_sphere_test(path-avx2 ${on_path} avx2 avx2 fma)
add_sphere_test(path-avx512 ${on_path} avx512 avx512f avx512dq)

set(diff geodet_program diff --backend cpu --require)
add_sphere_test(sphere-diff ${diff} sphere/ pixels/ ranks/)
add_sphere_test(sphere-spread ${diff} --ranks 5 /spread/)

# The reference's tests of forks, of other copies of FFTW, and of what is built on transforms.
add_sphere_test(sphere-fork test_reference_fork cpu)
add_sphere_test(other-fftw test_reference_other_fftw cpu)
add_sphere_test(sphere-fields test_sphere_fields cpu)
