# A wheel works in a clean environment. It is built from the sdist, which shows that to be complete.
source "$(dirname "$0")/lib.sh"

copy_checkout source
enter_environment builder
succeeds pip install build
mkdir -p source/venv source/api/python/geodet/__pycache__
touch source/{map.fits,venv/stray,api/python/geodet/__pycache__/stray.pyc}
succeeds python -m build --outdir dist source
rm -r source builder

succeeds tar -tf "dist/geodet-$VERSION.tar.gz"
expected=(CMakeLists.txt LICENSE PKG-INFO README.md api backends cmake docs examples pyproject.toml
    reference tests tools)
equal "$(cut -d/ -f2 "$out" | sort -u | xargs)" "${expected[*]}"
holds "$out" 'backends/cuda/.*\.cu$'
equal "$(grep -c stray "$out")" 0

enter_environment user
succeeds pip install "dist/geodet-$VERSION-py3-none-linux_$(uname -m).whl"
installation_works

# `geodet run` reaches a script that replaces PYTHONPATH, and an environment that has only NumPy.
found='import importlib.util as util; print(util.find_spec("cuhpx") is not None)'
equal "$(python -c "$found")" False
equal "$(geodet run env PYTHONPATH=. python -c "$found")" True
mkdir only-numpy
succeeds python -m venv --without-pip other
ln -s "$(python -c 'import numpy; print(numpy.__path__[0])')"{,.libs} only-numpy
equal "$(PYTHONPATH=only-numpy geodet run other/bin/python -c "$found")" True

package=$(python -c 'import geodet; print(geodet.__path__[0])')
succeeds test -f "$package/py.typed"
# A C program can use the same installation.
printf '#include <geodet/geodet.h>\nint puts(const char *);\n%s\n' \
    'int main(void) { return puts(geodet_version()) < 0; }' >version.c
succeeds "${CC:-cc}" version.c -I"$package/_native/include" -L"$package/_native/lib" -lgeodet \
    -Wl,-rpath,"$package/_native/lib" -o version
equal "$(./version)" "$VERSION"

# NCCL is found where pip puts it. These stand-ins for it and the driver tell only their version.
nccl=$package/../nvidia/nccl/lib
mkdir -p driver "$nccl"
grep -o '"cu[A-Z][^"]*"' "$root/backends/transport/nccl/library.c" | sed 's/"\(.*\)"/void \1(void) {}/' >driver.c
echo 'int ncclGetVersion(int *version) { *version = 20107; return 0; }' >nccl.c
succeeds "${CC:-cc}" -shared -fPIC driver.c -o driver/libcuda.so.1
succeeds "${CC:-cc}" -shared -fPIC nccl.c -o "$nccl/libnccl.so.2"
LD_LIBRARY_PATH=$PWD/driver succeeds geodet info
holds "$out" 'found NCCL 2\.1\.7'
