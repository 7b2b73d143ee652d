geodet_add_test(grouping.rules SOURCES rules.c)
geodet_add_test(grouping.refusals SOURCES refusals.c)

set(directory "${PROJECT_BINARY_DIR}/careless")
geodet_add_plugin(geodet_careless NAME careless DIRECTORY "${directory}" SOURCES careless.c)
target_link_libraries(geodet_careless PRIVATE geodet_test_faults geodet_test_wrapping)
geodet_stage_core(geodet_careless_stage "${directory}")
add_dependencies(geodet_careless geodet_careless_stage)
geodet_add_test(grouping.verdicts SOURCES verdicts.c ENVIRONMENT "LD_LIBRARY_PATH=${directory}")

geodet_add_test(standin.wrong-index SOURCES wrong_index.c
  ENVIRONMENT "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/standin")
if(TARGET geodet_cuda)
  geodet_add_test(gpu.wrong-index SOURCES wrong_index.c LABELS gpu)
endif()

function(add_cpu_diff name threads)
  geodet_add_run(${name} geodet_program diff --backend cpu --require ${ARGN}
    ENVIRONMENT OMP_NUM_THREADS=${threads} OMP_WAIT_POLICY=passive)
endfunction()
add_cpu_diff(grouping.diff-cpu 3 grouping/)
