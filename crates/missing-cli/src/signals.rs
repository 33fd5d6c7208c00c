//! Removes unfinished output when the process is told to stop.

use std::sync::Once;

/// Starts watching, once for the process.
pub fn watch() {
    static WATCHING: Once = Once::new();
    WATCHING.call_once(|| {
        if let Err(error) = start() {
            tracing::debug!(%error, "a signal may leave a draft behind");
        }
    });
}

/// The process then ends by the signal itself, from which a shell knows to leave its loop.
#[cfg(unix)]
fn start() -> std::io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    let mut signals =
        signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&it| !is_ignored(it)))?;
    let stop = move || {
        for signal in signals.forever().take(1) {
            missing_io::remove_pending_files();
            signal_hook::low_level::emulate_default_handler(signal).ok();
        }
    };
    std::thread::Builder::new().spawn(stop).map(drop)
}

/// `nohup` ignores a hang-up for the command that it starts, and a script Ctrl-C for one in the background.
#[cfg(unix)]
#[allow(unsafe_code, reason = "only the system call tells")]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and without a new action the call only writes to it.
    unsafe {
        let mut present: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut present) == 0 && present.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(not(unix))]
fn start() -> Result<(), ctrlc::Error> {
    const EXIT_INTERRUPTED: i32 = 130;
    ctrlc::set_handler(|| {
        missing_io::remove_pending_files();
        std::process::exit(EXIT_INTERRUPTED);
    })
}
