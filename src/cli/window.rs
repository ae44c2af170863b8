use super::arguments::{Input, SettingFlags};
use crate::error::{Error, Result};
use crate::render::{MapStyle, figure};
use std::path::PathBuf;

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// Open the window, wait for the first complete result, save a picture of it and exit
    #[arg(long, value_name = "FILE.png")]
    screenshot: Option<PathBuf>,
    /// The window's size in points
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = figure::parse_size)]
    window_size: Option<[usize; 2]>,
    /// Select the target nearest to this pixel
    #[arg(long, value_name = "X,Y", value_parser = super::info::parse_pixel)]
    select: Option<[usize; 2]>,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    settings: SettingFlags,
    #[command(flatten)]
    style: MapStyle,
}

#[cfg(feature = "gui")]
pub fn run(arguments: Arguments) -> Result<()> {
    use crate::gui::{Launch, Source};
    let Arguments { screenshot, window_size, select, input, settings, style } = arguments;
    let source = match input.paths.is_empty() {
        true => Source::BuiltIn(
            input.scene.unwrap_or(crate::synth::BuiltIn::Cyclone),
            input.scene_size.into(),
            input.seed.into(),
        ),
        false => Source::Files(input.paths, input.reading),
    };
    let given = if settings.is_empty() { None } else { Some(settings.settings()?) };
    given.iter().try_for_each(|settings| settings.spec().map(drop))?;
    let style = Some(style).filter(|style| *style != MapStyle::default());
    // A screenshot must not depend on what the user did last, nor change what they find next.
    let memory = screenshot.is_none().then(|| crate::storage::config_folder().join("window.json"));
    let triplet = input.triplet.map_or(0, |triplet| triplet as usize - 1);
    crate::gui::run(
        Launch { source, triplet, settings: given, style, select, screenshot, memory, tracker: crate::Tracker::new() },
        window_size,
    )
    .map_err(|why| if let Error::Gpu(why) = why { Error::Gpu(format!("{why}\n{WITHOUT_WINDOW}")) } else { why })
}

#[cfg(not(feature = "gui"))]
pub fn run(_: Arguments) -> Result<()> {
    Err(Error::Settings(format!("this build has no window. {WITHOUT_WINDOW}")))
}

const WITHOUT_WINDOW: &str = "`nephoscope track INPUT... --json result.json --png figure.png` needs no display.";
