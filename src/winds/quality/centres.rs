//! The tests that forecasting centres apply, after NOAA's for GOES-R. Each is off unless a preset or a flag sets it.

use super::test::{Bound, Limit, Measure, Test, gauge};
use crate::base::keys::Key;
use crate::base::plane::{distance, length};
use crate::geo::Sun;
use crate::image::channel::Channel;
use crate::motion::Legs;
use crate::sky::channel_of;
use crate::winds::Winds;
use crate::winds::height::{Pressures, hpa_for};
use crate::winds::tops::Tops;
use crate::winds::tracer::Tracers;

pub const CLOUD_AMOUNT: Test = Test {
    label: "Cloud amount",
    bound: Bound::AtLeast,
    limit: Limit::optional(
        "min_cloud",
        Key::real("Min cloud amount", 0.0..=1.0).usually(0.1),
        "Least share of the box that is cloud, by the cloud mask or else by what moves. Water-vapour channels are exempt",
    ),
    measure: Measure::Own(|inputs| {
        let tracers = Tracers::of(inputs);
        gauge(move |row| tracers.cloud_amount(row).filter(|_| !tracers.is_water_vapour))
    }),
};

pub const GRADIENT: Test = Test {
    label: "Gradient, K/px",
    bound: Bound::AtLeast,
    limit: Limit::optional(
        "min_gradient",
        Key::at_least("Min gradient", 0.0).usually(0.1).in_units(" K/px"),
        "Least root mean square gradient of the pixels that drove a layer, in kelvin a pixel",
    ),
    measure: Measure::Own(|inputs| {
        let tops = inputs.find::<Tops>();
        gauge(move |row| Some(tops?.0[row]?.gradient))
    }),
};

pub const LAYER_COUNT: Test = Test {
    label: "Moving layers",
    bound: Bound::AtMost,
    limit: Limit::optional(
        "max_layers",
        Key::at_least("Max layers", 1.0).usually(2.0).in_notches_of(1.0),
        "Most moving layers that a box may hold",
    ),
    measure: Measure::Own(|inputs| {
        let legs: &Legs = inputs.get();
        gauge(|row| Some(legs.layers.as_ref()?.rows[row].motions.into()))
    }),
};

pub const ACCELERATION: Test = Test {
    label: "Acceleration, m/s",
    bound: Bound::AtMost,
    limit: Limit::optional(
        "max_acceleration",
        Key::at_least("Max acceleration", 0.0).usually(10.0).in_units(" m/s"),
        "Most that u or v may differ between the legs, in m/s",
    ),
    measure: Measure::Own(|inputs| {
        let winds: &Winds = inputs.get();
        gauge(|row| winds.consistencies[row].acceleration.get())
    }),
};

pub const SPEED: Test = Test {
    label: "Speed, m/s",
    bound: Bound::AtLeast,
    limit: Limit::optional(
        "min_speed",
        Key::at_least("Min speed", 0.0).usually(3.0).in_units(" m/s"),
        "Least speed, in m/s. What is slower is mostly the ground, or cloud that the terrain holds",
    ),
    measure: Measure::Own(|inputs| {
        let winds: &Winds = inputs.get();
        gauge(|row| winds.winds[row].get().map(length))
    }),
};

pub const TERMINATOR: Test = Test {
    label: "Sun from the horizon, °",
    bound: Bound::AtLeast,
    limit: Limit::optional(
        "min_from_terminator",
        Key::real("Min from terminator", 0.0..=90.0).usually(5.0),
        "Least angle of the Sun above or below the horizon, in degrees, for channels that sunlight reaches",
    ),
    measure: Measure::Own(|inputs| {
        let (winds, time): (&Winds, _) = (inputs.get(), inputs.scene.middle().metadata.time);
        let sun = time
            .map(Sun::at)
            .filter(|_| matches!(channel_of(inputs), Channel::Reflected | Channel::ShortWave));
        gauge(move |row| Some(sun?.elevation(winds.place(row)?).abs() as f32))
    }),
};

pub const PRESSURE_CHANGE: Test = Test {
    label: "Pressure change, hPa",
    bound: Bound::AtMost,
    limit: Limit::optional(
        "max_pressure_change",
        Key::at_least("Max pressure change", 0.0)
            .usually(100.0)
            .in_units(" hPa"),
        "Most that the height of a layer's pixels may differ between the first frame and the last, in hPa",
    ),
    measure: Measure::Own(|inputs| {
        let (tops, pressures) = (inputs.find::<Tops>(), inputs.find::<Pressures>());
        gauge(move |row| {
            let (top, pressure) = (tops?.0[row]?, pressures?.rows[row]?);
            Some(hpa_for(top.change.abs(), &top, &pressure)).filter(|hpa| !hpa.is_nan())
        })
    }),
};

pub const PRESSURE_ERROR: Test = Test {
    label: "Pressure error, hPa",
    bound: Bound::AtMost,
    limit: Limit::optional(
        "max_pressure_error",
        Key::at_least("Max pressure error", 0.0).usually(120.0).in_units(" hPa"),
        "Greatest standard deviation of a wind's pressure, in hPa",
    ),
    measure: Measure::Own(|inputs| {
        let pressures = inputs.find::<Pressures>();
        gauge(move |row| Some(pressures?.rows[row]?.error))
    }),
};

pub const FORECAST_DIFFERENCE: Test = Test {
    label: "From the model, m/s",
    bound: Bound::AtMost,
    limit: Limit::optional(
        "max_forecast_difference",
        Key::at_least("Max from the model", 0.0).usually(10.0).in_units(" m/s"),
        "Most that a wind may differ from the model's at its pressure, in m/s",
    ),
    measure: Measure::Own(|inputs| {
        let (winds, pressures): (&Winds, _) = (inputs.get(), inputs.find::<Pressures>());
        gauge(move |row| {
            Some(distance(
                winds.winds[row].get()?,
                (*pressures?.backgrounds.get(row)?)?.wind.get()?,
            ))
        })
    }),
};
