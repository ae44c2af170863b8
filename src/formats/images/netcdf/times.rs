//! Where CF files keep their times.

use super::dataset::{Attributes, Dataset};
use crate::formats::images::container::TimeDoubt;
use crate::formats::images::time;
use crate::formats::images::time_scale::{Scale, seconds_in};
use jiff::Timestamp;
use netcdf_reader::{NcType, NcVariable};

const RUN: &str = "forecast_reference_time";
const OTHER_RUNS: [&str; 6] = [
    "init_time",
    "initial_time",
    "initialization_time",
    "analysis_time",
    "reference_time",
    "reftime",
];
const PERIODS: [&str; 5] = [
    "forecast_period",
    "step",
    "lead_time",
    "leadtime",
    "prediction_timedelta",
];
const NAMES: [&str; 6] = ["time", "times", "timestamp", "timestamps", "datetime", "valid_time"];
/// The units of CDO's absolute times.
const DAY_NUMBERS: &str = "day as %Y%m%d.%f";

#[derive(Default)]
pub struct Times {
    /// Empty if the file gives none.
    pub each: Vec<Option<Timestamp>>,
    pub doubt: TimeDoubt,
    /// How finely they could be stored, in seconds.
    pub resolution_s: f64,
}

pub fn is_time(variable: &NcVariable) -> bool {
    let is_dated = |units: String| units.contains(" since ") || units == DAY_NUMBERS;
    is_in_words(variable) || variable.text("units").is_some_and(is_dated)
}

/// As xarray writes times that were given as text, and as WRF writes its own.
pub fn is_in_words(variable: &NcVariable) -> bool {
    matches!(variable.dtype, NcType::String | NcType::Char) && is_named_as_time(variable)
}

/// A `date` that is no dimension's own may have its clock in another variable.
fn is_named_as_time(variable: &NcVariable) -> bool {
    let name = variable.name.to_lowercase();
    let is_own_dimension = variable
        .dimensions
        .first()
        .is_some_and(|first| first.name == variable.name);
    NAMES.contains(&name.as_str()) || (name == "date" && is_own_dimension)
}

/// The variable that gives times along a dimension: its own coordinate, or else an auxiliary one.
pub fn along(dataset: &Dataset, image_path: &str, dimension: &str) -> Option<String> {
    let is_along = |path: &String| {
        let variable = dataset.variable(path);
        // Letters have a dimension of their own.
        let is_list = |other: &NcVariable| other.ndim() == 1 + usize::from(other.dtype == NcType::Char);
        variable.is_some_and(|other| is_time(other) && is_list(other) && other.dimensions[0].name == dimension)
    };
    let names = ["valid_time", dimension]
        .into_iter()
        .chain(dataset.root.variables.iter().map(|other| other.name.as_str()));
    let paths = names.filter_map(|name| dataset.resolve(image_path, name));
    // Numbers may hold fractions of a second that the words lack, or be rounded to more than a second.
    let rank = |path: &String| {
        let variable = dataset.variable(path)?;
        let is_coarse =
            variable.dtype == NcType::Float && decoded(dataset, path).is_some_and(|it| it.resolution_s > 1.0);
        Some((is_coarse, is_in_words(variable)))
    };
    paths.filter(is_along).min_by_key(rank)
}

/// A variable's times, each of which may be missing.
pub fn decoded(dataset: &Dataset, path: &str) -> Option<Times> {
    let variable = dataset.variable(path)?;
    let each = if is_in_words(variable) {
        dataset
            .texts(path)?
            .iter()
            .map(|text| time::with_full_year(text))
            .collect()
    } else if variable.text("units")? == DAY_NUMBERS {
        dataset.list(path).ok()?.into_iter().map(time::of_day_number).collect()
    } else {
        return counted(dataset, variable, dataset.list(path).ok()?);
    };
    Some(Times {
        each,
        ..Times::default()
    })
}

/// From numbers that count since some moment.
fn counted(dataset: &Dataset, variable: &NcVariable, mut values: Vec<f64>) -> Option<Times> {
    let precision = if variable.dtype == NcType::Float {
        f32::EPSILON.into()
    } else {
        f64::EPSILON
    };
    let scale = Scale::new(
        &variable.text("units")?,
        variable.text("calendar").as_deref(),
        precision,
    )?;
    let resolution_s = values
        .iter()
        .map(|&value| scale.resolution_s(value))
        .fold(0.0, f64::max);
    if let Some(periods) = periods_s(dataset, variable, values.len()) {
        (values.iter_mut().zip(periods.iter().cycle())).for_each(|(value, period)| *value += period / scale.unit_s);
    }
    Some(Times {
        each: scale.decode(&values),
        doubt: scale.lead(&values).map_or(TimeDoubt::None, TimeDoubt::KeepDates),
        resolution_s,
    })
}

/// How long after them a forecast holds, if so many `times` are those of its runs: one for all, or one for each.
fn periods_s(dataset: &Dataset, times: &NcVariable, count: usize) -> Option<Vec<f64>> {
    is_of_run(times).then_some(())?;
    let (_, periods) = forecast_periods(dataset)?;
    [1, count].contains(&periods.len()).then_some(periods)
}

pub fn is_of_run(variable: &NcVariable) -> bool {
    is_named(variable, RUN) || OTHER_RUNS.contains(&variable.name.as_str())
}

fn is_named(variable: &NcVariable, name: &str) -> bool {
    variable.name == name || variable.text("standard_name").as_deref() == Some(name)
}

/// In seconds, with their variable's name.
pub fn forecast_periods(dataset: &Dataset) -> Option<(&str, Vec<f64>)> {
    let is_period = |other: &&NcVariable| PERIODS.iter().any(|name| is_named(other, name));
    let period = dataset.root.variables.iter().find(is_period)?;
    let (unit_s, values) = (seconds_in(&period.text("units")?)?, dataset.list(&period.name).ok()?);
    Some((&period.name, values.iter().map(|value| value * unit_s).collect()))
}

/// Beside a forecast's period, a bare `time` is that of the run to some writers, and the valid time to others.
pub fn doubt_about_period(dataset: &Dataset) -> Option<String> {
    let variables = &dataset.root.variables;
    let is_bare = |other: &NcVariable| other.name == "time" && is_time(other) && other.text("standard_name").is_none();
    let says_which = |other: &NcVariable| other.name == "valid_time" || is_named(other, RUN);
    (variables.iter().any(is_bare) && !variables.iter().any(says_which)).then_some(())?;
    let (name, _) = forecast_periods(dataset).filter(|(_, periods)| periods.iter().any(|&period| period != 0.0))?;
    Some(format!(
        "its time has no standard_name, so {name} is not added to it; if it is that of a model's run, give it the standard_name {RUN}"
    ))
}

/// CF has a zone only in the units.
pub fn doubt_about_zone(dataset: &Dataset) -> Option<String> {
    let zone_of = |times: &NcVariable| {
        let zone = ["time_zone", "timezone", "tz"]
            .iter()
            .find_map(|name| times.text(name))?;
        (!time::is_utc(&zone)).then(|| {
            let name = &times.name;
            format!("its {name} is marked {zone}, but is taken for UTC unless its units have an offset, as +09:00 is")
        })
    };
    (dataset.root.variables.iter().filter(|other| is_time(other))).find_map(zone_of)
}

/// The names and values of the coordinates of a sequence that has no dates.
pub fn undated<'a>(dataset: &'a Dataset, image_path: &str, dimension: &'a str) -> Vec<(&'a str, Vec<f64>)> {
    let is_along = |other: &&NcVariable| matches!(&other.dimensions[..], [only] if only.name == dimension);
    let named = (dataset.root.variables.iter().filter(is_along)).filter(|other| is_named_as_time(other));
    let read = |name: &'a str| Some((name, dataset.list(&dataset.resolve(image_path, name)?).ok()?));
    named
        .map(|other| other.name.as_str())
        .chain([dimension])
        .filter_map(read)
        .collect()
}

/// Such a sequence keeps its stored order, which may be backwards.
pub fn doubt_about_order(undated: &[(&str, Vec<f64>)]) -> Option<String> {
    let (name, _) = (undated.iter()).find(|(_, values)| values.windows(2).any(|pair| pair[0] > pair[1]))?;
    Some(format!(
        "its coordinate {name} falls but gives no dates, so the frames keep their stored order, which may reverse the motion"
    ))
}

/// `Err` if the file has times for the sequence, but not all of them can be understood.
pub fn of_sequence(dataset: &Dataset, image_path: &str, dimension: &str) -> Result<Times, String> {
    let Some(path) = along(dataset, image_path, dimension) else {
        return Ok(Times::default());
    };
    let times = decoded(dataset, &path).ok_or_else(|| {
        let units = dataset.variable(&path).and_then(|variable| variable.text("units"));
        format!(
            "the units of {path}, {:?}, are not understood, so its times are not used",
            units.unwrap_or_default()
        )
    })?;
    let whole = Some(times).filter(|times| times.each.iter().all(Option::is_some));
    whole.ok_or(format!(
        "some times in {path} are missing or impossible, so none is used"
    ))
}
