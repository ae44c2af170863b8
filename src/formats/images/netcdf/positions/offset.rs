//! How far a file's projection puts its pixels from the places that it gives them.

use crate::geo::{LatLon, Navigation, metres_between};

/// Places may be off by this share of a pixel, since some files give those of its corner, or by so many metres.
const MOST_OFF_PX: f64 = 0.75;
const MOST_OFF_M: f64 = 100.0;

#[derive(Clone, Copy)]
pub struct Offset {
    pub metres: f64,
    pub pixels: f64,
}

/// The greatest, of some pixels with their own places. `None` if they agree, and infinite if it has none of them on the Earth.
pub fn offset_of(navigation: &Navigation, probes: impl IntoIterator<Item = ([usize; 2], LatLon)>) -> Option<Offset> {
    let at = |(pixel, own): ([usize; 2], LatLon)| {
        let pixel = pixel.map(|at| at as f64);
        let metres = metres_between(navigation.locate(pixel)?, own);
        // Near the rim of a disk, a pixel is far longer one way.
        let [across, down] = [[1.0, 0.0], [0.0, 1.0]].map(|step| navigation.travel(pixel, step));
        let side_m = f64::max(across?[0].hypot(across?[1]), down?[0].hypot(down?[1]));
        let pixels = metres / side_m;
        Some(Offset { metres, pixels })
    };
    let offsets = Vec::from_iter(probes.into_iter().map(at));
    if offsets.len() > 1 && offsets.iter().all(Option::is_none) {
        let (metres, pixels) = (f64::INFINITY, f64::INFINITY);
        return Some(Offset { metres, pixels });
    }
    let is_off = |offset: &Offset| offset.metres > MOST_OFF_M && offset.pixels > MOST_OFF_PX;
    (offsets.into_iter().flatten().filter(is_off)).max_by(|a, b| a.pixels.total_cmp(&b.pixels))
}
