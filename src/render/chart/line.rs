//! The motion along a line.

use super::{Axis, Chart, Shape, series_colour};
use crate::base::units::Unit;
use crate::pipeline::Tracking;
use crate::products::line::{Line, Sample};

type Component = fn(&Sample) -> Option<f64>;

/// In the units of winds and lengths, where the frames have those.
pub fn profile(tracking: &Tracking, line: Line) -> Chart {
    let samples = line.profile(tracking);
    let length = samples
        .last()
        .and_then(|sample| sample.distance_m)
        .map(Unit::for_length);
    let distance =
        |sample: &Sample| length.map_or(Some(sample.distance), |unit| Some(sample.distance_m? * unit.per_base));
    let (unit, components): (_, [(&str, Component); 2]) = match tracking.scales().has_winds() {
        true => (
            tracking.speed_unit(),
            [("u", |sample| sample.u), ("v", |sample| sample.v)],
        ),
        false => (
            Unit::plain("px/frame"),
            [("along", |sample| sample.along), ("across", |sample| sample.across)],
        ),
    };
    let (mut chart, mut values) = (Chart::default(), vec![0.0]);
    for (nth, (name, component)) in components.into_iter().enumerate() {
        let places: Vec<_> = samples
            .iter()
            .map(|sample| Some([distance(sample)?, component(sample)? * unit.per_base]))
            .collect();
        for run in places.split(Option::is_none).filter(|run| !run.is_empty()) {
            let run: Vec<_> = run.iter().flatten().copied().collect();
            values.extend(run.iter().map(|place| place[1]));
            chart.marks.push(
                if run.len() > 1 {
                    Shape::Line(run)
                } else {
                    Shape::Dots(run, 1.5)
                }
                .coloured(series_colour(nth)),
            );
        }
        chart.add_to_key(name, series_colour(nth));
    }
    let has_gaps = samples.iter().any(|sample| sample.dx.is_none());
    Chart {
        title: format!("Motion along a line. {}", tracking.scene.title()),
        caption: if has_gaps {
            "Gaps are where no vector was accepted."
        } else {
            ""
        }
        .into(),
        x: Axis::from_zero(
            format!("Distance, {}", length.map_or("px", |unit| unit.name)),
            samples.iter().filter_map(distance),
        ),
        y: Axis::holding(unit.name, values.into_iter()),
        ..chart
    }
}
