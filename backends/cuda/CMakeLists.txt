set(host_sources
  backend.c batched_fft.c device.c hardware.c runtime.c graph/graph.c grouping/grouping.c
  pixels/pixels.c points/points.c polygons/polygons.c ranks/ranks.c segments/segments.c
  sphere/legendre_plan.c sphere/plan.c sphere/ring_plan.c sphere/sphere.c sphere/spread_plan.c
  sphere/transform.c)
set(kernel_sources
  sorting.cu graph/edges.cu grouping/aggregate.cu grouping/gather.cu pixels/directions.cu
  pixels/reorder.cu pixels/resize.cu points/build.cu points/farthest.cu points/farthest_small.cu points/offsets.cu
  points/farthest_rescaled.cu
  points/search.cu polygons/grid.cu polygons/join.cu polygons/measure.cu polygons/quadtree.cu
  ranks/combine.cu ranks/move.cu segments/fold.cu segments/spread.cu sphere/coefficients.cu
  sphere/combine.cu sphere/half_mix.cu sphere/legendre_halves.cu sphere/legendre_mix.cu sphere/legendre_pole.cu sphere/legendre_scalar.cu sphere/legendre_tables.cu
  sphere/legendre_tensor.cu sphere/ring_chunk.cu sphere/ring_nyquist.cu sphere/ring_shared.cu sphere/ring_smooth.cu
  sphere/ring_tables.cu sphere/spectrum.cu sphere/spin_mix.cu sphere/spread.cu)
list(TRANSFORM host_sources PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
list(TRANSFORM kernel_sources PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
# The tests build the same sources against a stand-in for CUDA.
set(GEODET_CUDA_HOST_SOURCES ${host_sources} PARENT_SCOPE)
set(GEODET_CUDA_KERNEL_SOURCES ${kernel_sources} PARENT_SCOPE)

if(NOT GEODET_CUDA)
  return()
endif()

# nvcc is often installed without being on the PATH.
if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  file(GLOB versioned /usr/local/cuda-*)
  list(SORT versioned COMPARE NATURAL ORDER DESCENDING)
  find_program(GEODET_NVCC nvcc HINTS ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH
               PATHS /usr/local/cuda /opt/cuda ${versioned} PATH_SUFFIXES bin)
  if(GEODET_NVCC)
    set(CMAKE_CUDA_COMPILER "${GEODET_NVCC}" CACHE FILEPATH "CUDA compiler" FORCE)
  endif()
endif()
set(compiler "${CMAKE_CUDA_COMPILER}")
if(NOT compiler)
  set(compiler "$ENV{CUDACXX}")
endif()
set(toolkit "")
if(compiler)
  execute_process(COMMAND "${compiler}" --version OUTPUT_VARIABLE banner ERROR_QUIET)
  if(banner MATCHES "release ([0-9]+\\.[0-9]+)")
    set(toolkit ${CMAKE_MATCH_1})
  endif()
endif()
if(NOT toolkit OR toolkit VERSION_LESS 12.2)
  if(NOT toolkit)
    set(toolkit none)
  endif()
  set(problem "The cuda back end needs CUDA toolkit 12.2 or later (found: ${toolkit})")
  if(NOT GEODET_CUDA STREQUAL AUTO)
    message(FATAL_ERROR "${problem}. Set CMAKE_CUDA_COMPILER to its nvcc.")
  endif()
  message(STATUS "${problem}; building without it")
  return()
endif()

include("${PROJECT_SOURCE_DIR}/cmake/GeodetCudaArchitectures.cmake")
if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  geodet_default_architectures(architectures "${compiler}" ${toolkit})
  set(CMAKE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "CUDA architectures" FORCE)
endif()
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)

# Conda and NVIDIA's own packages install the compiler without cuFFT.
include(CheckIncludeFile)
set(CMAKE_REQUIRED_INCLUDES ${CUDAToolkit_INCLUDE_DIRS})
check_include_file(cufft.h GEODET_HAVE_CUFFT_H)
if(NOT GEODET_HAVE_CUFFT_H)
  unset(GEODET_HAVE_CUFFT_H CACHE) # so that the next run looks again
  set(problem "The cuda back end needs cufft.h, from the package libcufft-dev (conda or NVIDIA's)")
  if(NOT GEODET_CUDA STREQUAL AUTO)
    message(FATAL_ERROR "${problem}.")
  endif()
  message(WARNING "${problem}; building without it")
  return()
endif()
message(STATUS "CUDA architectures: ${CMAKE_CUDA_ARCHITECTURES}")

geodet_add_plugin(geodet_cuda NAME cuda SOURCES ${host_sources} ${kernel_sources})
set_target_properties(geodet_cuda PROPERTIES CUDA_STANDARD 17 CUDA_VISIBILITY_PRESET hidden)
target_include_directories(geodet_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
# NVIDIA's HPC SDK keeps cuFFT apart from the runtime.
set(cufft_directory "${CUDAToolkit_LIBRARY_DIR}")
if(CUDA_cufft_LIBRARY)
  cmake_path(GET CUDA_cufft_LIBRARY PARENT_PATH cufft_directory)
endif()
target_compile_definitions(geodet_cuda PRIVATE
  GEODET_TOOLKIT_VERSION="${toolkit}" GEODET_CUFFT_DIRECTORY="${cufft_directory}")
geodet_search_pip_folders(geodet_cuda ../../../.. cufft cu${CUDAToolkit_VERSION_MAJOR})
target_link_libraries(geodet_cuda PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
