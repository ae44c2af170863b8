//! Charts of one result: why targets were rejected, how their values are spread, and one target's correlation.

use super::{Axis, Chart, Mark, Shape, series_colour};
use crate::base::plane::length;
use crate::geo::Orientation;
use crate::lab::known_motion::{Errors, PHASE_BINS};
use crate::pipeline::Tracking;
use crate::products::selection::Histogram;
use crate::products::surface::Surface;
use crate::products::validation::{Pair, Validation};
use crate::render::{ColourScale, REJECTED, Rgba, missing_colour, short};
use crate::winds::Status;

const ACCEPTED: Rgba = [70, 170, 110, 255];
const FAILED: Rgba = [225, 95, 85, 255];
const CLEAR: Rgba = [0; 4];
const PEAK: Rgba = [255; 4];
const CANDIDATE: Rgba = [255, 190, 70, 255];
const REACH: Rgba = [255, 80, 60, 255];
const MAX_DOTS: usize = 4000;

/// A mark's number is its status's place in [`Status::ALL`].
pub fn reasons(tracking: &Tracking) -> Chart {
    let present: Vec<_> = Status::ALL
        .into_iter()
        .enumerate()
        .filter(|&(_, status)| tracking.count_of(status) > 0)
        .collect();
    let (total, count) = (tracking.targets().count() as f64, |status: Status| {
        tracking.count_of(status) as f64
    });
    let mut chart = Chart {
        title: format!("Targets by the first test that they fail. {}", tracking.scene.title()),
        x: Axis::from_zero("Targets", present.iter().map(|&(_, status)| count(status))),
        y: Axis::of_rows(present.iter().map(|(_, status)| status.label()).collect()),
        remarks: present
            .iter()
            .map(|&(_, status)| format!("{} ({:.1} %)", count(status), 100.0 * count(status) / total))
            .collect(),
        ..Chart::default()
    };
    for (row, &(number, status)) in present.iter().enumerate() {
        let bar = |end: f64| Shape::Bar([[0.0, row as f64 - 0.38], [end, row as f64 + 0.38]]);
        chart
            .marks
            .push(bar(count(status)).coloured(if status == Status::Ok { ACCEPTED } else { FAILED }));
        chart.marks.push(
            bar(2.0 * total)
                .coloured(CLEAR)
                .about(format!("{}: {}", status.label(), count(status)), number),
        );
    }
    chart
}

/// A mark's number is its bin's.
pub fn histogram(tracking: &Tracking, histogram: &Histogram) -> Chart {
    let totals = || {
        histogram
            .counts
            .iter()
            .map(|[accepted, rejected]| (accepted + rejected) as f64)
    };
    let mut chart = Chart {
        title: format!("{}. {}", histogram.label, tracking.scene.title()),
        x: Axis::between(&histogram.label, histogram.range.map(f64::from)),
        y: Axis::from_zero("Targets", totals()),
        key: vec![("accepted".into(), ACCEPTED), ("rejected".into(), FAILED)],
        caption: if histogram.has_more_beyond {
            "The outer bars also hold what lies beyond them."
        } else {
            ""
        }
        .into(),
        ..Chart::default()
    };
    let top = 2.0 * totals().fold(1.0, f64::max);
    for (bin, counts) in histogram.counts.iter().enumerate() {
        let ([low, high], [accepted, rejected]) = (histogram.edges(bin), counts.map(|count| count as f64));
        let bar = |from: f64, to: f64| Shape::Bar([[low.into(), from], [f64::from(high - 0.08 * (high - low)), to]]);
        let about = format!(
            "{} to {}: {accepted} accepted, {rejected} rejected",
            short(low),
            short(high)
        );
        chart.marks.extend([
            bar(0.0, accepted).coloured(ACCEPTED),
            bar(accepted, accepted + rejected).coloured(FAILED),
            bar(0.0, top).coloured(CLEAR).about(about, bin),
        ]);
    }
    chart
}

/// A tracker that is drawn to whole pixels has a hump at zero that the truth does not.
pub fn phases(errors: &Errors) -> Chart {
    let edge = |bin: f64| bin / PHASE_BINS as f64 - 0.5;
    let [measured, truth] = errors
        .phases
        .map(|counts| (0..).map(f64::from).zip(counts.map(|count| count as f64)));
    let bar = |(bin, count): (f64, f64)| {
        Shape::Bar([[edge(bin + 0.05), 0.0], [edge(bin + 0.95), count]]).coloured(series_colour(0))
    };
    let mut marks: Vec<Mark> = measured.map(bar).collect();
    marks.push(Shape::Line(truth.map(|(bin, count)| [edge(bin + 0.5), count]).collect()).coloured(series_colour(1)));
    Chart {
        title: "Peak locking, on simulated motion".into(),
        x: Axis::between("Sub-pixel part of each leg, px", [-0.5, 0.5]),
        y: Axis::from_zero("Count", errors.phases.iter().flatten().map(|&count| count as f64)),
        key: vec![("measured".into(), series_colour(0)), ("true".into(), series_colour(1))],
        marks,
        ..Chart::default()
    }
}

pub fn scatter(validation: &Validation) -> Chart {
    let every = validation.pairs.len() / MAX_DOTS + 1;
    let speed = |&Pair { ours, theirs, .. }: &Pair| {
        [length(theirs), length(ours)].map(|speed| f64::from(speed) * validation.unit.per_base)
    };
    let speeds: Vec<[f64; 2]> = validation.pairs.iter().step_by(every).map(speed).collect();
    let axis = |whose: &str| {
        Axis::from_zero(
            format!("{whose} speed, {}", validation.unit.name),
            speeds.iter().flatten().copied(),
        )
    };
    let top = 2.0 * speeds.iter().flatten().copied().fold(0.0, f64::max);
    Chart {
        title: "Tracked against reference winds".into(),
        caption: if every > 1 {
            format!("One pair in {every} is drawn.")
        } else {
            String::new()
        },
        x: axis("Reference"),
        y: axis("Tracked"),
        marks: vec![
            Shape::Line(vec![[0.0; 2], [top; 2]]).coloured([140, 140, 140, 255]),
            Shape::Dots(speeds, 1.2).coloured(series_colour(0)),
        ],
        ..Chart::default()
    }
}

/// Turned as the map is. Its axes are offsets into the frame searched, so a backward leg's peak lies upwind.
pub fn surface(surface: &Surface, scale: &ColourScale, orientation: Orientation) -> Chart {
    let (span, half) = (surface.span, surface.span as f64 / 2.0);
    let cell = |n: usize| {
        let drawn = [n % span, n / span].map(|at| at as f64 + 0.5 - half);
        let [x, y] = orientation.undo(drawn).map(|at| (at + half) as usize);
        let score = surface.scores[y * span + x];
        if score.is_nan() {
            missing_colour(x, y)
        } else {
            scale.colour(score as f32)
        }
    };
    let [across, down] = if orientation.transpose { [1, 0] } else { [0, 1] };
    let axis = |axis: usize| {
        Axis::between(
            ["dx, px", "dy, px"][axis],
            [-half, half].map(|end| end + surface.centre[axis] as f64),
        )
    };
    let place = |offset: [f32; 2]| [across, down].map(|axis| f64::from(offset[axis]));
    let mut chart = Chart {
        title: surface.title(),
        x: axis(across).reversed(orientation.flip[0]),
        y: axis(down).reversed(!orientation.flip[1]),
        marks: vec![Shape::Cells([span; 2], (0..span * span).map(cell).collect()).inked()],
        key: vec![
            ("answer".into(), PEAK),
            ("runner-up".into(), REJECTED),
            ("others".into(), CANDIDATE),
            ("reach".into(), REACH),
        ],
        scale: Some(scale.clone()),
        is_square: true,
        ..Chart::default()
    };
    // A peak on the outermost offsets may be the slope of one beyond them.
    let reach = half - 1.0;
    chart.marks.push(
        Shape::Line(
            [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0]]
                .map(|corner| corner.map(|way| way * reach))
                .into(),
        )
        .coloured(REACH),
    );
    for (rank, (offset, score)) in surface.candidates.iter().enumerate() {
        let ring = Shape::Ring(place(*offset), 3.0).coloured(if rank == 1 { REJECTED } else { CANDIDATE });
        let is_answer = surface
            .answer
            .is_some_and(|(answer, _)| crate::base::plane::distance(answer, *offset) < 1.5);
        chart.marks.extend((!is_answer).then(|| {
            ring.about(
                format!("Candidate {}: {score:.4} at {}, {}", rank + 1, offset[0], offset[1]),
                rank,
            )
        }));
    }
    let answer = |([dx, dy], score): ([f32; 2], f32)| {
        Shape::Ring(place([dx, dy]), 5.0)
            .coloured(PEAK)
            .about(format!("{score:.4} at {dx:.2}, {dy:.2}"), 0)
    };
    chart.marks.extend(surface.answer.map(answer));
    chart
}
