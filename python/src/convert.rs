//! Errors and documents as Python's own values.

use nephoscope::Error;
use nephoscope::unstable::bridge::{Array, Attribute, Attributes, Document, Values};
use numpy::IntoPyArray;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyFileExistsError, PyFileNotFoundError, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::de::DeserializeOwned;

pub fn raise(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::File { path, cause } if !path.exists() && cause.contains("(os error") => {
            PyFileNotFoundError::new_err(message)
        }
        Error::NotOurs { .. } => PyFileExistsError::new_err(message),
        Error::File { .. } | Error::Unrecognised { .. } => PyOSError::new_err(message),
        Error::Settings(_) | Error::Frames(_) | Error::Choice { .. } | Error::Kernel { .. } => {
            PyValueError::new_err(message)
        }
        _ => PyRuntimeError::new_err(message),
    }
}

pub fn from_json<T: DeserializeOwned>(text: &str) -> PyResult<T> {
    let refusal = |cause: serde_json::Error| PyValueError::new_err(cause.to_string());
    // By way of a value, so that a message names no line of a text that the caller never saw.
    serde_json::from_value(serde_json::from_str(text).map_err(refusal)?).map_err(refusal)
}

/// NumPy takes the memory over, so nothing is copied.
fn flat_array(py: Python<'_>, values: Values) -> Bound<'_, PyAny> {
    match values {
        Values::Bytes(values) => values.into_pyarray(py).into_any(),
        Values::Ints(values) => values.into_pyarray(py).into_any(),
        Values::Floats(values) => values.into_pyarray(py).into_any(),
        Values::Doubles(values) => values.into_pyarray(py).into_any(),
    }
}

fn attributes(py: Python<'_>, attributes: Attributes) -> PyResult<Bound<'_, PyDict>> {
    let all = PyDict::new(py);
    for (name, attribute) in attributes {
        let value = match attribute {
            Attribute::Text(text) => text.into_bound_py_any(py)?,
            Attribute::Doubles(values) => flat_array(py, Values::Doubles(values)),
            Attribute::Ints(values) => flat_array(py, Values::Ints(values)),
            Attribute::Bytes(values) => flat_array(py, Values::Bytes(values)),
        };
        all.set_item(name, value)?;
    }
    Ok(all)
}

/// As `_native.pyi` describes it.
pub fn document(py: Python<'_>, document: Document) -> PyResult<Bound<'_, PyAny>> {
    let array = |array: Array| {
        let (values, about) = (flat_array(py, array.values), attributes(py, array.attributes)?);
        Ok((array.name, array.dimensions, values, about))
    };
    let arrays = document.arrays.into_iter().map(array).collect::<PyResult<Vec<_>>>()?;
    (document.dimensions, attributes(py, document.attributes)?, arrays).into_bound_py_any(py)
}
