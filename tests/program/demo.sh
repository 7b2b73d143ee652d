# The demo recovers its sky. Argument: the back end.
source "$(dirname "$0")/lib.sh"
needs_backend "$1"

succeeds geodet demo --backend "$1" --nside 32 --plot demo.svg
holds "$out" "^Back end +$1"
equal "$(grep -c 'matches the reference' "$out")" 2
holds "$out" 'Recovered .* at every l from 2 to 64'
equal "$(grep -c '<polyline' demo.svg)" 2
refuses 'demo.svg exists' demo --plot demo.svg
