//! Writes a file beside its destination and then renames it, so that a failure leaves the old one.

use super::error::{Error, Result};
use super::lock;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use tempfile::NamedTempFile;

const TEMPORARY_PREFIX: &str = ".nephoscope-";
/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// The temporary files that exist now.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub fn is_standard_output(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The file that a write to this path would make or replace, at the end of any links.
pub fn destination(path: &Path) -> PathBuf {
    let follow = |path: &PathBuf| Some(folder_of(path).join(path.read_link().ok()?));
    let links = std::iter::successors(Some(path.to_owned()), follow);
    let last = links.take(MAX_LINKS).last().unwrap_or_default();
    match (folder_of(&last).canonicalize(), last.file_name()) {
        (Ok(folder), Some(name)) => folder.join(name),
        _ => last,
    }
}

pub fn folder_of(path: &Path) -> &Path {
    let parent = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    parent.unwrap_or(Path::new("."))
}

pub fn write(path: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let fill = |out: &mut dyn Write| {
        let mut buffered = BufWriter::with_capacity(1 << 16, out);
        contents(&mut buffered)?;
        buffered.flush()
    };
    let written = if is_standard_output(path) {
        stream(io::stdout().lock(), fill)
    } else if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        // A device or a pipe cannot be replaced.
        File::options().write(true).open(path).and_then(|out| stream(out, fill))
    } else {
        replace(&destination(path), fill)
    };
    written.map_err(|cause| Error::file(path, format!("it could not be written: {cause}")))
}

/// A reader that has seen enough, such as `head`, is no failure.
fn stream(out: impl Write, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut pipe = Pipe { out, is_closed: false };
    fill(&mut pipe).or_else(|cause| if pipe.is_closed { Ok(()) } else { Err(cause) })
}

/// Notes a closed pipe where it is met, since encoders hide the kind of an error.
struct Pipe<W> {
    out: W,
    is_closed: bool,
}

impl<W> Pipe<W> {
    fn watch<T>(&mut self, outcome: io::Result<T>) -> io::Result<T> {
        outcome.inspect_err(|cause| self.is_closed |= cause.kind() == io::ErrorKind::BrokenPipe)
    }
}

impl<W: Write> Write for Pipe<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let outcome = self.out.write(bytes);
        self.watch(outcome)
    }

    fn flush(&mut self) -> io::Result<()> {
        let outcome = self.out.flush();
        self.watch(outcome)
    }
}

/// Lends a new temporary file, which an interrupt would remove.
fn with_temporary(folder: &Path, work: impl FnOnce(NamedTempFile) -> io::Result<()>) -> io::Result<()> {
    let mut unfinished = lock(&UNFINISHED);
    // Opened by hand, to get the usual permissions and errors that do not name the temporary file.
    let temporary = tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .make_in(folder, |path| File::create_new(path))?;
    let path = temporary.path().to_owned();
    unfinished.push(path.clone());
    drop(unfinished);
    // The lock tells `remove_abandoned` that it is in use. Not every file system has locks.
    _ = temporary.as_file().try_lock();
    let outcome = work(temporary);
    lock(&UNFINISHED).retain(|other| *other != path);
    outcome
}

fn replace(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    with_temporary(folder_of(path), |mut temporary| {
        fill(temporary.as_file_mut())?;
        if let Ok(existing) = path.metadata() {
            temporary.as_file().set_permissions(existing.permissions())?;
        }
        temporary.as_file().sync_all()?;
        temporary.persist(path).map(drop).map_err(|failure| failure.error)
    })
}

/// Whether a file can be made in a folder, found by making one.
pub fn try_folder(folder: &Path) -> io::Result<()> {
    with_temporary(folder, NamedTempFile::close)
}

/// Removes what a process that was killed outright has left in a folder.
pub fn remove_abandoned(folder: &Path) {
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let is_temporary = entry.file_name().to_string_lossy().starts_with(TEMPORARY_PREFIX);
        if is_temporary && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok()) {
            _ = std::fs::remove_file(entry.path());
        }
    }
}

/// From now on, a signal to stop removes the unfinished files before it ends the process.
#[cfg(unix)]
pub fn tidy_up_on_interrupt() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
    // Under `nohup` it must stay ignored.
    let hangup = Some(SIGHUP).filter(|&signal| !is_ignored(signal));
    let Ok(mut signals) = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGXFSZ].into_iter().chain(hangup))
    else {
        return;
    };
    std::thread::spawn(move || {
        // Once it is caught, a file past its size limit is an ordinary error in writing.
        for signal in signals.forever().filter(|&signal| signal != SIGXFSZ) {
            let unfinished = lock(&UNFINISHED);
            unfinished.iter().for_each(|path| _ = std::fs::remove_file(path));
            _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Elsewhere the next batch removes what is left.
#[cfg(not(unix))]
pub fn tidy_up_on_interrupt() {}
