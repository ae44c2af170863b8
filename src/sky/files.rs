//! Settings that name files.

use crate::base::error::Result;
use crate::base::keys::Key;
use crate::base::lock;
use crate::formats::images::stamp;
use crate::formats::models::Model;

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

fn words(key: &Key, value: Value, stored: fn(&str) -> Option<String>) -> Result<Value> {
    let items = value.as_array().cloned().unwrap_or(vec![value.clone()]);
    let word = |item: &Value| {
        stored(
            &item
                .as_str()
                .map(String::from)
                .or(item.as_number().map(ToString::to_string))?,
        )
    };
    let all = items
        .iter()
        .map(word)
        .collect::<Option<Vec<_>>>()
        .filter(|all| !all.is_empty());
    all.map(Value::from)
        .ok_or_else(|| key.refusal("one name or a list of them", &value))
}

/// The whole path is kept, so that a result can be opened from any folder.
fn absolute(name: &str) -> Option<String> {
    std::path::absolute(name).ok()?.to_str().map(String::from)
}

pub fn paths(key: &Key, value: Value) -> Result<Value> {
    words(key, value, absolute)
}

/// A word that names no file stays as it is, and is a variable.
pub fn paths_or_name(key: &Key, value: Value) -> Result<Value> {
    words(key, value, |word| {
        if Path::new(word).exists() {
            absolute(word)
        } else {
            Some(word.into())
        }
    })
}

type Opened = (Vec<PathBuf>, Option<String>, Arc<Model>);

/// The model that was last opened. Copies of the settings share it, so that a batch lists and decodes it once.
#[derive(Clone, Default)]
pub struct KeptModel(Arc<Mutex<Option<Opened>>>);

impl KeptModel {
    pub fn open(&self, paths: &[PathBuf]) -> Result<Arc<Model>> {
        let (kept, stamp) = (lock(&self.0).clone(), stamp(paths));
        if let Some((.., model)) = kept.filter(|kept| kept.0 == paths && kept.1 == stamp) {
            return Ok(model);
        }
        let model = Arc::new(Model::open(paths)?);
        *lock(&self.0) = Some((paths.into(), stamp, model.clone()));
        Ok(model)
    }
}

impl PartialEq for KeptModel {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::fmt::Debug for KeptModel {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("KeptModel")
    }
}
