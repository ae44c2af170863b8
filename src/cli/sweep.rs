use super::arguments::{Input, SettingFlags};
use super::outputs::{Replacing, admit};
use super::terminal;
use crate::base::atomic;
use crate::base::error::Result;
use crate::base::json;
use crate::export::{self, Kind};
use crate::lab::boxes::{self, DEFAULT_SEARCH_BOXES, DEFAULT_TARGET_BOXES};
use crate::lab::simulated::BuiltIn;
use crate::pipeline::Tracker;
use crate::render::box_chart;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "--sbox, --bbox and --overlap take lists here.\n\n\
                        Example:\n  nephoscope sweep a.nc b.nc c.nc --sbox 16,24,32 --bbox 46,54,62 --png boxes.png")]
pub struct Arguments {
    /// Write the results as JSON; - is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Draw the results
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    #[command(flatten)]
    replacing: Replacing,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    settings: SettingFlags,
}

pub fn run(mut arguments: Arguments) -> Result<()> {
    let gate = arguments.replacing.gate(&arguments.input, &arguments.settings);
    admit(&gate, &[(Kind::JSON, &arguments.json), (Kind::Png, &arguments.png)])?;
    let [sbox, bbox, overlap] =
        ["sbox", "bbox", "overlap"].map(|key| arguments.settings.take_list(key).map(|list| list.join(",")));
    let settings = arguments.settings.settings()?;
    let overlap = overlap.unwrap_or(settings.stages.targets.overlap.to_string());
    let lists = [
        sbox.as_deref().unwrap_or(DEFAULT_TARGET_BOXES),
        bbox.as_deref().unwrap_or(DEFAULT_SEARCH_BOXES),
        &overlap,
    ];
    let combinations = boxes::combinations(&settings, lists)?;
    let scene = arguments.input.scene(Some(BuiltIn::Cyclone))?;
    let sweep = terminal::with_progress(|progress| boxes::sweep(&mut Tracker::new(), &scene, &combinations, progress))?;
    if let Some(path) = &arguments.png {
        let (picture, words) = (
            box_chart::draw(&sweep),
            super::arguments().map(|word| word.to_string_lossy().into_owned()),
        );
        export::write_png(
            path,
            picture.size(),
            picture.rgba(),
            export::quoted(&words.collect::<Vec<_>>()),
        )?;
        if atomic::is_standard_output(path) {
            return arguments.json.map_or(Ok(()), |path| json::write_pretty(&path, &sweep));
        }
    }
    terminal::report(sweep.table(), arguments.json.as_deref(), &sweep)
}
