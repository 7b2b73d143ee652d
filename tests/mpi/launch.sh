#!/bin/sh
# Usage: launch.sh RANKS COMMAND...
# Starts ranks on this machine under Open MPI, with all their traffic in memory or on loopback.
if ! mpirun --version 2>/dev/null | grep -q 'Open MPI'; then
    echo "skipped: Open MPI's mpirun is not installed"
    exit 77
fi
# Containers forbid reading another process's memory, which single copies need.
exec mpirun --allow-run-as-root --oversubscribe --bind-to none \
    --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo \
    --mca btl_vader_single_copy_mechanism none -n "$@"
