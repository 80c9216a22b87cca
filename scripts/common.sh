# shellcheck shell=bash
# What the scripts beside this file share. They run from the top of the checkout.

set -euo pipefail

readonly default_llvm=22
readonly tool_cache=${XDG_CACHE_HOME:-$HOME/.cache}/polly-rs
caller_directory=$PWD
script=$(realpath "$0")
cd "$(dirname "${BASH_SOURCE[0]}")/.."
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
llvm=$default_llvm

die() {
    echo "${script##*/}: error: $*" >&2
    exit 1
}

step() { printf '\n== %s\n' "$*" >&2; }

# Prints the comment at the head of the script.
usage() { sed -n '2,/^$/s/^# \?//p' "$script"; }

# Ends the script on an argument that it has no case for.
other_argument() {
    [[ $1 == -h || $1 == --help ]] || die "unknown argument '$1'; see --help"
    usage
    exit
}

choose_llvm() {
    [[ $1 =~ ^(18|19|20|21|22)$ ]] || die "--llvm takes 18, 19, 20, 21 or 22, not '$1'"
    llvm=$1
}

# A path that the user gave, which may be relative to where the script was called.
absolute() { (cd "$caller_directory" && realpath -ms -- "$1"); }

# The variable by which llvm-sys and build.rs are told where the chosen LLVM is.
prefix_variable() { echo "LLVM_SYS_$llvm$((llvm > 18))_PREFIX"; }

llvm_prefix() {
    local variable
    variable=$(prefix_variable)
    if [[ -n ${!variable:-} ]]; then
        echo "${!variable}"
    elif [[ -d $tool_cache/llvm-$llvm ]]; then
        echo "$tool_cache/llvm-$llvm"
    else
        echo "/usr/lib/llvm-$llvm"
    fi
}

# Runs a cargo command for the chosen LLVM. All use one profile, so that isl is built once.
cargo_for_llvm() {
    local environment=()
    [[ $(llvm_prefix) == "/usr/lib/llvm-$llvm" ]] || environment=("$(prefix_variable)=$(llvm_prefix)")
    env "${environment[@]}" cargo "$1" --release --locked --no-default-features --features "llvm$llvm" "${@:2}"
}

# Builds the plugin and sets $plugin to a copy that a build for another LLVM does not replace.
build_plugin() {
    cargo_for_llvm build
    plugin=$target/llvm$llvm/libpolly_rs.so
    install -CD -m 644 "$target/release/libpolly_rs.so" "$plugin"
}

package_version() { sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml; }
