#!/usr/bin/env bash
# Rebuilds the plugins that are embedded in the host, and records the sources that they came from.
set -euo pipefail
cd "$(dirname "$0")/.."

plugins=(protect-paths rate-limit redirect-writes require-tests rule secret-guard shell-guard webhook)
rustup target add wasm32-wasip2

# Panic messages hold the paths of source files, which must not name the builder's folders.
flags=()
for registry in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*; do
  flags+=("--remap-path-prefix=$registry=crates")
done
CARGO_ENCODED_RUSTFLAGS=$(IFS=$'\x1f' && echo "${flags[*]}") cargo build --locked --profile plugin \
  --target wasm32-wasip2 --target-dir target/builtin "${plugins[@]/#/--package=}"

for plugin in "${plugins[@]}"; do
  install -m 644 "target/builtin/wasm32-wasip2/plugin/${plugin//-/_}.wasm" "host/builtin/$plugin.wasm"
done
find common guest-sdk wit host/builtin "${plugins[@]/#/example-plugins/}" -type f \
  \( -name '*.rs' -o -name '*.wit' -o -name '*.wasm' -o -name Cargo.toml \) -print0 |
  LC_ALL=C sort -z | xargs -0 shasum -a 256 >host/builtin/sources.sha256
