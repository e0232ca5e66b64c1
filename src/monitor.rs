//! How a front end stops long work and learns of its progress.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// Work that is over sooner shows no progress.
const PATIENCE: Duration = Duration::from_millis(500);

/// The work was stopped by [`Monitor::interrupt`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interrupted;

/// How far long work has got.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    /// This share of it is done.
    Share(f64),
    /// So many cases are done, and nobody knows how many are to come.
    Cases(usize),
    /// It is over.
    Finished,
}

/// A handle shared by some work and whoever waits for it. Clones share one stop switch.
#[derive(Clone, Default)]
pub struct Monitor {
    interrupted: Arc<AtomicBool>,
    on_progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

impl Monitor {
    /// Has long work call `listener`, from any thread, until it is [`Progress::Finished`].
    /// Work that is over in a moment never calls it.
    #[must_use]
    pub fn with_progress(self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { on_progress: Some(Arc::new(listener)), ..self }
    }

    /// The same stop switch with no listener, for the small parts of a larger job.
    #[must_use]
    pub fn quiet(&self) -> Self {
        Self { interrupted: Arc::clone(&self.interrupted), on_progress: None }
    }

    /// Asks the work to stop soon.
    pub fn interrupt(&self) {
        self.interrupted.store(true, Ordering::Relaxed);
    }

    /// Lets work run again after an interruption.
    pub fn resume(&self) {
        self.interrupted.store(false, Ordering::Relaxed);
    }

    /// For the work to call now and then.
    pub fn check(&self) -> Result<(), Interrupted> {
        if self.interrupted.load(Ordering::Relaxed) { Err(Interrupted) } else { Ok(()) }
    }

    /// Tells the listener how far the work has got.
    pub fn report(&self, progress: Progress) {
        if let Some(listener) = &self.on_progress {
            listener(progress);
        }
    }
}

impl fmt::Debug for Monitor {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Monitor").field("interrupted", &self.interrupted).finish_non_exhaustive()
    }
}

/// Tells a monitor how far some work has got, once the clock shows it to be long.
pub(crate) struct Pace<'a> {
    monitor: &'a Monitor,
    started: Instant,
}

impl<'a> Pace<'a> {
    pub fn new(monitor: &'a Monitor) -> Self {
        Self { monitor, started: Instant::now() }
    }

    /// `total` may be an estimate, so this never says that the work is done.
    pub fn reached(&self, done: usize, total: Option<usize>) {
        if self.started.elapsed() > PATIENCE {
            let share = |total| Progress::Share((done as f64 / total as f64).min(0.99));
            self.monitor.report(total.map_or(Progress::Cases(done), share));
        }
    }
}

impl Drop for Pace<'_> {
    fn drop(&mut self) {
        if self.started.elapsed() > PATIENCE {
            self.monitor.report(Progress::Finished);
        }
    }
}
