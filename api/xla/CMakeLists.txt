# What XLA calls for the Python package's JAX adapter. Its interface is private to that package.
geodet_add_module(geodet_xla geodet/xla xla.map NAME handler SOURCES handler.c plans.c recording.c)
target_link_libraries(geodet_xla PRIVATE geodet Threads::Threads)
set_target_properties(geodet_xla PROPERTIES INSTALL_RPATH "$ORIGIN/../..")
