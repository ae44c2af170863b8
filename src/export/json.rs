//! The JSON result: how it was made, then one line for each vector.

use super::Provenance;
use crate::base::json::FORMAT;
use crate::base::json::to_map;
use crate::pipeline::tracking::Tracking;
use rayon::prelude::*;
use serde_json::{Map, Value, json};
use std::io::{self, Write};

/// Vectors turned into text at a time, on all cores.
const BATCH: usize = 1 << 14;

pub fn header(tracking: &Tracking) -> Map<String, Value> {
    let (run, grid, middle) = (&tracking.run, tracking.motion.grid, tracking.scene.middle());
    let mut timings = to_map(&run.timings);
    timings.extend(to_map(&json!({ "fit_ms": run.fit_ms, "vectors_ms": run.vectors_ms })));
    let counts: Map<_, _> =
        tracking.counts().iter().map(|(status, count)| (status.name().to_owned(), json!(count))).collect();
    let mut header = to_map(&json!({ "format": FORMAT }));
    header.extend(to_map(&Provenance::of(tracking)));
    header.extend(to_map(&json!({
        "title": tracking.scene.title(),
        "simulated": tracking.scene.truth.is_some(),
        "width": middle.size()[0],
        "height": middle.size()[1],
        "units": middle.metadata.units,
        "projection": tracking.scene.navigation().map(|navigation| &navigation.definition),
        "intervals_s": tracking.scales.intervals_s,
        "grid": { "columns": grid.columns, "rows": grid.rows, "step": grid.step },
        "max_speed": tracking.fastest().1,
        "engine": run.engine,
        "adapter": run.adapter,
        "schedule": run.schedule,
        "timings": timings,
        "counts": counts,
        "warnings": tracking.warnings(),
    })));
    header
}

pub fn write(tracking: &Tracking, out: &mut dyn Write) -> io::Result<()> {
    write_with_list(&header(tracking), "vectors", tracking.vectors(), out, |vector, text| {
        serde_json::to_writer(text, vector)
    })
}

/// Writes an object whose last member is a long list, an item to a line.
pub fn write_with_list<T: Sync>(
    header: &Map<String, Value>,
    name: &str,
    items: &[T],
    out: &mut dyn Write,
    to_text: impl Fn(&T, &mut Vec<u8>) -> serde_json::Result<()> + Sync,
) -> io::Result<()> {
    let header = serde_json::to_string_pretty(header)?;
    write!(out, "{},\n  \"{name}\": [", header.trim_end_matches('}').trim_end())?;
    let lines = |items: &[T]| {
        items.iter().try_fold(Vec::new(), |mut text, item| {
            text.extend(b",\n");
            to_text(item, &mut text).map(|()| text)
        })
    };
    let mut first_comma = 1;
    for batch in items.chunks(BATCH) {
        for text in batch.par_chunks(512).map(lines).collect::<serde_json::Result<Vec<_>>>()? {
            out.write_all(&text[std::mem::take(&mut first_comma)..])?;
        }
    }
    writeln!(out, "\n]}}")
}
