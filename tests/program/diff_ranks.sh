# The cases across ranks. Arguments: the back end, the transport, and the number of ranks.
launch=$(realpath "$(dirname "$0")/../mpi/launch.sh")
source "$(dirname "$0")/lib.sh"
backend=$1 transport=$2 ranks=$3
needs_backend "$backend"
needs_backend "$transport"

# Ranks outnumber cores, so OpenMP's idle threads would only spin in their way.
export OMP_NUM_THREADS=1
command=(geodet diff --ranks "$ranks" --transport "$transport" --backend "$backend" --require)
if [[ $transport == mpi ]]; then
    command=("$launch" "$ranks" "${command[@]}")
elif [[ $transport == nccl ]] && (($(geodet info | grep -c '^  cuda:') < ranks)); then
    command+=(--share-gpu)
fi
"${command[@]}" | tee log | grep -v '^pass '

geodet diff --ranks "$ranks" --list >all
skipped=0
[[ $transport != threads ]] || skipped=$(grep -c /fast all)
equal "$(tail -n 1 log)" "$(($(wc -l <all) - skipped)) passed, 0 failed, $skipped skipped"
equal "$(grep -c '/in2048.* same bits' log)" 36
((ranks == 1)) || equal "$(grep -c '/in2048.* traffic .* of target' log)" 36
[[ $backend != reference ]] || equal "$(grep -c '/spread/.* same bits' log)" "$(grep -c /spread/ all)"
