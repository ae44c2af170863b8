//! Natural Earth's 1:50m coastlines (public domain), as the `world-atlas` package encodes them in TopoJSON.

use super::LatLon;
use serde::Deserialize;
use std::sync::LazyLock;

#[derive(Deserialize)]
struct Topology {
    transform: Transform,
    /// Each point is a step from the one before.
    arcs: Vec<Vec<[f64; 2]>>,
}

#[derive(Deserialize)]
struct Transform {
    scale: [f64; 2],
    translate: [f64; 2],
}

pub static COASTLINES: LazyLock<Vec<Vec<LatLon>>> = LazyLock::new(|| {
    let packed = flate2::read::GzDecoder::new(&include_bytes!("../../assets/land-50m.json.gz")[..]);
    let Topology {
        transform: Transform { scale, translate },
        arcs,
    } = serde_json::from_reader(std::io::BufReader::new(packed)).expect("the embedded coastlines are valid");
    let mut lines = Vec::new();
    for arc in arcs {
        let mut at = [0.0; 2];
        let advance = |step: [f64; 2]| {
            at = [at[0] + step[0], at[1] + step[1]];
            LatLon {
                lon: at[0] * scale[0] + translate[0],
                lat: at[1] * scale[1] + translate[1],
            }
        };
        let points: Vec<_> = arc.into_iter().map(advance).collect();
        // Land is stored as polygons, closed along the date line and the pole, where there is no coast.
        lines.extend(
            points
                .split(|point| point.lon.abs() > 179.99 || point.lat < -89.0)
                .map(<[_]>::to_vec),
        );
    }
    lines
});
