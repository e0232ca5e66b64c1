//! How a front end stops long work and learns of its progress.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// The work was stopped by [`Monitor::interrupt`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interrupted;

/// A handle shared by some work and whoever waits for it. Clones share one stop switch.
#[derive(Clone, Default)]
pub struct Monitor {
    interrupted: Arc<AtomicBool>,
    on_progress: Option<Arc<dyn Fn(f64) + Send + Sync>>,
}

impl Monitor {
    /// Has long work call `listener`, from any thread, with the share that is done; the last call is with 1.
    /// Work that is over in a moment never calls it.
    #[must_use]
    pub fn with_progress(self, listener: impl Fn(f64) + Send + Sync + 'static) -> Self {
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

    /// Tells the listener what share of the work is done.
    pub fn report(&self, share: f64) {
        if let Some(listener) = &self.on_progress {
            listener(share);
        }
    }
}

impl fmt::Debug for Monitor {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Monitor").field("interrupted", &self.interrupted).finish_non_exhaustive()
    }
}
