//! Tracks as GeoJSON lines, or as a CSV row for every point.

use super::json::write_with_list;
use crate::base::atomic;
use crate::base::error::Result;
use crate::base::json::{FORMAT, to_map};
use crate::products::tracks::{Point, Track};
use serde_json::{Value, json};
use std::path::Path;

/// Its coordinates are columns and rows unless `is_placed`.
pub fn write_geojson(tracks: &[Track], is_placed: bool, command: &str, path: &Path) -> Result<()> {
    let header = json!({
        "type": "FeatureCollection",
        "format": FORMAT,
        "version": env!("CARGO_PKG_VERSION"),
        "command": command,
        "coordinates_are": if is_placed { "longitude and latitude" } else { "pixels" },
    });
    let feature = |nth: usize| {
        let Track { points, end } = &tracks[nth];
        let each = |value: fn(&Point) -> Value| points.iter().map(value).collect::<Vec<_>>();
        let mut coordinates: Vec<[f64; 2]> = match is_placed {
            true => points
                .iter()
                .filter_map(|point| point.place)
                .map(|place| [place.lon, place.lat])
                .collect(),
            false => points.iter().map(|point| point.position.map(f64::from)).collect(),
        };
        // A line that crosses the date line goes on past it, and not back round the globe.
        for nth in (1..coordinates.len()).filter(|_| is_placed) {
            coordinates[nth][0] -= 360.0 * ((coordinates[nth][0] - coordinates[nth - 1][0]) / 360.0).round();
        }
        let geometry = match &coordinates[..] {
            [] => Value::Null,
            [only] => json!({ "type": "Point", "coordinates": only }),
            line => json!({ "type": "LineString", "coordinates": line }),
        };
        json!({ "type": "Feature", "geometry": geometry, "properties": {
            "track": nth + 1,
            "reason": end.name(),
            "first_frame": points[0].frame + 1,
            "x": each(|point| point.position[0].into()),
            "y": each(|point| point.position[1].into()),
            "times": each(|point| json!(point.time)),
        }})
    };
    atomic::write(path, |out| {
        write_with_list(&to_map(&header), "features", tracks.len(), out, |nth, text| {
            serde_json::to_writer(text, &feature(nth))
        })
    })
}

/// The motion in a row is on to the track's next point.
pub fn write_csv(tracks: &[Track], command: &str, path: &Path) -> Result<()> {
    atomic::write(path, |out| {
        let (mut writer, mut command) = (
            csv::WriterBuilder::new().has_headers(false).from_writer(out),
            Some(command),
        );
        writer.write_record([
            "track", "frame", "time", "x", "y", "lat", "lon", "dx", "dy", "u", "v", "reason", "command",
        ])?;
        for (number, Track { points, end }) in (1..).zip(tracks) {
            for (
                nth,
                Point {
                    frame,
                    time,
                    position,
                    place,
                    wind,
                },
            ) in points.iter().enumerate()
            {
                let motion = [0, 1].map(|axis| Some(points.get(nth + 1)?.position[axis] - position[axis]));
                let (place, wind) = (
                    [place.map(|it| it.lat), place.map(|it| it.lon)],
                    [0, 1].map(|axis| wind.map(|it| it[axis])),
                );
                writer.serialize((
                    number,
                    frame + 1,
                    time,
                    position,
                    place,
                    motion,
                    wind,
                    end.name(),
                    command.take().unwrap_or("-"),
                ))?;
            }
        }
        writer.flush()
    })
}
