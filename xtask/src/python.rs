//! `cargo xtask python`

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::project::{cargo, root, succeed, target_folder};

const SOURCE: &str = "crates/missing-py/python";
const REQUIREMENTS: &str = "crates/missing-py/requirements-dev.txt";

/// Test the Python package, and lint and type-check all Python
#[derive(clap::Args, Default)]
pub struct Args {
    /// Run only pytest, with these arguments
    #[arg(last = true)]
    pytest: Vec<String>,
}

pub fn run(args: Args) -> Result<()> {
    let interpreter = environment()?;
    place_extension()?;
    let python = |folder: &str, module: &[&str]| {
        let mut python = Command::new(&interpreter);
        python.current_dir(root().join(folder)).env("PYTHONPATH", root().join(SOURCE)).arg("-m").args(module);
        python
    };
    let tests = succeed(python(".", &["pytest", "--quiet"]).args(&args.pytest));
    if args.pytest.is_empty() {
        succeed(&mut python(".", &["ruff", "check"]))?;
        succeed(&mut python(".", &["ruff", "format", "--check"]))?;
        succeed(&mut python(".", &["mypy"]))?;
        succeed(&mut python(".", &["mypy.stubtest", "--mypy-config-file", "pyproject.toml", "missing._native"]))?;
        succeed(&mut python("xtask/bench", &["mypy"]))?;
    }
    tests
}

/// The interpreter of a virtual environment in the target folder, made anew when the requirements change.
fn environment() -> Result<PathBuf> {
    let folder = target_folder()?.join("python");
    let interpreter = folder.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    let (wanted, installed) = (root().join(REQUIREMENTS), folder.join("installed.txt"));
    if !interpreter.exists() || fs::read(&installed).ok() != Some(fs::read(&wanted)?) {
        let base = env::var_os("PYTHON").unwrap_or_else(|| if cfg!(windows) { "python" } else { "python3" }.into());
        succeed(Command::new(base).args(["-m", "venv", "--clear"]).arg(&folder))
            .context("the tests need Python 3.11 or later with venv; name one in the variable PYTHON")?;
        succeed(Command::new(&interpreter).args(["-m", "pip", "install", "--quiet", "--requirement"]).arg(&wanted))?;
        fs::copy(wanted, installed)?;
    }
    Ok(interpreter)
}

/// Builds the extension and puts it into the package's source.
fn place_extension() -> Result<()> {
    // Naming a test gives the dependencies the features that the tests have, so none is built twice.
    succeed(cargo().args(["build", "--quiet", "--workspace", "--lib", "--test", "core"]))?;
    let built = target_folder()?.join("debug").join(format!("{DLL_PREFIX}missing_py{DLL_SUFFIX}"));
    let name = if cfg!(windows) { "_native.pyd" } else { "_native.abi3.so" };
    replace(&built, &root().join(SOURCE).join("missing").join(name))
}

/// Writing over a library would crash an interpreter that has it loaded.
fn replace(new: &Path, old: &Path) -> Result<()> {
    if old.exists() {
        fs::remove_file(old)?;
    }
    fs::copy(new, old).with_context(|| format!("cannot copy {}", new.display()))?;
    Ok(())
}
