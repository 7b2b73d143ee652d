# What every command shares: help, usage errors and standard output.
source "$(dirname "$0")/lib.sh"

succeeds geodet --help
commands=$(sed -n 's/^  \([a-z]*\) .*/\1/p' "$out")
equal "$(xargs <<<"$commands")" "run spectrum smooth reorder view demo info diff bench"
for command in $commands; do
    succeeds geodet "$command" --help
    holds "$out" "^Usage: geodet $command"
    refuses "unknown option '--frobnicate'" "$command" --frobnicate
done
refuses '^Usage'
refuses "unknown command 'frobnicate'" frobnicate
refuses "unknown option '-x'" diff -x
refuses "unknown option '-x'" diff --size=small -xy
refuses "ambiguous option '--col'" spectrum --col 1
refuses '--force takes no value' spectrum --force=yes
refuses '--help takes no value' info --help=yes
refuses '--backend needs a value' diff --backend
refuses 'small, medium or large' diff --size huge
refuses "unexpected argument 'more'" info more

succeeds geodet --version
holds "$out" '^geodet [0-9]+\.[0-9]+\.[0-9]+$'
succeeds geodet info
holds "$out" '^  reference +usable: .*FFTW'
holds "$out" '^  cuda +(usable|unusable): .'
holds "$out" '^  cpu +usable: .'
holds "$out" '^auto picks (cpu|cuda) in this program, and cpu for '

for command in --help info 'diff --help' 'diff --list' 'diff sphere/power/l4/b1/f64' \
    'bench sphere/power/l4/b1/f64'; do
    fails bash -c "geodet $command >/dev/full"
    holds "$err" 'cannot write to standard output: No space'
done
fails bash -c 'geodet info >&-'
holds "$err" 'cannot write to standard output'
