//! The progress bar. It shows only on a terminal, and only once a run has lasted a moment.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use missing_core::Progress;

const SHOWN_AFTER: Duration = Duration::from_millis(700);
const TICK: Duration = Duration::from_millis(200);
const TEMPLATE: &str = "{msg} [{bar:30}] {percent}%, about {eta} left";

/// One bar for whichever stage reports.
pub struct Bar {
    started: Instant,
    shown: Mutex<Option<ProgressBar>>,
}

impl Bar {
    /// A bar that shows nothing yet.
    pub fn new() -> Self {
        Self { started: Instant::now(), shown: Mutex::default() }
    }

    /// Moves the bar, and starts it afresh for a new stage.
    pub fn update(&self, progress: Progress<'_>) {
        if progress.total == 0 || self.started.elapsed() < SHOWN_AFTER {
            return;
        }
        let Ok(mut shown) = self.shown.lock() else { return };
        let is_current = |bar: &ProgressBar| {
            // Threads report slightly out of order, so only a long way back is a new start.
            bar.length() == Some(progress.total)
                && bar.position() / 2 <= progress.done
                && bar.message() == progress.stage
        };
        match shown.as_ref().filter(|bar| is_current(bar)) {
            Some(bar) => bar.set_position(progress.done.max(bar.position())),
            None => {
                shown.take().inspect(ProgressBar::finish_and_clear);
                *shown = Some(start(progress));
            }
        }
    }

    /// Takes the bar off the screen.
    pub fn clear(&self) {
        if let Ok(mut shown) = self.shown.lock() {
            shown.take().inspect(ProgressBar::finish_and_clear);
        }
    }
}

fn start(progress: Progress<'_>) -> ProgressBar {
    let style = ProgressStyle::with_template(TEMPLATE).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::with_draw_target(Some(progress.total), ProgressDrawTarget::stderr())
        .with_style(style.progress_chars("=> "))
        .with_message(progress.stage.to_owned())
        .with_position(progress.done);
    bar.reset_eta();
    bar.enable_steady_tick(TICK);
    bar
}
