# The CUDA architectures that a build chooses, with stand-ins for nvidia-smi and nvcc.
source "$(dirname "$0")/lib.sh"

cat >nvcc <<'END'
#!/bin/sh
printf 'sm_%s\n' 70 75 80 86 89 90
END
cat >nvidia-smi <<'END'
#!/bin/sh
[ -n "$CAPABILITIES" ] || { echo "NVIDIA-SMI has failed"; exit 9; }
printf '%s\n' $CAPABILITIES
END
chmod +x nvcc nvidia-smi
cat >choose.cmake <<END
cmake_minimum_required(VERSION 3.22)
include("$root/cmake/GeodetCudaArchitectures.cmake")
geodet_default_architectures(chosen "$PWD/nvcc" \${TOOLKIT})
message("\${chosen}")
END

# chosen GEODET_GPUS TOOLKIT CAPABILITIES
chosen() {
    CAPABILITIES=$3 PATH=$PWD:$PATH "$CMAKE" -DGEODET_GPUS="$1" -DTOOLKIT="$2" -P choose.cmake 2>&1
}

every='75-virtual;80-real;90'
equal "$(chosen present 12.2 '9.0 9.0')" '90;75-virtual'
equal "$(chosen present 12.2 '8.0 7.5')" '80;75'
equal "$(chosen present 12.2 '')" "$every"
equal "$(chosen present 12.2 7.0)" "$every"  # too old for geodet
equal "$(chosen present 12.2 12.0)" "$every" # too new for this nvcc
equal "$(chosen present 13.0 '')" "$every"
equal "$(chosen all 12.2 9.0)" '75;80-real;90'
equal "$(chosen all 13.0 9.0)" '75;80-real;90-real;100-real;120'
fails "$CMAKE" -DGEODET_GPUS=some -P choose.cmake
holds "$err" 'expected all or present'

cat >option.cmake <<END
cmake_minimum_required(VERSION 3.22)
include("$root/cmake/GeodetCudaArchitectures.cmake")
geodet_one_ptx_option(option \${LIST})
message("\${option}")
END
option() { "$CMAKE" -DLIST="$1" -P option.cmake 2>&1; }
equal "$(option "$every")" '--generate-code=arch=compute_75,code=[compute_75,sm_80,sm_90]'
equal "$(option 90)$(option native)$(option '75;90a')" ""
