use super::arguments::parse_seconds;
use super::terminal;
use crate::base::error::Error;
use crate::base::error::Result;
use crate::export::check_folder;
use crate::formats::fetch::{Request, Satellite, Sector, USUAL_TIMEOUT, default_folder, fetch};
use std::path::PathBuf;
use std::time::Duration;

#[derive(clap::Args)]
#[command(
    after_help = "It prints the files' paths, oldest first.\n\nExample:\n  nephoscope $(nephoscope fetch --sector meso1)"
)]
pub struct Arguments {
    /// 16, 17, 18 or 19; or east or west, for the one that was there at the time [default: 19, or 16 before 2025-04-07]
    #[arg(long, value_parser = parse_satellite)]
    satellite: Option<Satellite>,
    /// The area scanned
    #[arg(long, value_enum, ignore_case = true, default_value_t = Request::default().sector)]
    sector: Sector,
    /// The ABI band: 13 is the clean infrared window, and 8 to 10 water vapour
    #[arg(long, default_value_t = Request::default().band, value_parser = clap::value_parser!(u8).range(1..=16))]
    band: u8,
    /// The last frame starts at or before this time in UTC, as in 2024-10-09T18:00
    #[arg(long, default_value_t = Request::default().time)]
    time: String,
    /// How many consecutive frames
    #[arg(long, default_value_t = Request::default().count, value_parser = clap::value_parser!(u16).range(1..=500))]
    count: u16,
    /// An S3-compatible server that holds the noaa-goesNN buckets
    #[arg(long, value_name = "URL", default_value_t = Request::default().endpoint)]
    endpoint: String,
    /// The folder for the files [default: the cache]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Seconds that a server may stay silent before it is tried again
    #[arg(long, value_name = "N", default_value = USUAL_TIMEOUT.as_secs().to_string(), value_parser = parse_seconds)]
    timeout: Duration,
}

fn parse_satellite(text: &str) -> Result<Satellite, String> {
    let number = text.trim_start_matches(|c: char| !c.is_ascii_digit()).parse().ok();
    match (text.to_lowercase().trim_start_matches("goes-"), number) {
        ("east", _) => Ok(Satellite::East),
        ("west", _) => Ok(Satellite::West),
        (_, Some(number @ 16..=19)) => Ok(Satellite::Number(number)),
        _ => Err("give 16, 17, 18, 19, east or west".into()),
    }
}

pub fn run(arguments: Arguments) -> Result<()> {
    let Arguments {
        satellite,
        sector,
        band,
        time,
        count,
        endpoint,
        out,
        timeout,
    } = arguments;
    let request = Request {
        satellite: satellite.unwrap_or(Satellite::East),
        sector,
        band,
        time,
        count,
        endpoint,
    };
    let folder = out.unwrap_or_else(default_folder);
    // A folder that is yet to be made stands or falls with the nearest one above it.
    let absolute = std::path::absolute(&folder).map_err(|cause| Error::file(&folder, cause))?;
    let nearest = absolute.ancestors().find(|above| above.exists()).unwrap_or(&absolute);
    check_folder(nearest).map_err(|why| Error::file(&folder, why))?;
    let paths = terminal::with_progress(|progress| fetch(&request, &folder, timeout, progress))?;
    paths.iter().try_for_each(|path| terminal::print(path.display()))
}
