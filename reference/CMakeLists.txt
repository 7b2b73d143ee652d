find_package(OpenMP REQUIRED COMPONENTS C)
find_path(GEODET_FFTW_INCLUDE_DIR fftw3.h PATHS ENV CONDA_PREFIX PATH_SUFFIXES include)
find_library(GEODET_FFTW_LIBRARY libfftw3.a PATHS ENV CONDA_PREFIX PATH_SUFFIXES lib)
if(NOT GEODET_FFTW_INCLUDE_DIR OR NOT GEODET_FFTW_LIBRARY)
  message(FATAL_ERROR "The reference back end needs fftw3.h and libfftw3.a. On Debian or Ubuntu, run:\n"
    "  sudo apt-get install libfftw3-dev\n"
    "In a conda environment, whose package fftw lacks the static library, run:\n"
    "  conda install -c conda-forge fftw-static\n"
    "Elsewhere, or without root, build FFTW 3 from its source and say where it is:\n"
    "  ./configure --with-pic --prefix=$HOME/fftw && make install\n"
    "  export CMAKE_PREFIX_PATH=$HOME/fftw")
endif()

geodet_find_sources(sources *.c)
geodet_add_plugin(geodet_reference NAME reference SOURCES ${sources})
target_include_directories(geodet_reference PRIVATE .)
target_include_directories(geodet_reference SYSTEM PRIVATE "${GEODET_FFTW_INCLUDE_DIR}")
target_link_libraries(geodet_reference PRIVATE
  "${GEODET_FFTW_LIBRARY}" m OpenMP::OpenMP_C Threads::Threads)
