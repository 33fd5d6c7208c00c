//! Runs work on our own threads, while Python's thread lets go of the GIL and listens for Ctrl-C.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use missing_core::{Result, Run};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::raising;

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
const FEW_ROWS: usize = 8;
/// Such a pool is never freed, and a server may start a thread for each request.
const MOST_OWN_POOLS: usize = 256;

/// Waits for `work`. On Ctrl-C it raises at once, and the work stops at its next report of progress.
pub fn interruptible<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(Run) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let is_wanted = Arc::new(AtomicBool::new(true));
    let listener = is_wanted.clone();
    let run = Run::default().with_progress(move |_| listener.load(Ordering::Relaxed));
    let (sender, receiver) = sync_channel(1);
    threads()?.spawn(move || drop(sender.send(raising(|| work(run)))));
    py.detach(move || {
        loop {
            match receiver.recv_timeout(SIGNAL_INTERVAL) {
                Ok(result) => return result,
                Err(RecvTimeoutError::Disconnected) => return Err(PyRuntimeError::new_err("the work was lost")),
                Err(RecvTimeoutError::Timeout) => {
                    // While the interpreter shuts down, a daemon thread cannot attach.
                    let signal = Python::try_attach(|py| py.check_signals()).unwrap_or(Ok(()));
                    signal.inspect_err(|_| is_wanted.store(false, Ordering::Relaxed))?;
                }
            }
        }
    })
}

/// Applies a model to so many rows. For a few, waking another thread would take longer than the work.
pub fn on_rows<T: Send + 'static>(
    py: Python<'_>,
    rows: usize,
    work: impl FnOnce(Run) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    thread_local!(static WORKS_ALONE: bool = become_own_pool());
    if rows <= FEW_ROWS && WORKS_ALONE.with(|alone| *alone) {
        py.detach(|| raising(|| work(Run::default())))
    } else {
        interruptible(py, work)
    }
}

/// Makes this thread a pool of one, so that parallel code which it runs stays on it.
fn become_own_pool() -> bool {
    static POOLS: AtomicUsize = AtomicUsize::new(0);
    POOLS.fetch_add(1, Ordering::Relaxed) < MOST_OWN_POOLS
        && ThreadPoolBuilder::new().num_threads(1).use_current_thread().build().map(std::mem::forget).is_ok()
}

/// The pool of this process. A forked child inherits its parent's pool without the threads, so it
/// gets a new one; rayon's global pool would leave it waiting for ever.
fn threads() -> PyResult<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &'static ThreadPool)>> = Mutex::new(None);
    let mut slot = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    let process = std::process::id();
    if let Some((_, pool)) = slot.filter(|(owner, _)| *owner == process) {
        return Ok(pool);
    }
    let pool = ThreadPoolBuilder::new().num_threads(thread_limit().unwrap_or(0)).build();
    let pool = pool.map_err(|error| PyRuntimeError::new_err(format!("cannot start threads: {error}")))?;
    Ok(slot.insert((process, Box::leak(Box::new(pool)))).1)
}

/// joblib, Dask and Spark share out the cores among their workers through `OMP_NUM_THREADS`.
fn thread_limit() -> Option<usize> {
    ["RAYON_NUM_THREADS", "OMP_NUM_THREADS"].into_iter().find_map(|name| std::env::var(name).ok()?.parse().ok())
}
