//! CSV and GeoJSON: a row or a point for every target, and for every second layer.

use super::columns::{COLUMNS, LABELS};
use super::json::More;
use super::{command_line, json};
use crate::pipeline::Tracking;
use crate::winds::Vector;
use serde::Serialize;
use serde::ser::SerializeMap;
use std::io::{self, Write};

/// The command stands in the first row of the last column, since a comment line would trip plain readers.
/// Dashes fill the rest, or pandas would warn of mixed types.
pub fn write_csv(tracking: &Tracking, out: &mut dyn Write) -> io::Result<()> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(out);
    let (more, time) = (tracking.more_columns(), tracking.scene.middle().metadata.time);
    let time = Vec::from_iter(time.map(|time| time.to_string()));
    let numbers = COLUMNS
        .iter()
        .map(|column| column.name)
        .chain(more.iter().map(|column| column.name));
    let names = ["x", "y", "status"]
        .into_iter()
        .chain(numbers)
        .chain(LABELS.map(|label| label.name))
        .chain(["layer"])
        .chain(time.iter().map(|_| "time"))
        .chain(["command"]);
    writer.write_record(names)?;
    let mut command = Some(command_line(tracking));
    let rows = tracking.rows();
    for target in super::flat_rows(tracking) {
        let vector = rows.row(target);
        let mut values: Vec<_> = COLUMNS.iter().map(|column| (column.value)(&vector)).collect();
        values.extend(more.iter().map(|column| column.values[target].get()));
        writer.serialize((
            vector.x,
            vector.y,
            vector.status,
            values,
            LABELS.map(|label| label.of(&vector)),
            vector.layer.unwrap_or(1),
            &time,
            command.take().as_deref().unwrap_or("-"),
        ))?;
    }
    writer.flush()
}

struct Properties<'a> {
    vector: &'a Vector,
    more: More<'a>,
}

impl Serialize for Properties<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (vector, mut map) = (self.vector, serializer.serialize_map(None)?);
        map.serialize_entry("x", &vector.x)?;
        map.serialize_entry("y", &vector.y)?;
        map.serialize_entry("status", &vector.status)?;
        for column in COLUMNS {
            (column.value)(vector).map_or(Ok(()), |value| map.serialize_entry(column.name, &value))?;
        }
        self.more
            .present()
            .try_for_each(|(name, value)| map.serialize_entry(name, &value))?;
        for label in LABELS {
            label
                .of(vector)
                .map_or(Ok(()), |name| map.serialize_entry(label.name, name))?;
        }
        map.serialize_entry("layer", &vector.layer.unwrap_or(1))?;
        map.end()
    }
}

#[derive(Serialize)]
#[serde(tag = "type")]
struct Point {
    coordinates: [f32; 2],
}

#[derive(Serialize)]
#[serde(tag = "type")]
struct Feature<'a> {
    /// Null for a target in space.
    geometry: Option<Point>,
    properties: Properties<'a>,
}

pub fn write_geojson(tracking: &Tracking, out: &mut dyn Write) -> io::Result<()> {
    let mut header = serde_json::Map::from_iter([("type".into(), "FeatureCollection".into())]);
    header.extend(json::header(tracking, super::Provenance::of(tracking)));
    let (rows, more) = (tracking.rows(), tracking.more_columns());
    let kept = super::flat_rows(tracking);
    json::write_with_list(&header, "features", kept.len(), out, |nth, text| {
        let (target, vector) = (kept[nth], &rows.row(kept[nth]));
        let geometry = vector.lon.zip(vector.lat).map(|(lon, lat)| Point {
            coordinates: [lon, lat],
        });
        serde_json::to_writer(
            text,
            &Feature {
                geometry,
                properties: Properties {
                    vector,
                    more: More { columns: &more, target },
                },
            },
        )
    })
}
