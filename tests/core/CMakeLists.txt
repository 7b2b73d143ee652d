add_subdirectory(faulty)
