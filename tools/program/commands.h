/* Each command takes its own name as argv[0], and returns the exit status. */
#pragma once

int run_command(int argc, char **argv);
int spectrum_command(int argc, char **argv);
int smooth_command(int argc, char **argv);
int reorder_command(int argc, char **argv);
int view_command(int argc, char **argv);
int demo_command(int argc, char **argv);
int info_command(int argc, char **argv);
int diff_command(int argc, char **argv);
int bench_command(int argc, char **argv);
