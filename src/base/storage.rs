//! The small files that the program keeps for itself between runs.

use crate::base::error::{Error, Result};
use crate::base::json;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::path::{Path, PathBuf};

/// The folder, within the cache's, of the finished trials of sweeps that were stopped.
pub const SWEEPS: &str = "sweeps";

fn folder(variable: &str, platform: Option<PathBuf>) -> PathBuf {
    std::env::var_os(variable).map_or_else(
        || platform.unwrap_or_else(std::env::temp_dir).join("nephoscope"),
        PathBuf::from,
    )
}

pub fn cache_folder() -> PathBuf {
    folder("NEPHOSCOPE_CACHE", dirs::cache_dir())
}

pub fn config_folder() -> PathBuf {
    folder("NEPHOSCOPE_CONFIG", dirs::config_dir())
}

/// The default if there is no such file. One that cannot be understood is set aside, and the error says so.
pub fn load<T: DeserializeOwned + Default>(path: &Path) -> Result<T, String> {
    if !path.exists() {
        return Ok(T::default());
    }
    let parsed =
        json::read(path).and_then(|file| serde_json::from_value(file.into()).map_err(|cause| Error::file(path, cause)));
    parsed.map_err(|cause| {
        let mut names = (1..).map(|n| {
            path.with_extension(if n == 1 {
                "damaged".into()
            } else {
                format!("damaged-{n}")
            })
        });
        let aside = names.find(|name| !name.exists()).unwrap_or_default();
        match std::fs::rename(path, &aside) {
            Ok(()) => format!("{cause}; it was set aside as {}", aside.display()),
            Err(_) => format!("{cause}; it is ignored"),
        }
    })
}

pub fn save(path: &Path, value: &impl Serialize) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder).map_err(|cause| Error::file(folder, cause))?;
    json::write_pretty(path, value)
}
