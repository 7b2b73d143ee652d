# Long work shows progress on a terminal, and only there.
source "$(dirname "$0")/lib.sh"
needs_command script
script -qec true /dev/null </dev/null || skip "no pseudo-terminal can be opened"

slow="geodet diff --backend reference sphere/adjoint/n256/l767/b8/f64"
export OMP_NUM_THREADS=1
succeeds script -qec "$slow" /dev/null </dev/null
holds "$out" '\[[#.]{20}\] +[0-9]+% 1/1 sphere/adjoint'
# The bar is erased before the result is printed.
holds "$out" $'\r\e\\[Kpass  reference'
succeeds bash -c "$slow"
equal "$(cat "$err")" ""
