# The cuda back end, built by the host's compilers against the stand-in.
enable_language(CXX)

add_library(standin_cuda SHARED devices.c faults.c fibers.c memory.c registered.c)
add_library(standin_cufft SHARED cufft.c)
set_target_properties(standin_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
set_target_properties(standin_cufft PROPERTIES OUTPUT_NAME cufft SOVERSION 0)
set_target_properties(standin_cuda standin_cufft PROPERTIES
  C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY "${standin_directory}")
target_include_directories(standin_cuda PUBLIC include)
# A fortified longjmp refuses to change stacks.
target_compile_options(standin_cuda PRIVATE -U_FORTIFY_SOURCE)
target_link_libraries(standin_cuda PRIVATE Threads::Threads)
target_link_libraries(standin_cufft PRIVATE standin_cuda m)
geodet_warnings(standin_cuda)
geodet_warnings(standin_cufft)

set_source_files_properties(${GEODET_CUDA_KERNEL_SOURCES} PROPERTIES LANGUAGE CXX)
geodet_add_plugin(standin_backend NAME cuda DIRECTORY "${standin_directory}"
  SOURCES ${GEODET_CUDA_HOST_SOURCES} ${GEODET_CUDA_KERNEL_SOURCES})
set_target_properties(standin_backend PROPERTIES CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden)
target_include_directories(standin_backend PRIVATE "${PROJECT_SOURCE_DIR}/backends/cuda")
# More optimisation costs more time than it saves, and g++ 11 vectorises the FFT wrongly.
target_compile_options(standin_backend PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-O1;-Wno-unknown-pragmas;-fno-strict-aliasing>")
target_compile_definitions(standin_backend PRIVATE
  GEODET_TOOLKIT_VERSION="stand-in" GEODET_CUFFT_DIRECTORY="${standin_directory}")
target_link_libraries(standin_backend PRIVATE standin_cuda Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(standin_backend standin_cufft)
geodet_stage_core(standin_core "${standin_directory}")
