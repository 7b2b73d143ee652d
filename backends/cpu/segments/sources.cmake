include(elements.cmake)
target_sources(geodet_cpu PRIVATE segments/order.c segments/segments.c)
geodet_cpu_for_elements(folds DTYPES float16 bfloat16 float32 float64 int32 int64
  SOURCES segments/fold.c segments/tally.c)
geodet_cpu_for_elements(rows DTYPES float16 bfloat16 float32 float64 SOURCES segments/rows.c)
