//! Writes a file beside its destination and then renames it, so that a failure leaves the old one.

use crate::base::error::{Error, Result};
use std::io::{self, BufWriter, Write};
use std::path::Path;

pub fn is_standard_output(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn write(path: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let fill = |out: &mut dyn Write| {
        let mut buffered = BufWriter::with_capacity(1 << 16, out);
        contents(&mut buffered)?;
        buffered.flush()
    };
    let written = if is_standard_output(path) {
        // A reader that has seen enough, such as `head`, is no failure.
        fill(&mut io::stdout().lock()).or_else(|cause| {
            if cause.kind() == io::ErrorKind::BrokenPipe {
                Ok(())
            } else {
                Err(cause)
            }
        })
    } else if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        // A device or a pipe cannot be replaced.
        std::fs::OpenOptions::new()
            .write(true)
            .open(path)
            .and_then(|mut out| fill(&mut out))
    } else {
        replace(&path.canonicalize().unwrap_or(path.into()), fill)
    };
    written.map_err(|cause| Error::file(path, format!("it could not be written: {cause}")))
}

fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    // Opened by hand, to get the usual permissions and errors that do not name the temporary file.
    let mut temporary = tempfile::Builder::new()
        .prefix(".nephoscope-")
        .make_in(folder, |path| std::fs::File::create_new(path))?;
    fill(temporary.as_file_mut())?;
    if let Ok(existing) = path.metadata() {
        temporary.as_file().set_permissions(existing.permissions())?;
    }
    temporary.as_file().sync_all()?;
    temporary.persist(path).map(drop).map_err(|failure| failure.error)
}
