# Helpers that give every target the same warnings and every plug-in the same shape.

function(geodet_warnings target)
  set(flags -Wall -Wextra -Wshadow -Wconversion -Wformat=2 $<$<BOOL:${GEODET_WERROR}>:-Werror>)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:C>:${flags};-Wpedantic;-Wmissing-prototypes;-Wvla>"
    "$<$<COMPILE_LANGUAGE:CXX>:${flags}>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>"
    "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:${GEODET_WERROR}>>:-Werror=all-warnings>")
endfunction()

# The files that match, in the folders below too. The build looks again, so a new one needs no edit.
macro(geodet_find_sources variable)
  file(GLOB_RECURSE ${variable} CONFIGURE_DEPENDS ${ARGN})
endmacro()

# The file FOLDER/NAME.so, which exports what cmake/MAP lists.
function(geodet_add_module target folder map)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "NAME;DIRECTORY" "SOURCES")
  add_library(${target} MODULE ${arg_SOURCES})
  if(NOT arg_DIRECTORY)
    set(arg_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
    install(TARGETS ${target} LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/${folder}")
  endif()
  set(exports "${PROJECT_SOURCE_DIR}/cmake/${map}")
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${arg_NAME} LINK_DEPENDS "${exports}"
    LIBRARY_OUTPUT_DIRECTORY "${arg_DIRECTORY}/${folder}")
  target_link_libraries(${target} PRIVATE geodet_spi m)
  # Static libraries stay private, so that another copy in the process cannot replace them.
  target_link_options(${target} PRIVATE
    "LINKER:--version-script=${exports}" LINKER:--exclude-libs,ALL ${GEODET_NO_UNDEFINED})
  geodet_warnings(${target})
endfunction()

# geodet_add_plugin(target NAME name [DIRECTORY dir] SOURCES ...)
# Without DIRECTORY, the plug-in lies beside the core library and is installed with it.
function(geodet_add_plugin target)
  geodet_add_module(${target} geodet plugin.map ${ARGN})
endfunction()

# geodet_add_transport(target NAME name [DIRECTORY dir] SOURCES ...), likewise.
function(geodet_add_transport target)
  geodet_add_module(${target} geodet/transport transport.map ${ARGN})
endfunction()

# geodet_search_pip_folders(target TO_PACKAGES PACKAGE...): in a wheel, the module's dlopen also looks
# in pip's nvidia/PACKAGE/lib. TO_PACKAGES leads from the module's folder to site-packages.
function(geodet_search_pip_folders target to_packages)
  if(NOT SKBUILD)
    return()
  endif()
  foreach(package IN LISTS ARGN)
    set_property(TARGET ${target} APPEND PROPERTY
      INSTALL_RPATH "$ORIGIN/${to_packages}/nvidia/${package}/lib")
  endforeach()
  # A RUNPATH, unlike an RPATH, yields to LD_LIBRARY_PATH.
  target_link_options(${target} PRIVATE LINKER:--enable-new-dtags)
endfunction()

# The core loads plug-ins from beside itself, so a test plug-in needs a copy of the core and the
# host's back ends. A test then runs with LD_LIBRARY_PATH set to `directory`.
function(geodet_stage_core target directory)
  add_custom_target(${target} ALL
    COMMAND ${CMAKE_COMMAND} -E make_directory "${directory}/geodet"
    COMMAND ${CMAKE_COMMAND} -E copy_if_different
            $<TARGET_FILE:geodet> "${directory}/$<TARGET_SONAME_FILE_NAME:geodet>"
    COMMAND ${CMAKE_COMMAND} -E copy_if_different
            $<TARGET_FILE:geodet_reference> $<TARGET_FILE:geodet_cpu> "${directory}/geodet/"
    DEPENDS geodet geodet_reference geodet_cpu VERBATIM)
endfunction()
