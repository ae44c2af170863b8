//! The time of a CF file's one image, among all those that the file gives.

use super::dataset::{Attributes, Dataset};
use super::times::{Times, decoded, forecast_periods, is_in_words, is_of_run};
use crate::formats::images::container::TimeDoubt;
use crate::formats::images::time;
use jiff::{SignedDuration, Timestamp};
use netcdf_reader::NcVariable;

/// No scan lasts longer, where a file does not say when it ended.
const LONGEST_SCAN: SignedDuration = SignedDuration::from_mins(16);
/// By which a coordinate may lie outside the stated scan.
const SLACK: SignedDuration = SignedDuration::from_secs(30);
/// How words begin that say when a file was made. Only a `product_time` may instead be its image's.
const OF_WRITING: [&str; 7] = ["creat", "proc", "product", "modif", "writ", "ingest", "generat"];
const OF_STARTS: [&str; 4] = ["start", "begin", "obs", "acq"];
const OF_ENDS: [&str; 2] = ["end", "stop"];

/// What a time is of, with the best first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Image,
    End,
    /// A model's run, with no period to add to it.
    Run,
}

fn has_word(variable: &NcVariable, starts: &[&str]) -> bool {
    let name = variable.name.to_lowercase();
    (name.split('_')).any(|word| starts.iter().any(|start| word.starts_with(start)))
}

fn role_of(dataset: &Dataset, variable: &NcVariable) -> Option<Role> {
    if has_word(variable, &OF_WRITING) {
        None
    } else if is_of_run(variable) && forecast_periods(dataset).is_none() {
        Some(Role::Run)
    } else if has_word(variable, &OF_ENDS) {
        Some(Role::End)
    } else {
        Some(Role::Image)
    }
}

/// The paths of the variables that may hold the image's time, with the likeliest first.
fn candidates(dataset: &Dataset, image_path: &str, image: &NcVariable) -> Vec<(Role, String)> {
    let is_standard = |other: &&NcVariable| other.text("standard_name").is_some_and(|name| name == "time");
    let standard = dataset.root.variables.iter().filter(is_standard);
    let coordinates = image.text("coordinates").unwrap_or_default();
    let names = standard
        .map(|other| other.name.as_str())
        .chain(coordinates.split_whitespace());
    let with_role = |name: &str| {
        let path = dataset.resolve(image_path, name)?;
        Some((role_of(dataset, dataset.variable(&path)?)?, path))
    };
    let mut all = Vec::from_iter(names.filter_map(with_role));
    all.sort_by(|a, b| a.0.cmp(&b.0));
    all
}

pub fn of(dataset: &Dataset, image_path: &str, image: &NcVariable) -> Times {
    let single = |path: &str| decoded(dataset, path).filter(|times| matches!(times.each[..], [Some(_)]));
    let named = |name: &str| single(&dataset.resolve(image_path, name)?);
    // A frame cut from a longer file keeps that file's attribute, but has its own coordinate.
    if let Some(times) = named("valid_time").or_else(|| named("time")) {
        return times;
    }
    let candidates = candidates(dataset, image_path, image);
    let stated = |of_file: &str, of_image: &str| {
        let texts = [
            dataset.root.text(of_file),
            image.text(of_image),
            dataset.root.text(of_image),
        ];
        texts.into_iter().flatten().find_map(|text| time::with_full_year(&text))
    };
    let Some(start) = stated("time_coverage_start", "start_time") else {
        let is_unlisted = |other: &&NcVariable| {
            is_in_words(other) || (has_word(other, &OF_STARTS) && role_of(dataset, other) == Some(Role::Image))
        };
        let of_lines = |path: &String| decoded(dataset, path).and_then(start_of_scan);
        let loosely_stated = || {
            let of_product = || named("product_time")?.each[0];
            let start = (time::LOOSE_NAMES.iter().find_map(|name| stated(name, name))).or_else(of_product)?;
            Some(Times {
                each: vec![Some(start)],
                doubt: TimeDoubt::MayBeOfWriting(time::LOOSE_SOURCE),
                resolution_s: 0.0,
            })
        };
        return (candidates.iter().find_map(|(_, path)| single(path)))
            .or_else(|| candidates.iter().find_map(|(_, path)| of_lines(path)))
            .or_else(|| (dataset.root.variables.iter().filter(is_unlisted)).find_map(|other| single(&other.name)))
            .or_else(loosely_stated)
            .unwrap_or_default();
    };
    let mut of_image = candidates.iter().filter(|(role, _)| *role != Role::Run);
    let own = of_image.find_map(|(_, path)| single(path)?.each[0]);
    let length = stated("time_coverage_end", "end_time").map_or(LONGEST_SCAN, |end| end.duration_since(start));
    let outside = own.filter(|own| !(-SLACK..=length + SLACK).contains(&own.duration_since(start)));
    Times {
        each: vec![Some(outside.unwrap_or(start))],
        doubt: own.map_or(TimeDoubt::None, TimeDoubt::MayBeInherited),
        resolution_s: 0.0,
    }
}

/// From a time for each line. Those that are missing at an end are counted at the pace of the rest, or a frame
/// that has lost its first lines would seem later than it is.
fn start_of_scan(lines: Times) -> Option<Times> {
    let known = || (lines.each.iter().enumerate()).filter_map(|(line, time)| Some((line, (*time)?)));
    let ((first, at_first), (last, at_last)) = (known().next()?, known().next_back()?);
    let pace_s = at_last.duration_since(at_first).as_secs_f64() / (last - first).max(1) as f64;
    let lost = if pace_s > 0.0 {
        first
    } else {
        lines.each.len() - 1 - last
    };
    let earliest: Timestamp = known().map(|(_, time)| time).min()?;
    let start = time::after(earliest, -pace_s.abs() * lost as f64, time::FINEST_S)?;
    Some(Times {
        each: vec![Some(start)],
        ..lines
    })
}
