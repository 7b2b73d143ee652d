include(elements.cmake)
target_sources(geodet_cpu PRIVATE grouping/grouping.c)
geodet_cpu_for_elements(grouping DTYPES float16 bfloat16 float32 float64 SOURCES grouping/kernels.c)
