# What the scripts in this folder share. They source it, and then run at the root of the repository.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The releases that everything is tested with. That of torch is also torch-npu's.
torch=2.14.0
transformers=5.27.1

export CARGO_INCREMENTAL=0
# pip may build in a temporary folder, and would compile every dependency anew.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}
unset PYTHONPATH
# Without cached bytecode, each of the many test processes would compile torch again.
unset PYTHONDONTWRITEBYTECODE
# Beside torch-npu, a bare `import torch` would otherwise fail for want of a CANN.
export TORCH_DEVICE_BACKEND_AUTOLOAD=0
# There are more threads than cores, so one that spins holds up the one that it waits for.
export OMP_WAIT_POLICY=passive

step() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS"; }

# tool NAME ARGUMENT...: runs pip, ruff or uv.
tool() {
    if [[ ! -d $work/tools ]]; then
        python3 -m venv "$work/tools"
        "$work/tools/bin/pip" install --quiet ruff==0.17.8 uv
    fi
    "$work/tools/bin/$1" "${@:2}"
}

# build_wheel SOURCE: from a folder or a URL. It sets `wheel`.
build_wheel() {
    tool pip wheel --quiet --no-deps --wheel-dir "$work/dist" "$1"
    wheel=$(echo "$work"/dist/ascend_ops-*-cp310-abi3-*.whl)
}

# environment NAME REQUIREMENT...: uv links the files of torch instead of copying them each time.
environment() {
    tool uv venv --quiet --python "$work/tools/bin/python" "$work/$1"
    install_in "$@"
}

install_in() { tool uv pip install --quiet --python "$work/$1/bin/python" "${@:2}"; }

# inside NAME COMMAND...: runs it outside the checkout, with that environment active.
inside() { (cd "$work" && PATH="$work/$1/bin:$PATH" "${@:2}"); }

# tests NAME ARGUMENT...: runs pytest there.
tests() { inside "$1" python -m pytest -q -p no:cacheprovider -n auto --durations 5 "${@:2}"; }
