//! The elements of 3-10-077, in order. What is not known is missing, and every list that may be empty is.

use super::bits::{Bits, Element};
use crate::base::plane::length;
use crate::geo::{LatLon, Sun};
use crate::image::channel::Channel;
use crate::pipeline::Tracking;
use crate::stage::Inputs;
use crate::winds::{HeightMethod, Tracer, Vector};

use jiff::civil::DateTime;

const fn element(bits: u32, scale: i32, reference: i64) -> Element {
    Element { bits, scale, reference }
}

/// A count, or an entry of a table of codes.
const fn code(bits: u32) -> Element {
    element(bits, 0, 0)
}

const PRESSURE: Element = element(14, -1, 0);
const COMPONENT: Element = element(13, 1, -4096);
const LIGHT_M_S: f64 = 299_792_458.0;
const CROSS_CORRELATION: f64 = 2.0;
const FIRST_GUESS: f64 = 27.0;
const STANDARD_UNCERTAINTY: f64 = 0.0;
/// Table 0-01-044: the index with the forecast test, without it, and the common one.
const INDICES: [f64; 3] = [6.0, 5.0, 4.0];

/// From the WMO's common table C-5.
fn satellite(platform: &str) -> Option<f64> {
    const KNOWN: [(&str, u16); 13] = [
        ("goes16", 270),
        ("goes17", 271),
        ("goes18", 272),
        ("goes19", 273),
        ("himawari8", 173),
        ("himawari9", 174),
        ("meteosat8", 55),
        ("meteosat9", 56),
        ("meteosat10", 57),
        ("meteosat11", 70),
        ("meteosat12", 71),
        ("fy4a", 530),
        ("fy4b", 531),
    ];
    let name = platform.split(' ').next()?.to_lowercase().replace('-', "");
    KNOWN.iter().find(|known| known.0 == name).map(|known| known.1.into())
}

struct Writer<'a> {
    bits: Bits,
    winds: &'a [Vector],
}

impl Writer<'_> {
    fn each(&mut self, element: Element, value: impl Fn(&Vector) -> Option<f32>) {
        self.bits
            .numbers(element, self.winds.iter().map(|wind| value(wind).map(f64::from)));
    }

    fn same(&mut self, element: Element, value: impl Into<Option<f64>>) {
        self.bits.numbers(element, [value.into()]);
    }

    fn missing(&mut self, widths: &[u32]) {
        widths.iter().for_each(|&bits| self.same(code(bits), None));
    }

    fn empty_list(&mut self) {
        self.same(code(8), 0.0);
    }
}

pub fn encode(tracking: &Tracking, time: DateTime, winds: &[Vector]) -> Vec<u8> {
    let mut out = Writer {
        bits: Bits::default(),
        winds,
    };
    instrument(&mut out, tracking);
    wind(&mut out, tracking, time);
    // Other heights, the images, and each leg's vector.
    (0..3).for_each(|_| out.empty_list());
    model(&mut out);
    quality(&mut out, tracking);
    out.bits.bytes
}

fn instrument(out: &mut Writer, tracking: &Tracking) {
    let (middle, wavelength) = (
        tracking.scene.middle(),
        crate::sky::wavelength_of(&Inputs::new(&tracking.scene, &tracking.table)),
    );
    // The centre and its part.
    out.missing(&[8, 8]);
    out.bits.text(concat!("Neph ", env!("CARGO_PKG_VERSION")), 12);
    // The database.
    out.missing(&[14]);
    out.same(code(10), middle.metadata.platform.as_deref().and_then(satellite));
    out.same(
        element(26, -8, 0),
        wavelength.map(|micrometres| LIGHT_M_S / (micrometres * 1e-6)),
    );
    // The platform's heading.
    out.missing(&[9]);
    let sides = tracking
        .scene
        .navigation()
        .and_then(|navigation| navigation.pixel_sides_m(middle.size().map(|side| side as f64 / 2.0)));
    let pixel = sides.map(|(on_ground, at_nadir)| at_nadir.unwrap_or(on_ground));
    (0..2).for_each(|_| out.same(element(22, 2, 0), pixel));
    (0..2).for_each(|_| {
        out.same(
            code(18),
            pixel.map(|metres| metres * tracking.targets().spec.target_box as f64),
        )
    });
    // Table 0-02-161, whose bits count from the highest: 12 is a cloudy target, and 13 a low inversion.
    out.each(code(16), |wind| {
        let flags = [
            (12, wind.tracer == Some(Tracer::Cloud)),
            (13, wind.height_method == Some(HeightMethod::Inversion)),
        ];
        Some(
            flags
                .into_iter()
                .map(|(bit, is_set)| f32::from(u16::from(is_set) << (16 - bit)))
                .sum(),
        )
    });
    out.same(code(3), CROSS_CORRELATION);
    // Table 0-02-023.
    out.each(code(4), |wind| match (Channel::at(wavelength), wind.tracer) {
        (Channel::WaterVapour, Some(Tracer::Cloud)) => Some(3.0),
        (Channel::WaterVapour, Some(Tracer::ClearAir)) => Some(5.0),
        (Channel::WaterVapour, None) => Some(7.0),
        _ => Some(1.0),
    });
}

fn wind(out: &mut Writer, tracking: &Tracking, time: DateTime) {
    let sun = tracking.scene.middle().metadata.time.map(Sun::at);
    // Land or sea.
    out.missing(&[2]);
    out.each(code(2), |wind| {
        Some(f32::from(
            sun?.elevation(LatLon {
                lat: wind.lat?.into(),
                lon: wind.lon?.into(),
            }) > 0.0,
        ))
    });
    // The grid point.
    out.missing(&[24]);
    out.each(element(25, 5, -9_000_000), |wind| wind.lat);
    out.each(element(26, 5, -18_000_000), |wind| wind.lon);
    out.same(code(12), f64::from(time.year()));
    for (bits, part) in [
        (4, time.month()),
        (6, time.day()),
        (5, time.hour()),
        (6, time.minute()),
        (6, time.second()),
    ] {
        out.same(code(bits), f64::from(part));
    }
    // A displacement from that time.
    out.missing(&[15]);
    // Table 0-02-162.
    out.each(code(6), |wind| {
        wind.height_method.map(|method| match method {
            HeightMethod::Window => 1.0,
            HeightMethod::WaterVapour => 2.0,
            HeightMethod::Intercept => 3.0,
            HeightMethod::Inversion => 16.0,
        })
    });
    out.each(PRESSURE, |wind| Some(100.0 * wind.pressure?));
    // North is 360, and 0 is a calm.
    out.each(code(9), |wind| {
        Some(if wind.direction? < 0.5 && wind.speed? >= 0.05 {
            360.0
        } else {
            wind.direction?
        })
    });
    out.each(element(12, 1, 0), |wind| wind.speed);
    out.each(COMPONENT, |wind| wind.u);
    out.each(COMPONENT, |wind| wind.v);
    out.each(element(12, 1, 0), |wind| wind.temperature);
    // The height in metres.
    out.missing(&[11]);
    out.each(element(15, 2, -9000), |wind| wind.zenith);
    out.each(code(9), |wind| Some(wind.layer.unwrap_or(1).into()));
}

fn model(out: &mut Writer) {
    // Its centre.
    out.missing(&[8]);
    out.same(code(5), FIRST_GUESS);
    out.each(PRESSURE, |wind| Some(100.0 * wind.model_u.and(wind.pressure)?));
    out.each(COMPONENT, |wind| wind.model_u);
    out.each(COMPONENT, |wind| wind.model_v);
    // A forecast's wind, and that at the level of best fit.
    out.missing(&[5, 14, 13, 13, 5, 12, 14, 13, 13, 12]);
}

fn quality(out: &mut Writer, tracking: &Tracking) {
    for (nth, application) in INDICES.into_iter().enumerate() {
        out.same(code(8), application);
        out.each(code(7), |wind| {
            Some(100.0 * if nth == 0 { wind.qi_with_forecast } else { wind.qi }?)
        });
    }
    // A fourth index.
    out.missing(&[8, 7]);
    out.same(code(5), STANDARD_UNCERTAINTY);
    out.each(PRESSURE, |wind| Some(100.0 * wind.pressure_error?));
    for axis in 0..2 {
        out.each(COMPONENT, |wind| speed_error(tracking, wind, axis));
    }
    // The end of the uncertainties, and the flags of an alternative channel.
    out.missing(&[5, 24]);
    out.each(code(7), |wind| Some(100.0 * wind.cloud_amount?));
    // The cloud's type and phase, and its retrievals.
    out.missing(&[6, 3]);
    out.empty_list();
    // The end of their statistics.
    out.missing(&[6]);
}

/// The standard deviation of u or of v.
fn speed_error(tracking: &Tracking, wind: &Vector, axis: usize) -> Option<f32> {
    let (navigation, error, intervals) = (
        tracking.scene.navigation()?,
        wind.uncertainty?,
        tracking.scales().intervals_s.as_ref()?,
    );
    let metres = |by: [f32; 2]| Some(navigation.travel(wind.position(), by.map(f64::from))?[axis] as f32);
    let (across, down) = (metres([error.sigma_x, 0.0])?, metres([0.0, error.sigma_y])?);
    let seconds = intervals.iter().sum::<f64>() / intervals.len() as f64;
    Some(
        length([
            across + error.correlation * down,
            down * (1.0 - error.correlation.powi(2)).sqrt(),
        ]) / seconds as f32,
    )
}
