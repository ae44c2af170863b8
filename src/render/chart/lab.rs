//! Charts of the laboratory: a sweep of settings, the roofline, and which lane takes which offset.

use super::{Axis, Chart, Shape, series_colour};
use crate::base::statistics::three_figures;
use crate::lab::bench::Swept;
use crate::lab::explain::{Explanation, Lanes};
use crate::render::{ColourMap, ColourScale, part_colour};

const REFUSED: [u8; 4] = [110, 110, 110, 255];

/// A line for each schedule, or a heatmap over two settings.
pub fn sweep(swept: &Swept) -> Chart {
    let rows = &swept.report.schedules;
    let twins = rows.iter().filter(|row| row.same_as.is_some()).count();
    let refused = rows.iter().filter(|row| !row.verified).count();
    let sentences = [
        Some(format!("Verified medians. {}.", swept.report.title())),
        (twins > 0).then(|| format!("{twins} points do the same work as another, and share its time.")),
        (refused > 0).then(|| format!("{refused} could not be timed.")),
    ];
    let mut chart = Chart {
        title: format!("Time against {}", swept.across.label().to_lowercase()),
        caption: sentences.into_iter().flatten().collect::<Vec<_>>().join(" "),
        x: Axis::of_names(swept.across.label(), swept.across.values.clone()),
        ..Chart::default()
    };
    let times = || rows.iter().filter_map(|row| row.median_ms);
    let series = rows.chunks(swept.across.values.len()).enumerate();
    let Some(down) = &swept.down else {
        chart.y = Axis::logarithmic("Time, ms (log scale)", times());
        for (n, rows) in series {
            let (colour, timed) = (
                series_colour(n),
                rows.iter()
                    .enumerate()
                    .filter_map(|(x, row)| Some((row, [x as f64, row.median_ms?]))),
            );
            chart.add_to_key(&swept.series[n], colour);
            chart
                .marks
                .push(Shape::Line(timed.clone().map(|(_, place)| place).collect()).coloured(colour));
            for (row, at) in timed {
                chart.marks.extend(
                    row.interval_ms
                        .map(|ends| Shape::Whisker(ends.map(|ms| [at[0], ms])).coloured(colour)),
                );
                chart.marks.push(
                    Shape::Dots(vec![at], 3.5)
                        .coloured(colour)
                        .about([vec![row.name.clone()], row.remarks()].concat().join("\n"), 0),
                );
                chart.marks.push(
                    Shape::Label {
                        at,
                        text: three_figures(at[1]),
                        is_beside: true,
                    }
                    .inked(),
                );
            }
        }
        return chart;
    };
    let range = [f64::min, f64::max].map(|end| times().reduce(end).unwrap_or(0.0) as f32);
    let scale = ColourScale {
        title: format!("{}, ms", swept.series[0]),
        map: ColourMap::Magma,
        range,
    };
    for (y, rows) in series {
        for (x, row) in rows.iter().enumerate() {
            let (at, fill) = (
                [x as f64, y as f64],
                row.median_ms.map_or(REFUSED, |ms| scale.colour(ms as f32)),
            );
            let cell = Shape::Bar([-0.5, 0.5].map(|way| at.map(|at| at + way))).coloured(fill);
            let (text, ink) = (
                row.median_ms.map_or("refused".into(), three_figures),
                if fill[1] > 130 { [0, 0, 0, 255] } else { [255; 4] },
            );
            chart.marks.extend([
                cell.about(if row.verified { row.name.clone() } else { row.failure() }, 0),
                Shape::Label {
                    at,
                    text,
                    is_beside: false,
                }
                .coloured(ink),
            ]);
        }
    }
    Chart {
        y: Axis::of_names(down.label(), down.values.clone()),
        scale: Some(scale),
        ..chart
    }
}

/// `None` until the device's rates have been measured.
pub fn roofline(explanation: &Explanation) -> Option<Chart> {
    let rates = explanation.rates?;
    let timed = explanation
        .kernels
        .iter()
        .filter_map(|kernel| Some((kernel.name, [kernel.operations_per_byte(), kernel.gflops()?])));
    let kernels: Vec<_> = timed
        .filter(|(_, place)| place.iter().all(|&value| value > 0.0 && value.is_finite()))
        .collect();
    let ridge = rates.gflops / rates.gigabytes_per_second;
    let intensities = || {
        kernels
            .iter()
            .map(|(_, place)| place[0])
            .chain([ridge / 30.0, ridge * 10.0])
    };
    let [low, high] = [f64::min, f64::max].map(|end| intensities().fold(ridge, end));
    let roof: Vec<_> = [low / 10.0, ridge, high * 10.0]
        .map(|intensity| [intensity, rates.roof_gflops(intensity)])
        .into();
    let heights = kernels
        .iter()
        .map(|(_, place)| place[1])
        .chain([rates.roof_gflops(low), 1.5 * rates.gflops]);
    let mut chart = Chart {
        title: "Roofline".into(),
        caption: format!(
            "Operations and bytes are modelled, and times measured. {}.",
            explanation.rates_text().unwrap_or_default()
        ),
        x: Axis::logarithmic("Operations for each byte of memory traffic", intensities()),
        y: Axis::logarithmic("GFLOP/s", heights),
        marks: vec![Shape::Line(roof).inked()],
        ..Chart::default()
    };
    for (name, at) in kernels {
        let about = format!(
            "{name}: {} GFLOP/s, {:.0} % of the roof",
            three_figures(at[1]),
            100.0 * at[1] / rates.roof_gflops(at[0])
        );
        chart
            .marks
            .push(Shape::Dots(vec![at], 6.0).coloured(part_colour(name)).about(about, 0));
        chart.marks.push(
            Shape::Label {
                at,
                text: name.into(),
                is_beside: true,
            }
            .inked(),
        );
    }
    Some(chart)
}

pub fn lanes(lanes: &Lanes) -> Chart {
    let (span, reach) = (lanes.span, lanes.span as f64 / 2.0);
    let highest = lanes.numbers.iter().copied().max().unwrap_or(0);
    let scale = ColourScale {
        title: lanes.unit.into(),
        map: ColourMap::Spectral,
        range: [0.0, highest as f32],
    };
    // Neighbouring lanes are nearly one colour, so every other one is darkened.
    let colour =
        |&number: &usize| crate::render::blend(scale.colour(number as f32), [0, 0, 0, 255], 0.14 * (number % 2) as f32);
    Chart {
        title: "Lanes over offsets".into(),
        caption: lanes.about.clone(),
        x: Axis::between("dx, px", [-reach, reach]),
        y: Axis::between("dy, px", [reach, -reach]),
        marks: vec![Shape::Cells([span; 2], lanes.numbers.iter().map(colour).collect()).inked()],
        scale: Some(scale),
        is_square: true,
        ..Chart::default()
    }
}
