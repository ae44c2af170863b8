//! A rough height for each vector: the temperature of what was tracked, looked up in a profile.

use crate::base::csv_table::Table;
use crate::base::error::{Error, Result};
use crate::base::text::read_text;
use crate::search::Search;
use crate::search::cpu::lanes::{LANE_NUMBERS, load};
use pulp::Simd;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// Above this level the air may warm again, so a temperature no longer gives one height.
const HIGHEST_HPA: f64 = 70.0;

/// Levels of pressure in hPa and temperature in kelvin, from the ground up.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<[f64; 2]>")]
pub struct Profile(Vec<[f64; 2]>);

impl TryFrom<Vec<[f64; 2]>> for Profile {
    type Error = String;

    fn try_from(mut levels: Vec<[f64; 2]>) -> Result<Self, String> {
        if let Some([hpa, kelvin]) =
            levels.iter().find(|[hpa, kelvin]| !(0.001..=1200.0).contains(hpa) || !(120.0..=350.0).contains(kelvin))
        {
            return Err(format!("the level {hpa}, {kelvin} is not a pressure in hPa and a temperature in kelvin"));
        }
        levels.retain(|level| level[0] >= HIGHEST_HPA);
        levels.sort_by(|a, b| b[0].total_cmp(&a[0]));
        if levels.len() < 2 {
            Err(format!("a profile needs temperatures at two levels of {HIGHEST_HPA} hPa or more"))
        } else {
            Ok(Self(levels))
        }
    }
}

impl Profile {
    pub fn read(path: &Path) -> Result<Self> {
        let (pressure, temperature) =
            (["pressure", "pressure_hpa", "pres", "p"], ["temperature", "temperature_k", "temp", "t"]);
        let table = Table::parse(path, &read_text(path)?, &pressure)?;
        let levels = table.numbers(&pressure)?.into_iter().zip(table.numbers(&temperature)?);
        let complete: Vec<_> =
            levels.map(<[f64; 2]>::from).filter(|level| !level[0].is_nan() && !level[1].is_nan()).collect();
        complete.try_into().map_err(|why| Error::file(path, why))
    }

    /// The lowest level that is this cold: the ground if it is colder still, and the coldest level if none is.
    fn pressure(&self, kelvin: f64) -> f64 {
        match self.0.iter().position(|level| level[1] <= kelvin) {
            Some(0) => self.0[0][0],
            Some(n) => {
                let ([below_hpa, below], [above_hpa, above]) = (self.0[n - 1], self.0[n]);
                below_hpa * (above_hpa / below_hpa).powf((below - kelvin) / (below - above))
            }
            None => self.0.iter().min_by(|a, b| a[1].total_cmp(&b[1])).map_or(HIGHEST_HPA, |coldest| coldest[0]),
        }
    }
}

/// In hPa. Without a profile it is the ICAO standard atmosphere's, between sea level and the tropopause.
pub fn pressure(profile: Option<&Profile>, kelvin: f32) -> f32 {
    let standard = || 1013.25 * (kelvin.clamp(216.65, 288.15) / 288.15).powf(5.255_88);
    profile.map_or_else(standard, |profile| profile.pressure(kelvin.into()) as f32)
}

/// The mean of the target's colder pixels, each weighted by its share of the forward leg's correlation.
/// The warm ones also correlate, but they are the ground or the gaps, not the cloud that moved.
pub fn driving_temperature(search: &Search, target: usize, motion: [f32; 2]) -> Option<f32> {
    let (side, later, [x, y]) = (search.spec.target_box, *search.others.last()?, search.grid.start(target));
    let moved = |start: usize, by: f32, size: usize| ((start as f32 + by + 0.5) as usize).min(size - side);
    let (to_x, to_y, stride) = (moved(x, motion[0], later.width()), moved(y, motion[1], later.height()), later.width());
    let boxes = [&search.middle.values()[y * stride + x..], &later.values()[to_y * stride + to_x..]];
    Some(pulp::Arch::new().dispatch(MatchedBoxes { boxes, side, stride })).filter(|kelvin| kelvin.is_finite())
}

struct MatchedBoxes<'a> {
    boxes: [&'a [f32]; 2],
    side: usize,
    stride: usize,
}

impl MatchedBoxes<'_> {
    /// A vector of each box's pixels less its level, with zeros past the end of the row.
    #[inline(always)]
    fn centred<S: Simd>(&self, simd: S, [x, y]: [usize; 2], levels: [f32; 2]) -> [S::f32s; 2] {
        let (zero, numbers) = (simd.splat_f32s(0.0), load::<S>(&LANE_NUMBERS, 0));
        let (inside, mut pair) = (simd.greater_than_f32s(simd.splat_f32s((self.side - x) as f32), numbers), [zero; 2]);
        for ((out, pixels), level) in pair.iter_mut().zip(self.boxes).zip(levels) {
            // A partial load is a call, so it is kept for the frame's last few pixels.
            let pixels = &pixels[y * self.stride + x..];
            let loaded =
                if pixels.len() < S::F32_LANES { simd.partial_load_f32s(pixels) } else { load::<S>(pixels, 0) };
            *out = simd.select_f32s(inside, simd.sub_f32s(loaded, simd.splat_f32s(level)), zero);
        }
        pair
    }
}

impl pulp::WithSimd for MatchedBoxes<'_> {
    type Output = f32;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f32 {
        let (zero, firsts, area) = (simd.splat_f32s(0.0), self.boxes.map(|pixels| pixels[0]), self.side.pow(2) as f32);
        let (mut sums, mut weights, mut moments) = ([zero; 2], zero, zero);
        for x in (0..self.side).step_by(S::F32_LANES) {
            for y in 0..self.side {
                let [own, later] = self.centred(simd, [x, y], firsts);
                sums = [simd.add_f32s(sums[0], own), simd.add_f32s(sums[1], later)];
            }
        }
        let means =
            [firsts[0] + simd.reduce_sum_f32s(sums[0]) / area, firsts[1] + simd.reduce_sum_f32s(sums[1]) / area];
        for x in (0..self.side).step_by(S::F32_LANES) {
            for y in 0..self.side {
                let [own, later] = self.centred(simd, [x, y], means);
                let weight = simd.mul_f32s(simd.min_f32s(own, zero), simd.min_f32s(later, zero));
                (weights, moments) = (simd.add_f32s(weights, weight), simd.mul_add_e_f32s(weight, own, moments));
            }
        }
        let weight = simd.reduce_sum_f32s(weights);
        if weight > 0.0 { means[0] + simd.reduce_sum_f32s(moments) / weight } else { means[0] }
    }
}
