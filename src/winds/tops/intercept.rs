//! The temperature of thin cloud. As a cloud's emissivity varies, its radiances in the two channels run along a line,
//! which ends at those of opaque cloud. High up, that has the same brightness temperature in both.

use super::{HeightMethod, Pixels, Top};
use crate::base::eight::Eight;
use crate::base::plane::length;
use crate::sky::{Planck, Radiances};

/// Water vapour sees the cloud if the two channels' detail is this alike.
const LEAST_CORRELATION: f32 = 0.5;
/// Neighbouring pixels of detail share their errors.
const PIXELS_A_GRAIN: f32 = 6.0;
/// No cloud top is colder.
const COLDEST_K: f32 = 180.0;
const LEAST_ERROR_K: f32 = 0.7;
/// A line that runs nearly along the curve of opaque cloud meets it anywhere.
const MOST_ERROR_K: f32 = 10.0;
/// Cloud within the moist air barely shows in water vapour, and its line is level, with an end at that air's
/// temperature. So an end that is far colder than the window must be some way colder than that too.
const FAR_COLDER_K: f32 = 10.0;
const LEAST_DEPTH_K: f32 = 2.0;
const NEWTON_STEPS: usize = 3;

/// Through the drivers' radiances.
pub struct Line {
    /// In the window, and in water vapour.
    through: [f32; 2],
    /// The window's change for each of water vapour's, and its standard deviation.
    slope: f32,
    error: f32,
}

impl Line {
    /// The slope is of the detail, in which what lies under the cloud counts least. Each channel's is set against the
    /// water vapour of the other frames where the cloud went, so that noise and anything that moves otherwise drop out.
    #[inline(always)]
    pub fn of(pixels: &Pixels, radiances: &Radiances) -> Option<Self> {
        let (footprint, start) = (pixels.footprint, pixels.footprint.start(pixels.corner));
        let (first, last) = (
            footprint.moved(pixels.corner, pixels.offsets[0])?,
            footprint.moved(pixels.corner, pixels.offsets[1])?,
        );
        let (earlier, later) = (&radiances.others[0], &radiances.others[radiances.others.len() - 1]);
        let mut sums = [Eight::ZERO; 10];
        for (&offset, &bits) in footprint
            .offsets
            .iter()
            .zip(pixels.drivers)
            .filter(|(_, bits)| **bits != 0)
        {
            let (is_driver, at) = (Eight::of_bits(bits), start + offset);
            let moved = (first.run(earlier, offset) + last.run(later, offset)) * is_driver;
            let (window, vapour) = (
                Eight::load(&radiances.details[0], at) * is_driver,
                Eight::load(&radiances.details[1], at),
            );
            let (with_window, with_vapour) = (window * moved, vapour * moved);
            let weight = (vapour * vapour).only(window * window);
            sums[0] += with_window;
            sums[1] += with_vapour;
            sums[2] += window * window;
            sums[3] += moved * moved;
            sums[4] += with_window * with_window;
            sums[5] += with_window * with_vapour;
            sums[6] += with_vapour * with_vapour;
            sums[7] += weight;
            sums[8] += (weight * Eight::load(&radiances.levels[0], at)).only(weight);
            sums[9] += (weight * Eight::load(&radiances.levels[1], at)).only(weight);
        }
        let [
            with_window,
            with_vapour,
            window_squares,
            moved_squares,
            first,
            mixed,
            second,
            weight,
            window,
            vapour,
        ] = sums.map(Eight::sum);
        let slope = with_window / with_vapour;
        let misfit = (first - 2.0 * slope * mixed + slope * slope * second).max(0.0);
        let is_seen =
            with_window > LEAST_CORRELATION * window_squares.sqrt() * moved_squares.sqrt() && with_vapour > 0.0;
        is_seen.then_some(Self {
            through: [window / weight, vapour / weight],
            slope,
            error: (PIXELS_A_GRAIN * misfit).sqrt() / with_vapour,
        })
    }

    /// The temperature at which it meets the curve of opaque cloud, and its standard deviation. The curve is concave,
    /// so Newton's steps come down to that without passing it.
    fn end(&self, [window, vapour]: [Planck; 2]) -> Option<(f32, f32)> {
        let (mut radiance, mut closing) = (self.through[1], 0.0);
        for _ in 0..NEWTON_STEPS {
            let on_curve = window.radiance(vapour.temperature(radiance));
            let above = self.through[0] + self.slope * (radiance - self.through[1]) - on_curve;
            closing = self.slope - window.kelvins / vapour.kelvins * on_curve / radiance;
            radiance -= above.max(0.0) / closing;
        }
        let kelvin = vapour.temperature(radiance);
        let error = (self.through[1] - radiance) * self.error / closing / radiance * kelvin * kelvin / vapour.kelvins;
        (closing > 0.0 && kelvin >= COLDEST_K && error <= MOST_ERROR_K).then_some((kelvin, error))
    }

    /// `opaque` is what the window alone gives.
    pub fn corrected(&self, opaque: Top, radiances: &Radiances) -> Top {
        let in_vapour = radiances.channels[1].temperature(self.through[1]);
        let (kelvin, error, method) = match self.end(radiances.channels) {
            Some((kelvin, _)) if opaque.kelvin - kelvin > FAR_COLDER_K && in_vapour - kelvin < LEAST_DEPTH_K => {
                return opaque;
            }
            Some((kelvin, error)) => (kelvin, length([error, LEAST_ERROR_K]), HeightMethod::Intercept),
            // Cloud that water vapour sees is at least as cold as it looks there.
            None => (
                in_vapour,
                length([(opaque.kelvin - in_vapour) / 4.0, LEAST_DEPTH_K]),
                HeightMethod::WaterVapour,
            ),
        };
        if kelvin < opaque.kelvin {
            Top {
                kelvin,
                error,
                method,
                ..opaque
            }
        } else {
            opaque
        }
    }
}
