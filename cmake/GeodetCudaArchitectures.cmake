# Chooses the CUDA architectures when the user names none. Each costs a compilation of the kernels.

set(GEODET_GPUS all CACHE STRING "Compile machine code for all GPUs, or only for those present")
if(NOT GEODET_GPUS MATCHES "^(all|present)$")
  message(FATAL_ERROR "GEODET_GPUS is \"${GEODET_GPUS}\", expected all or present")
endif()

# The compute capabilities of this machine's GPUs that both geodet and this nvcc support.
function(geodet_present_architectures result nvcc)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE report ERROR_QUIET TIMEOUT 30)
  execute_process(COMMAND "${nvcc}" --list-gpu-code OUTPUT_VARIABLE known ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" capabilities "${report}")
  list(REMOVE_DUPLICATES capabilities)
  set(architectures "")
  foreach(capability IN LISTS capabilities)
    string(REPLACE . "" architecture ${capability})
    if(architecture GREATER_EQUAL 75 AND known MATCHES "sm_${architecture}\n")
      list(APPEND architectures ${architecture})
    endif()
  endforeach()
  set(${result} "${architectures}" PARENT_SCOPE)
endfunction()

function(geodet_default_architectures result nvcc toolkit)
  set(architectures "")
  if(GEODET_GPUS STREQUAL "present")
    geodet_present_architectures(architectures "${nvcc}")
  endif()
  # Machine code runs on later minor versions, and PTX on every later GPU. That of 7.5 serves the
  # gaps: Tegra, which needs code of its very own version, and 11.0.
  if(architectures)
    # A login node's GPU may be newer than those of the compute nodes.
    if(NOT 75 IN_LIST architectures)
      list(APPEND architectures 75-virtual)
    endif()
  elseif(GEODET_GPUS STREQUAL "present")
    # These three are all that the kernels tell apart.
    set(architectures 75-virtual 80-real 90)
  elseif(toolkit VERSION_GREATER_EQUAL 12.8)
    set(architectures 75 80-real 90-real 100-real 120)
  else()
    set(architectures 75 80-real 90)
  endif()
  set(${result} "${architectures}" PARENT_SCOPE)
endfunction()

# nvcc's option that makes the machine code of all these architectures from one PTX, that of 7.5,
# which halves the time. It is empty unless they are plain numbers and keep that PTX.
function(geodet_one_ptx_option result)
  set(${result} "" PARENT_SCOPE)
  if(NOT "75" IN_LIST ARGN AND NOT "75-virtual" IN_LIST ARGN)
    return()
  endif()
  set(codes compute_75)
  foreach(architecture IN LISTS ARGN)
    if(architecture MATCHES "^([0-9]+)(-real)?$")
      string(APPEND codes ",sm_${CMAKE_MATCH_1}")
    elseif(NOT architecture MATCHES "^[0-9]+-virtual$")
      return()
    endif()
  endforeach()
  set(${result} "--generate-code=arch=compute_75,code=[${codes}]" PARENT_SCOPE)
endfunction()
