add_library(geodet_test_team STATIC team.c)
target_include_directories(geodet_test_team PUBLIC .)
target_link_libraries(geodet_test_team PUBLIC geodet_test_support)
geodet_warnings(geodet_test_team)

set(standin_directory "${PROJECT_BINARY_DIR}/standin")
set(standin "LD_LIBRARY_PATH=${standin_directory}")

# One program, run on each of PLACES: "ranks" (the host), "standin" and "gpu".
function(add_ranks_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PLACES;SOURCES;LIBRARIES")
  add_executable(test_ranks_${name} ${name}.c ${arg_SOURCES})
  target_link_libraries(test_ranks_${name} PRIVATE geodet_test_team ${arg_LIBRARIES})
  geodet_warnings(test_ranks_${name})
  if("ranks" IN_LIST arg_PLACES)
    geodet_add_run(ranks.${name} test_ranks_${name} host TIMEOUT 300)
  endif()
  if("standin" IN_LIST arg_PLACES)
    geodet_add_run(standin.ranks-${name} test_ranks_${name} cuda TIMEOUT 300 ENVIRONMENT ${standin})
  endif()
  if("gpu" IN_LIST arg_PLACES AND TARGET geodet_cuda)
    geodet_add_run(gpu.ranks-${name} test_ranks_${name} cuda TIMEOUT 300 LABELS gpu)
  endif()
endfunction()

foreach(name failures kernels reduce refusals rules)
  add_ranks_test(${name} PLACES ranks standin gpu)
endforeach()
add_ranks_test(custom PLACES standin SOURCES mailbox.c LIBRARIES standin_cuda)

geodet_add_transport(geodet_backwards NAME mpi DIRECTORY "${standin_directory}"
  SOURCES backwards.c mailbox.c)
target_link_libraries(geodet_backwards PRIVATE Threads::Threads)
add_ranks_test(fast PLACES standin)

set(directory "${CMAKE_CURRENT_BINARY_DIR}/absent")
file(WRITE "${directory}/geodet/transport/nccl.so" "This is not a library.\n")
geodet_stage_core(geodet_absent_stage "${directory}")
geodet_add_test(ranks.absent SOURCES absent.c ENVIRONMENT "LD_LIBRARY_PATH=${directory}")

geodet_add_test(ranks.spread_checks SOURCES spread_checks.c LIBRARIES geodet_test_team
  ENVIRONMENT "LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/faulty")

set(directory "${PROJECT_SOURCE_DIR}/backends/transport/nccl")
geodet_add_test(ranks.nccl_link SOURCES nccl_link.c "${directory}/library.c" "${directory}/link.c"
  LIBRARIES geodet_spi Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(test_ranks_nccl_link PRIVATE "${directory}")

if(TARGET geodet_cuda)
  find_package(CUDAToolkit REQUIRED)
  add_ranks_test(streams PLACES gpu LIBRARIES CUDA::cudart_static)
  find_path(GEODET_NCCL_INCLUDE_DIR nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  if(GEODET_NCCL_INCLUDE_DIR)
    geodet_add_test(ranks.nccl_declarations SOURCES nccl_declarations.c LIBRARIES geodet_spi)
    target_include_directories(test_ranks_nccl_declarations PRIVATE "${directory}")
    target_include_directories(test_ranks_nccl_declarations SYSTEM PRIVATE
      ${CUDAToolkit_INCLUDE_DIRS} "${GEODET_NCCL_INCLUDE_DIR}")
  endif()
endif()
