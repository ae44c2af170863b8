//! Sequences and scenes, from files or from NumPy's memory.

use crate::convert::{from_json, raise};
use crate::waiting::Threads;
use nephoscope::ReadOptions;
use nephoscope::unstable::{self, bridge};
use numpy::{PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use std::path::PathBuf;

/// Contiguous rows, their label as JSON, and the coordinates that it gives for each pixel.
type Labelled<'py> = (PyReadonlyArray2<'py, f32>, String, Vec<PyReadonlyArray2<'py, f32>>);

fn rows<'a>(array: &'a PyReadonlyArray2<f32>) -> PyResult<&'a [f32]> {
    if !array.is_c_contiguous() {
        return Err(PyValueError::new_err("the pixels are not in row order"));
    }
    Ok(array.as_slice()?)
}

fn pixels<'a>((array, label, planes): &'a Labelled) -> PyResult<bridge::Pixels<'a>> {
    Ok(bridge::Pixels {
        size: [array.shape()[1], array.shape()[0]],
        values: rows(array)?,
        planes: planes.iter().map(rows).collect::<PyResult<_>>()?,
        label: from_json(label)?,
    })
}

#[pyclass(frozen)]
pub struct Scene(pub nephoscope::Scene);

#[pymethods]
impl Scene {
    #[staticmethod]
    fn of_arrays(py: Python, threads: &Threads, frames: Vec<Labelled>, reading: &str) -> PyResult<Self> {
        let (frames, options) = (
            frames.iter().map(pixels).collect::<PyResult<Vec<_>>>()?,
            from_json(reading)?,
        );
        threads.wait_for(py, |_| bridge::scene_of_pixels(&frames, &options).map(Self))
    }

    fn with_companions(
        &self,
        py: Python,
        threads: &Threads,
        water_vapour: Vec<Labelled>,
        mask: Option<Labelled>,
        cloud_mask: Option<Labelled>,
    ) -> PyResult<Self> {
        let companions = bridge::Companions {
            water_vapour: water_vapour.iter().map(pixels).collect::<PyResult<_>>()?,
            mask: mask.as_ref().map(pixels).transpose()?,
            cloud_mask: cloud_mask.as_ref().map(pixels).transpose()?,
        };
        threads.wait_for(py, |_| bridge::with_companions(&self.0, &companions).map(Self))
    }
}

#[pyclass(frozen)]
pub struct Sequence(unstable::Sequence);

#[pymethods]
impl Sequence {
    #[staticmethod]
    fn of_files(py: Python, threads: &Threads, paths: Vec<PathBuf>, reading: &str) -> PyResult<Self> {
        let options: ReadOptions = from_json(reading)?;
        threads.wait_for(py, |_| unstable::Sequence::list(&paths, &options).map(Self))
    }

    /// Of frames that the caller holds, from a list of their names and times.
    #[staticmethod]
    fn of_times(frames: &str, reading: &str) -> PyResult<Self> {
        let sequence = unstable::Sequence::of_times(from_json(frames)?, &from_json(reading)?);
        sequence.map(Self).map_err(raise)
    }

    #[staticmethod]
    fn from_listing(listing: &str) -> PyResult<Self> {
        Ok(Self(unstable::Sequence::from_listing(from_json(listing)?)))
    }

    /// From it another process gets the same sequence, without opening every file.
    fn listing(&self) -> PyResult<String> {
        serde_json::to_string(&self.0.listing()).map_err(|cause| PyValueError::new_err(cause.to_string()))
    }

    fn outline(&self) -> String {
        bridge::outline(&self.0).to_string()
    }

    /// Raises the reason why the first file that could not be opened could not be.
    fn check(&self) -> PyResult<()> {
        self.0.first_fault().map_err(raise)
    }

    fn scene(&self, py: Python, threads: &Threads, nth: usize) -> PyResult<Scene> {
        threads.wait_for(py, |_| self.0.scene(nth).map(Scene))
    }
}
