use super::arguments::{Input, SettingFlags};
use crate::base::error::Result;
use crate::render::MapStyle;
use crate::render::sheet::{Palette, parse_pixels};
use std::path::PathBuf;

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// Open the window, wait for the first complete result, save a picture of it and exit
    #[arg(long, value_name = "FILE.png")]
    screenshot: Option<PathBuf>,
    /// The window's size in points
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = parse_pixels)]
    window_size: Option<[usize; 2]>,
    /// Which workspace the window opens on [default: the last one used]
    #[arg(long, value_parser = ["track", "tune", "code"])]
    workspace: Option<String>,
    /// The window's colours [default: the last ones used]
    #[arg(long, value_enum)]
    theme: Option<Palette>,
    /// Select the target nearest to this pixel
    #[arg(long, value_name = "X,Y", value_parser = super::info::parse_pixel)]
    select: Option<[usize; 2]>,
    #[command(flatten)]
    replacing: super::outputs::Replacing,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    settings: SettingFlags,
    #[command(flatten)]
    style: super::style::StyleFlags,
}

#[cfg(feature = "gui")]
pub fn run(arguments: Arguments) -> Result<()> {
    use crate::gui::{Launch, Source};
    let Arguments {
        screenshot,
        window_size,
        workspace,
        theme,
        select,
        input,
        settings,
        style,
        replacing,
    } = arguments;
    super::outputs::admit(
        &replacing.gate(&input, &settings),
        &[(crate::export::Kind::Png, &screenshot)],
    )?;
    let source = match input.paths.is_empty() {
        true => Source::BuiltIn(
            input.scene.unwrap_or(crate::lab::simulated::BuiltIn::Cyclone),
            input.scene_size.into(),
            input.seed.into(),
        ),
        false => Source::Files(input.paths, input.reading),
    };
    let given = if settings.is_empty() {
        None
    } else {
        Some(settings.settings()?)
    };
    given.iter().try_for_each(|settings| settings.spec().map(drop))?;
    let style = Some(MapStyle::from(style)).filter(|style| *style != MapStyle::default());
    // A screenshot must not depend on what the user did last, nor change what they find next.
    let memory = screenshot
        .is_none()
        .then(|| crate::base::storage::config_folder().join("window.json"));
    let triplet = input.triplet.map_or(0, |triplet| triplet as usize - 1);
    let launch = Launch {
        source,
        triplet,
        settings: given,
        style,
        workspace: workspace.map(|name| serde_json::from_value(name.into()).expect("the flag takes only their names")),
        is_light: theme.map(|theme| theme == Palette::Light),
        select,
        screenshot,
        memory,
        tracker: crate::pipeline::Tracker::new(),
    };
    crate::gui::run(launch, window_size)
}

#[cfg(not(feature = "gui"))]
pub fn run(_: Arguments) -> Result<()> {
    Err(crate::base::error::Error::Settings(format!(
        "this build has no window. {WITHOUT_WINDOW}"
    )))
}

pub const WITHOUT_WINDOW: &str = "`nephoscope track INPUT... --json result.json --png figure.png` needs no display.";
