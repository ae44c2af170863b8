//! Doubts what a file says when no real image could be so, and names what to look at.

use crate::base::statistics::{median, three_figures};
use crate::geo::Navigation;
use crate::image::frame::Metadata;
use crate::image::raster::Raster;

/// No map has pixels as small as the first, and only a drone's as small as the second.
const IMPOSSIBLE_PIXEL_M: f64 = 0.008;
const UNLIKELY_PIXEL_M: f64 = 0.1;
const UNLIKELY_LARGE_PIXEL_M: f64 = 600e3;
/// No map is used where it shows the ground at this many times its size.
const COLLAPSED_SCALE: f64 = 25.0;

/// A value at the end of the range is suspect if it fills this share of the frame, ...
const FILL_SHARE: f32 = 0.2;
/// ... and is this many times the other values' range away from them. Dry ground on a radar is nearer.
const FILL_DISTANCE: f32 = 2.0;
/// These are suspect wherever the others lie, if they fill half of it.
const ENDS_OF_TYPES: [f32; 4] = [255.0, 65_535.0, 32_767.0, -32_768.0];

const KELVIN: std::ops::RangeInclusive<f32> = 100.0..=500.0;

pub fn check(raster: &Raster, metadata: &mut Metadata) {
    if let Some(navigation) = metadata.navigation.clone() {
        let suspect = format!("check {}", metadata.placed_by);
        match doubt(&navigation, [raster.width(), raster.height()]) {
            Ok(doubt) => metadata
                .warnings
                .extend(doubt.map(|doubt| format!("{doubt}; {suspect}"))),
            Err(fault) => {
                metadata.navigation = None;
                metadata.navigate(Err(format!("{fault} ({suspect})")), "");
            }
        }
    }
    metadata.warnings.extend(undeclared_fill(raster));
    if metadata.is_kelvin() && raster.range().is_some() && !KELVIN.contains(&raster.level()) {
        let usual = three_figures(raster.level().into());
        let doubt =
            "is no temperature of the Earth's, so its heights are wrong; check units, scale_factor and add_offset";
        metadata.warnings.push(format!("its usual value of {usual} K {doubt}"));
    }
    if metadata.is_celsius() {
        metadata
            .warnings
            .push("its values are in degrees Celsius, and heights need kelvin".into());
    }
}

/// An error if the navigation cannot be right.
fn doubt(navigation: &Navigation, size: [usize; 2]) -> Result<Option<String>, String> {
    let sides: Vec<_> = Navigation::probes(size)
        .filter_map(|pixel| navigation.pixel_sides_m(pixel))
        .collect();
    let Some(&(_, on_map)) = sides.first() else {
        let corners = [[0, 0], [size[0] - 1, 0], [0, size[1] - 1], [size[0] - 1, size[1] - 1]];
        let touches_earth = corners
            .iter()
            .any(|corner| navigation.locate(corner.map(|at| at as f64)).is_some());
        return if touches_earth {
            Ok(None)
        } else {
            Err("its grid lies off the Earth".into())
        };
    };
    let on_ground = median(&sides.iter().map(|side| side.0).collect::<Vec<_>>());
    let across = format!("its pixels are {} m across on the ground", three_figures(on_ground));
    match on_ground {
        _ if on_map.is_some_and(|on_map| on_map > COLLAPSED_SCALE * on_ground) => {
            Err(format!("its grid collapses on a pole, where {across}"))
        }
        ..IMPOSSIBLE_PIXEL_M => Err(across),
        ..UNLIKELY_PIXEL_M | UNLIKELY_LARGE_PIXEL_M.. => Ok(Some(across)),
        _ => Ok(None),
    }
}

fn undeclared_fill(raster: &Raster) -> Option<String> {
    let (sample, (low, high)) = (raster.sample(), raster.range()?);
    [low, high].into_iter().find_map(|end| {
        let others = || sample.iter().copied().filter(|&value| value != end);
        let share = 1.0 - others().count() as f32 / sample.len() as f32;
        if share < FILL_SHARE {
            return None;
        }
        let (least, most) = (others().reduce(f32::min)?, others().reduce(f32::max)?);
        let is_far = (least - end).max(end - most) > FILL_DISTANCE * (most - least);
        let is_suspect = is_far || (share >= 0.5 && ENDS_OF_TYPES.contains(&end));
        (is_suspect && least < most).then(|| {
            format!(
                "{:.0} % of its pixels hold the extreme value {end}, which looks like a fill value that no _FillValue \
                 or nodata declares; if so, give --fill {end}",
                100.0 * share
            )
        })
    })
}
