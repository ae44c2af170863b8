//! A vector as a flat row of numbers, for the formats that cannot nest.

use crate::base::named::Named;
use crate::motion::Placed;
use crate::winds::{HeightMethod, Tracer, Vector};

pub struct Column {
    pub name: &'static str,
    /// In UDUNITS spelling. `None` stands for the image's own units.
    pub units: Option<&'static str>,
    pub standard_name: Option<&'static str>,
    pub long_name: &'static str,
    pub value: fn(&Vector) -> Option<f32>,
}

const fn column(
    name: &'static str,
    units: &'static str,
    long_name: &'static str,
    value: fn(&Vector) -> Option<f32>,
) -> Column {
    Column {
        name,
        units: Some(units),
        standard_name: None,
        long_name,
        value,
    }
}

const fn standard(
    name: &'static str,
    units: &'static str,
    standard_name: &'static str,
    value: fn(&Vector) -> Option<f32>,
) -> Column {
    Column {
        standard_name: Some(standard_name),
        ..column(name, units, standard_name, value)
    }
}

/// Those after `x`, `y` and `status`.
pub const COLUMNS: &[Column] = &[
    column("dx", "1", "pixels along a row in the mean frame interval", |v| v.dx),
    column("dy", "1", "pixels down a column in the mean frame interval", |v| v.dy),
    standard("lat", "degrees_north", "latitude", |v| v.lat),
    standard("lon", "degrees_east", "longitude", |v| v.lon),
    standard("u", "m s-1", "eastward_wind", |v| v.u),
    standard("v", "m s-1", "northward_wind", |v| v.v),
    standard("speed", "m s-1", "wind_speed", |v| v.speed),
    standard("direction", "degree", "wind_from_direction", |v| v.direction),
    column("qi", "1", "quality index without forecast or pressure test", |v| v.qi),
    column(
        "temperature",
        "K",
        "brightness temperature of the pixels that drove the match",
        |v| v.temperature,
    ),
    column("pressure", "hPa", "pressure assigned to the wind", |v| v.pressure),
    column("sigma_x", "1", "standard deviation of dx", |v| {
        Some(v.uncertainty?.sigma_x)
    }),
    column("sigma_y", "1", "standard deviation of dy", |v| {
        Some(v.uncertainty?.sigma_y)
    }),
    column("correlation", "1", "correlation of the errors in dx and dy", |v| {
        Some(v.uncertainty?.correlation)
    }),
    column(
        "unrefined_legs",
        "1",
        "legs whose refinement diverged, so that the peak stands",
        |v| {
            v.legs()
                .map(|leg| Some(f32::from(leg.placed? == Placed::Peak)))
                .reduce(|a, b| Some(a? + b?))?
        },
    ),
    column("backward_dx", "1", "pixels along a row from the earlier frame", |v| {
        Some(v.backward?.dx)
    }),
    column("backward_dy", "1", "pixels down a column from the earlier frame", |v| {
        Some(v.backward?.dy)
    }),
    column("backward_score", "1", "correlation with the earlier frame", |v| {
        Some(v.backward?.score)
    }),
    column("forward_dx", "1", "pixels along a row to the later frame", |v| {
        Some(v.forward?.dx)
    }),
    column("forward_dy", "1", "pixels down a column to the later frame", |v| {
        Some(v.forward?.dy)
    }),
    column("forward_score", "1", "correlation with the later frame", |v| {
        Some(v.forward?.score)
    }),
    Column {
        units: None,
        ..column("contrast", "", "standard deviation of the target box", |v| v.contrast)
    },
    column("leg_difference", "1", "pixels between the two legs", |v| {
        v.leg_difference
    }),
    standard("zenith", "degree", "sensor_zenith_angle", |v| v.zenith),
    column("peak_ratio", "1", "best score over the runner-up peak's", |v| {
        v.peak_ratio
    }),
    column("median_residual", "1", "residual of the normalised median test", |v| {
        v.median_residual
    }),
    column(
        "stationary",
        "1",
        "1 if the motion is under the stationary threshold",
        |v| v.stationary.map(f32::from),
    ),
    column("pressure_error", "hPa", "standard deviation of the pressure", |v| {
        v.pressure_error
    }),
    column(
        "height_at_limit",
        "1",
        "1 if the pressure is that of the tropopause or of the last level",
        |v| v.height_at_limit.map(f32::from),
    ),
    column("qi_with_forecast", "1", "quality index with the forecast test", |v| {
        v.qi_with_forecast
    }),
    column("model_u", "m s-1", "the model's eastward wind at that pressure", |v| {
        v.model_u
    }),
    column("model_v", "m s-1", "the model's northward wind at that pressure", |v| {
        v.model_v
    }),
    column("cloud_amount", "1", "share of the box that is cloud", |v| {
        v.cloud_amount
    }),
];

/// A column of names, which NetCDF holds as flags.
pub struct Label {
    pub name: &'static str,
    pub long_name: &'static str,
    pub names: &'static [&'static str],
    pub place: fn(&Vector) -> Option<usize>,
}

impl Label {
    pub fn of(&self, vector: &Vector) -> Option<&'static str> {
        (self.place)(vector).map(|place| self.names[place])
    }
}

pub const LABELS: [Label; 2] = [
    Label {
        name: "height_method",
        long_name: "how the pressure was found",
        names: HeightMethod::NAMES,
        place: |v| v.height_method.map(|it| it as usize),
    },
    Label {
        name: "tracer",
        long_name: "what was tracked",
        names: Tracer::NAMES,
        place: |v| v.tracer.map(|it| it as usize),
    },
];
