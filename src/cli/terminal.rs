//! Data goes to standard output; progress and warnings go to standard error. Neither minds a closed pipe.

use crate::base::atomic;
use crate::base::error::Result;
use crate::base::json;
use crate::base::progress::Progress;
use indicatif::{ProgressBar, ProgressStyle};
use std::fmt::Display;
use std::io::Write;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

pub fn print(text: impl Display) -> Result<()> {
    atomic::write(Path::new("-"), |out| writeln!(out, "{text}"))
}

pub fn tell(text: impl Display) {
    _ = writeln!(std::io::stderr(), "{text}");
}

pub fn warn(warnings: impl IntoIterator<Item = String>) {
    warnings
        .into_iter()
        .for_each(|warning| tell(format!("warning: {warning}")));
}

/// Writes the JSON if it was asked for, and prints the text unless the JSON took standard output.
pub fn report(text: impl Display, json: Option<&Path>, value: &impl serde::Serialize) -> Result<()> {
    json.map_or(Ok(()), |path| json::write_pretty(path, value))?;
    if json.is_some_and(atomic::is_standard_output) {
        Ok(())
    } else {
        print(text)
    }
}

/// Shows a bar on a terminal for as long as the work takes, if that is long enough to notice.
pub fn with_progress<T>(work: impl FnOnce(&Progress) -> T) -> T {
    let (progress, (finished, waiting)) = (&Progress::default(), mpsc::channel::<()>());
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let style =
                ProgressStyle::with_template("{bar:30} {percent:>3} % {wide_msg}").expect("the template is valid");
            let bar = ProgressBar::new(1000).with_style(style);
            loop {
                let is_running =
                    waiting.recv_timeout(Duration::from_millis(250)) == Err(mpsc::RecvTimeoutError::Timeout);
                progress
                    .take_announcements()
                    .into_iter()
                    .for_each(|text| bar.suspend(|| tell(text)));
                if !is_running {
                    return bar.finish_and_clear();
                }
                bar.set_message(progress.note());
                bar.set_position((progress.fraction() * 1000.0) as u64);
            }
        });
        let _finished = finished;
        work(progress)
    })
}
