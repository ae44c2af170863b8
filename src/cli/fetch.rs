use super::terminal;
use crate::base::error::Result;
use crate::formats::fetch::{Request, Sector, default_folder, fetch};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(
    after_help = "It prints the files' paths, oldest first.\n\nExample:\n  nephoscope $(nephoscope fetch --sector meso1)"
)]
pub struct Arguments {
    /// 16, 17, 18 or 19. GOES-19 is East and GOES-18 is West
    #[arg(long, default_value_t = Request::default().satellite, value_parser = parse_satellite)]
    satellite: u8,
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
}

fn parse_satellite(text: &str) -> Result<u8, String> {
    let number = text.trim_start_matches(|c: char| !c.is_ascii_digit()).parse().ok();
    number
        .filter(|number| (16..=19).contains(number))
        .ok_or("give 16, 17, 18 or 19".into())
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
    } = arguments;
    let request = Request {
        satellite,
        sector,
        band,
        time,
        count,
        endpoint,
    };
    let folder = out.unwrap_or_else(default_folder);
    let paths = terminal::with_progress(|progress| fetch(&request, &folder, progress))?;
    paths.iter().try_for_each(|path| terminal::print(path.display()))
}
