cmake_minimum_required(VERSION 3.22)

file(STRINGS api/include/geodet/core.h version REGEX "define GEODET_VERSION_")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version . version)
project(geodet VERSION ${version} LANGUAGES C
        DESCRIPTION "Geometry operators for GPUs, checked against a CPU reference")

set(GEODET_CUDA AUTO CACHE STRING "Build the cuda back end: ON, OFF, or AUTO if nvcc is found")
option(GEODET_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(GEODET_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
# A fused multiply-add would make the bits depend on the machine.
add_compile_options($<$<COMPILE_LANGUAGE:C>:-ffp-contract=off>)

include(GNUInstallDirs)
include(cmake/GeodetSanitizers.cmake)
include(cmake/GeodetTargets.cmake)
find_package(Threads REQUIRED)

add_library(geodet_spi INTERFACE)
target_include_directories(geodet_spi INTERFACE api/include api/spi)

add_subdirectory(api)
add_subdirectory(api/xla)
add_subdirectory(reference)
add_subdirectory(backends/cpu)
add_subdirectory(backends/cuda)
add_subdirectory(backends/transport)
add_subdirectory(tools)
if(GEODET_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
