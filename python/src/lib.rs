//! `nephoscope._native`: carries values between Python and the library's `bridge`. Anything with structure crosses as JSON.

mod convert;
mod frames;
mod waiting;

use convert::{from_json, raise};
use frames::{Scene, Sequence};
use nephoscope::unstable::bridge::{self, Request, Worker};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use waiting::Threads;

/// The system's allocator returns each result's megabytes to the kernel, and faulting them in again costs more than the search.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The package lets one thread at a time call it.
#[pyclass(frozen)]
struct Tracker(Mutex<Worker>);

#[pymethods]
impl Tracker {
    #[new]
    fn new() -> Self {
        Self(Mutex::default())
    }

    /// The result's document, and its warnings.
    fn answer<'py>(
        &self,
        py: Python<'py>,
        threads: &Threads,
        scene: &Scene,
        request: &str,
    ) -> PyResult<(Bound<'py, PyAny>, Vec<String>)> {
        let request: Request = from_json(request)?;
        let answer = threads.wait_for(py, |progress| {
            let mut worker = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            worker.answer(&scene.0, &request, progress)
        })?;
        Ok((convert::document(py, answer.document)?, answer.warnings))
    }
}

#[pyfunction]
fn check_request(request: &str) -> PyResult<()> {
    from_json::<Request>(request)?.check().map_err(raise)
}

#[pyfunction]
fn check_size(width: usize, height: usize) -> PyResult<()> {
    bridge::check_size(width, height).map_err(PyValueError::new_err)
}

#[pyfunction]
fn declarations() -> String {
    bridge::declarations().to_string()
}

#[pyfunction]
fn parse_time(text: &str) -> Option<String> {
    bridge::parse_time(text).map(|time| time.to_string())
}

#[pyfunction]
fn write_sample(py: Python, threads: &Threads, folder: PathBuf) -> PyResult<()> {
    threads.wait_for(py, |_| bridge::write_sample(&folder))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Scene, Sequence, Threads, Tracker, check_request, check_size, declarations, parse_time, write_sample};
}
