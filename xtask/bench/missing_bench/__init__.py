"""Measures `missing` beside its peers. `cargo xtask bench` runs it."""
