//! What GOES-R ABI files add to CF: bands, and the calibration of L1b radiance.

use super::dataset::{Attributes, Dataset};
use crate::formats::images::Fault;
use crate::image::frame::Metadata;

fn is_abi(dataset: &Dataset) -> bool {
    dataset.variable("goes_imager_projection").is_some()
}

/// In a multi-band file that is the clean infrared window.
pub fn obvious_variable<'a>(dataset: &Dataset, names: &'a [String]) -> Option<&'a String> {
    names
        .iter()
        .find(|name| is_abi(dataset) && ["Rad", "CMI", "CMI_C13"].contains(&name.as_str()))
}

/// Lets `8` or `C08` stand for `CMI_C08`.
pub fn variable_for<'a>(names: &'a [String], wanted: &'a str) -> &'a str {
    let band = wanted
        .trim_start_matches(['C', 'c'])
        .parse::<u8>()
        .map(|band| format!("CMI_C{band:02}"));
    names
        .iter()
        .find(|name| band.as_ref() == Ok(name))
        .map_or(wanted, String::as_str)
}

/// Marks as missing what the quality flags call absent, or taken with the focal plane too warm. What is out of range,
/// as a few fires are, holds the end of the range and stays; unless there is much of it, which gives a warning.
pub fn apply_flags(
    dataset: &Dataset,
    path: &str,
    indices: &[Option<u64>],
    values: &mut [f32],
) -> Result<Option<String>, Fault> {
    const OUT_OF_RANGE: f32 = 2.0;
    const UNUSABLE: [f32; 2] = [3.0, 4.0];
    const ONE_IN_SO_MANY: usize = 1000;
    let suffix = path
        .strip_prefix("CMI")
        .or(path.strip_prefix("Rad"))
        .filter(|_| is_abi(dataset));
    let shape_of = |path: &str| dataset.variable(path).map(|variable| variable.shape());
    let Some(name) = suffix
        .map(|suffix| format!("DQF{suffix}"))
        .filter(|flags| shape_of(flags) == shape_of(path))
    else {
        return Ok(None);
    };
    let (_, _, flags) = dataset.image(&name, indices, |flag| flag)?;
    let clipped = flags.iter().filter(|&&flag| flag == OUT_OF_RANGE).count();
    let is_much = clipped * ONE_IN_SO_MANY > flags.len();
    for (value, flag) in values.iter_mut().zip(flags) {
        if UNUSABLE.contains(&flag) || (is_much && flag == OUT_OF_RANGE) {
            *value = f32::NAN;
        }
    }
    Ok(is_much.then(|| format!("{name} says that {clipped} pixels are out of range, so they are missing")))
}

pub enum Calibration {
    None,
    /// fk1, fk2, bc1 and bc2.
    Planck([f64; 4]),
    Reflectance(f64),
}

impl Calibration {
    /// Also names the satellite, the band and the calibrated units.
    pub fn of(dataset: &Dataset, path: &str, metadata: &mut Metadata) -> Result<Self, Fault> {
        if !is_abi(dataset) {
            return Ok(Self::None);
        }
        metadata.platform = dataset.root.text("platform_ID").map(|id| id.replacen('G', "GOES-", 1));
        if let Some(suffix) = path.strip_prefix("CMI").or(path.strip_prefix("Rad")) {
            let [band, wavelength] =
                ["band_id", "band_wavelength"].map(|name| dataset.scalar(&format!("{name}{suffix}")));
            if let Some((band, wavelength)) = band.zip(wavelength) {
                metadata.channel = Some(format!("band {band} ({wavelength:.1} µm)"));
            }
        }
        if path != "Rad" {
            return Ok(Self::None);
        }
        let constant = |name: &str| dataset.scalar(name).filter(|&value| value != -999.0);
        let from_sun =
            || Some(std::f64::consts::PI * constant("earth_sun_distance_anomaly_in_AU")?.powi(2) / constant("esun")?);
        let (calibration, units) = match ["planck_fk1", "planck_fk2", "planck_bc1", "planck_bc2"].map(constant) {
            [Some(fk1), Some(fk2), Some(bc1), Some(bc2)] => (Self::Planck([fk1, fk2, bc1, bc2]), "K"),
            _ => (
                Self::Reflectance(
                    from_sun()
                        .or(constant("kappa0"))
                        .ok_or("it has ABI radiances but no constants to calibrate them")?,
                ),
                "1",
            ),
        };
        metadata.units = Some(units.into());
        Ok(calibration)
    }

    pub fn apply(&self, value: f64) -> f64 {
        match *self {
            Self::None => value,
            // No temperature gives such a radiance: it is noise in very cold cloud, and counts as missing.
            Self::Planck(_) if value <= 0.0 => f64::NAN,
            Self::Planck([fk1, fk2, bc1, bc2]) => (fk2 / (fk1 / value).ln_1p() - bc1) / bc2,
            Self::Reflectance(factor) => value * factor,
        }
    }
}
