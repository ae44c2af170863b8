//! The JSON result: how it was made, then one line for each vector.

use super::{Provenance, record};
use crate::base::json::FORMAT;
use crate::base::json::to_map;
use crate::pipeline::Tracking;
use crate::stage::Exported;
use crate::winds::{Status, Vector};
use rayon::prelude::*;
use serde_json::{Map, Value, json};
use std::io::{self, Write};

/// Vectors turned into text at a time, on all cores.
const BATCH: usize = 32 * LINES_PER_TASK;
const LINES_PER_TASK: usize = 512;
const USUAL_LINE_BYTES: usize = 800;

pub fn header(tracking: &Tracking, provenance: Provenance) -> Map<String, Value> {
    let (run, middle) = (&tracking.run, tracking.scene.middle());
    let mut timings = to_map(&run.timings);
    timings.extend(to_map(
        &json!({ "fit_ms": run.fit_ms, "vectors_ms": run.vectors_ms, "stages": run.stages }),
    ));
    let count = |status: &Status| (status.name().to_owned(), json!(tracking.count_of(*status)));
    let counts: Map<_, _> = Status::ALL.iter().map(count).collect();
    let grid = tracking.targets().grid();
    let mut header = to_map(&json!({ "format": FORMAT }));
    header.extend(to_map(&provenance));
    header.extend(to_map(&json!({
        "title": tracking.scene.title(),
        "simulated": tracking.scene.is_simulated(),
        "width": middle.size()[0],
        "height": middle.size()[1],
        "units": middle.metadata.units,
        "projection": tracking.scene.navigation().and_then(|navigation| navigation.definition()),
        "intervals_s": tracking.scales().intervals_s,
        "grid": grid.map(|grid| json!({ "columns": grid.columns, "rows": grid.rows, "step": grid.step })),
        "max_speed": tracking.reach().speed,
        "engine": run.engine,
        "adapter": run.gpu.as_ref().map(|gpu| &gpu.adapter),
        "schedule": run.gpu.as_ref().map(|gpu| gpu.ran),
        "timings": timings,
        "counts": counts,
        "left_out": { "masked": tracking.screened().masked.unwrap_or(0), "marks": tracking.screened().marked },
        "warnings": tracking.warnings(),
    })));
    let seconds = tracking
        .second_layers()
        .map(|[ok, all]| json!({ "ok": ok, "all": all }));
    let optional = [
        ("second_layers", seconds),
        ("validation", tracking.validation.clone()),
        ("taken_off", taken_off(tracking)),
        ("ensemble", tracking.ensemble.map(Value::from)),
    ];
    header.extend(
        optional
            .into_iter()
            .filter_map(|(name, value)| Some((name.to_owned(), value?))),
    );
    header
}

/// `None` if the frames were matched with no stripes, dither or blocks taken off them.
fn taken_off(tracking: &Tracking) -> Option<Value> {
    let screened = tracking.screened();
    let sizes = screened.stripes.iter().flat_map(|stripes| stripes.sizes());
    let stripes = sizes.map(|(lines, size)| (format!("stripes_of_{lines}"), json!(size)));
    let dither = screened.is_dithered.then(|| ("dither".into(), json!(true)));
    let blocks = screened
        .blocks
        .as_ref()
        .map(|blocks| ("blocks".into(), json!(blocks.size)));
    let all = serde_json::Map::from_iter(stripes.chain(dither).chain(blocks));
    (!all.is_empty()).then_some(all.into())
}

pub fn write(tracking: &Tracking, provenance: Provenance, out: &mut dyn Write) -> io::Result<()> {
    let (rows, more) = (tracking.rows(), tracking.more_columns());
    let only_ok = tracking.settings.stages.quality.exporting.only_ok;
    let is_kept = |&row: &usize| !only_ok || rows.is_ok(row);
    // A second layer whose first is left out stands in its place.
    let firsts: Vec<usize> = (0..rows.count())
        .filter_map(|target| rows.legs.rows_of(target).find(is_kept))
        .collect();
    write_with_list(
        &header(tracking, provenance),
        "vectors",
        firsts.len(),
        out,
        |nth, text| {
            let target = firsts[nth];
            let second = rows.legs.rows_of(rows.legs.target_of(target)).filter(is_kept).nth(1);
            let vector = Vector {
                second_layer: second.map(|row| rows.row(row).into()),
                ..rows.row(target)
            };
            record::append(text, &vector)?;
            record::extend(text, More { columns: &more, target }.present())
        },
    )
}

/// One target's values in the columns that stages have added.
pub struct More<'a> {
    pub columns: &'a [Exported<'a>],
    pub target: usize,
}

impl More<'_> {
    pub fn present(&self) -> impl Iterator<Item = (&'static str, f32)> {
        self.columns
            .iter()
            .filter_map(|column| Some((column.name, column.values[self.target].get()?)))
    }
}

/// Writes an object whose last member is a long list, an item to a line.
pub fn write_with_list(
    header: &Map<String, Value>,
    name: &str,
    count: usize,
    out: &mut dyn Write,
    to_text: impl Fn(usize, &mut Vec<u8>) -> serde_json::Result<()> + Sync,
) -> io::Result<()> {
    let header = serde_json::to_string_pretty(header)?;
    write!(out, "{},\n  \"{name}\": [", header.trim_end_matches('}').trim_end())?;
    let lines = |first: usize| {
        (first..count.min(first + LINES_PER_TASK)).try_fold(
            Vec::with_capacity(LINES_PER_TASK * USUAL_LINE_BYTES),
            |mut text, item| {
                text.extend(b",\n");
                to_text(item, &mut text).map(|()| text)
            },
        )
    };
    let mut first_comma = 1;
    for first in (0..count).step_by(BATCH) {
        let tasks = (first..count.min(first + BATCH))
            .into_par_iter()
            .step_by(LINES_PER_TASK);
        for text in tasks.map(lines).collect::<serde_json::Result<Vec<_>>>()? {
            out.write_all(&text[std::mem::take(&mut first_comma)..])?;
        }
    }
    writeln!(out, "\n]}}")
}
