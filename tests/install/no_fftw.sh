# Without FFTW, installing the checkout fails and says what to install.
source "$(dirname "$0")/lib.sh"

enter_environment user
mkdir machine
CMAKE_ARGS="$(only_headers_under machine)" fails pip install "$root"
holds "$err" 'needs fftw3.h and libfftw3.a'
holds "$err" 'sudo apt-get install libfftw3-dev'
holds "$err" 'conda install .*fftw-static'
