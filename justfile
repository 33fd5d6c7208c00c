# List the recipes
default:
    @just --list

# Build target/release/missing
build:
    cargo build --release --package missing-cli

# Run every test
test:
    cargo xtask test

# Check the formatting and the lints
lint:
    cargo fmt --all --check
    cargo clippy --workspace --all-targets -- --deny warnings

# Write the snapshots and docs/commands.md afresh; with --check, verify them
goldens *args:
    cargo xtask goldens {{ args }}

# Measure against the peers and write docs/benchmarks.md
bench *args:
    cargo xtask bench {{ args }}
