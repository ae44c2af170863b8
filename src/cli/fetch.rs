use super::terminal;
use crate::error::Result;
use crate::fetch::{Request, default_folder, fetch};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(
    after_help = "It prints the files' paths, oldest first.\n\nExample:\n  nephoscope $(nephoscope fetch --sector meso1)"
)]
pub struct Arguments {
    #[command(flatten)]
    request: Request,
    /// The folder for the files [default: the cache]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let folder = arguments.out.unwrap_or_else(default_folder);
    let paths = terminal::with_progress(|progress| fetch(&arguments.request, &folder, progress))?;
    paths.iter().try_for_each(|path| terminal::print(path.display()))
}
