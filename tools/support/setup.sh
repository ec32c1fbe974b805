# shellcheck shell=bash
# What the scripts in tools/ share. Everything here prints to stderr, so that stdout is the program's alone.

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
# So that checkouts in different folders share what they have compiled.
export CCACHE_BASEDIR=$root

# install_packages SECTION...: installs what is missing from these sections of packages.txt.
install_packages() {
  local section package missing=() as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so nothing is installed. The build needs what $root/tools/packages.txt lists." >&2
    return
  fi
  for section; do
    while read -r package; do
      [[ $(dpkg-query --show --showformat '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
        missing+=("$package")
    done < <(sed -n "/^\[$section\]/,/^\[/{/^[a-z]/p}" "$root/tools/packages.txt")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update >&2
  "${as_root[@]}" "$root/tools/support/install-without-daemons" "${missing[@]}" >&2
}

# Prints how many compilers may run at once: one for each core, as far as each can have 1.5 GB.
parallel_jobs() {
  local kilobytes cores jobs limit=max
  kilobytes=$(awk '/^MemAvailable:/ { print $2 }' /proc/meminfo)
  [[ ! -r /sys/fs/cgroup/memory.max ]] || limit=$(</sys/fs/cgroup/memory.max)
  [[ $limit == max ]] || kilobytes=$((limit / 1024 < kilobytes ? limit / 1024 : kilobytes))
  cores=$(nproc)
  jobs=$((kilobytes / 1500000))
  echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$((jobs < 1 ? 1 : jobs > cores ? cores : jobs))}"
}

# configure FOLDER [CMAKE_OPTION...]: a folder that is configured already keeps its generator and settings.
configure() {
  local folder=$root/$1
  shift
  if [[ ! -f $folder/build.ninja && ! -f $folder/Makefile ]]; then
    set -- --fresh -G Ninja -DCMAKE_CXX_COMPILER_LAUNCHER=ccache "$@"
  fi
  (($# == 0)) || cmake -S "$root" -B "$folder" --log-level=WARNING "$@" >&2
}

# Prints the option that has clang use the standard library of g++, which it need not find by itself.
library_of_gcc() {
  echo "--gcc-install-dir=$(dirname "$(realpath "$(g++ -print-libgcc-file-name)")")"
}

# configure_sanitized asan|tsan [CMAKE_OPTION...]: configures build-asan or build-tsan.
configure_sanitized() {
  local -A sanitizer=([asan]=address [tsan]=thread)
  install_packages sanitize
  CXX=clang++-22 CXXFLAGS=$(library_of_gcc) configure "build-$1" -DSLUICE_SANITIZE="${sanitizer[$1]}" -DCMAKE_BUILD_TYPE=None \
    -DSLUICE_BUILD_TESTS=ON "${@:2}" -DSLUICE_WERROR=OFF
}

# build FOLDER [TARGET...]
build() {
  local targets=("${@:2}")
  cmake --build "$root/$1" --parallel "$(parallel_jobs)" --target "${targets[@]:-all}" >&2
}
