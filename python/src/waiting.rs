//! Long work runs on other threads, so that Python's own go on and Ctrl-C is heard.

use crate::convert::raise;
use nephoscope::Error;
use nephoscope::unstable::Progress;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

const BETWEEN_SIGNAL_CHECKS: Duration = Duration::from_millis(50);

/// Rayon's global pool is never used, since a forked process would inherit it without its threads.
#[pyclass(frozen)]
pub struct Threads(ThreadPool);

#[pymethods]
impl Threads {
    /// Zero is one for each core, or as many as `RAYON_NUM_THREADS` says.
    #[new]
    fn new(count: usize) -> PyResult<Self> {
        let pool = ThreadPoolBuilder::new().num_threads(count).build();
        pool.map(Self)
            .map_err(|cause| PyRuntimeError::new_err(cause.to_string()))
    }
}

impl Threads {
    /// If a signal's handler raises, the work is cancelled and that exception is raised.
    pub fn wait_for<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&Progress) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let progress = &Progress::default();
        let outcome = py.detach(|| {
            let (sender, receiver) = mpsc::channel();
            self.0.in_place_scope(|scope| {
                scope.spawn(move |_| _ = sender.send(work(progress)));
                loop {
                    match receiver.recv_timeout(BETWEEN_SIGNAL_CHECKS) {
                        Ok(outcome) => return Ok(outcome),
                        // The scope passes the panic on.
                        Err(RecvTimeoutError::Disconnected) => return Ok(Err(Error::Internal)),
                        Err(RecvTimeoutError::Timeout) => {
                            let raised = Python::try_attach(|py| py.check_signals()).transpose();
                            raised.inspect_err(|_| progress.cancel())?;
                        }
                    }
                }
            })
        });
        outcome.and_then(|outcome| outcome.map_err(raise))
    }
}
