geodet_add_test(cpu.fork SOURCES fork.c ENVIRONMENT OMP_NUM_THREADS=3)
