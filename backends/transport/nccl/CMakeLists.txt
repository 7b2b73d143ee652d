geodet_add_transport(geodet_nccl NAME nccl SOURCES library.c link.c transport.c)
target_link_libraries(geodet_nccl PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
geodet_search_pip_folders(geodet_nccl ../../../../.. nccl)
