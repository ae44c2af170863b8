//! Charts of timed runs: their kernels, their medians, and their time against their quality.

use super::{Axis, Chart, Mark, Shape, series_colour};
use crate::base::statistics::three_figures;
use crate::lab::runs::Run;
use crate::render::{Rgba, part_colour};

const BAR: f64 = 0.34;
const MARKED: Rgba = [235, 135, 25, 255];
const PLAIN: Rgba = [140, 148, 160, 255];

fn by_row(runs: &[&Run], title: &str, x: Axis) -> Chart {
    let remark = |run: &&Run| {
        let time = run.time_ms.map(|ms| format!("{} ms", three_figures(ms)));
        time.into_iter()
            .chain(run.remarks.iter().cloned())
            .collect::<Vec<_>>()
            .join("; ")
    };
    Chart {
        title: format!("{title}. {}", titles(runs)),
        x,
        y: Axis::of_rows(runs.iter().map(|run| run.label()).collect()),
        remarks: runs.iter().map(remark).collect(),
        ..Chart::default()
    }
}

fn titles(runs: &[&Run]) -> String {
    let mut titles: Vec<String> = Vec::new();
    for title in runs.iter().map(|run| run.origin.title()) {
        if !titles.contains(&title) {
            titles.push(title);
        }
    }
    titles.join("; and ")
}

fn times<'a>(runs: &'a [&Run]) -> impl Iterator<Item = f64> + 'a {
    runs.iter()
        .flat_map(|run| run.time_ms.into_iter().chain(run.interval_ms.into_iter().flatten()))
}

fn whisker(run: &Run, y: f64) -> Option<Mark> {
    Some(Shape::Whisker(run.interval_ms?.map(|ms| [ms, y])).inked())
}

/// Parts can be added by eye only on a linear axis.
pub fn kernels(runs: &[&Run]) -> Chart {
    let mut chart = by_row(runs, "Kernels", Axis::from_zero("Time, ms", times(runs)));
    for (row, run) in runs.iter().enumerate() {
        let (y, mut left) = (row as f64, 0.0);
        for (name, ms) in &run.kernels {
            let bar = Shape::Bar([[left, y - BAR], [left + ms, y + BAR]]).coloured(part_colour(name));
            chart.marks.push(bar.about(
                format!("{}\n{name}: {} ms", run.label(), three_figures(*ms)),
                run.number,
            ));
            chart.add_to_key(name, part_colour(name));
            left += ms;
        }
        chart.marks.extend(whisker(run, y));
    }
    chart.caption =
        "A whisker holds the median of the whole, gaps between kernels included, with 95 % confidence, given six samples or more.".into();
    chart
}

pub fn medians(runs: &[&Run]) -> Chart {
    let mut chart = by_row(
        runs,
        "Times",
        Axis::logarithmic("Median time, ms (log scale)", times(runs)),
    );
    for (row, run) in runs.iter().enumerate() {
        let (Some(ms), machine) = (run.time_ms, run.origin.machine()) else {
            continue;
        };
        let known = chart.key.iter().position(|(name, _)| *name == machine);
        let colour = series_colour(known.unwrap_or(chart.key.len()));
        chart.add_to_key(&machine, colour);
        chart.marks.push(
            Shape::Dots(vec![[ms, row as f64]], 4.5)
                .coloured(colour)
                .about(run.label(), run.number),
        );
        chart.marks.extend(whisker(run, row as f64));
    }
    chart.caption = "A whisker holds the median with 95 % confidence, given six samples or more.".into();
    chart
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Quality {
    #[default]
    Error,
    Yield,
    LegDifference,
    Edge,
}

impl Quality {
    pub const ALL: [Self; 4] = [Self::Error, Self::Yield, Self::LegDifference, Self::Edge];

    pub fn label(self) -> &'static str {
        [
            "Error on known motion, px",
            "Yield, %",
            "Leg difference, px",
            "Peaks at the edge, %",
        ][self as usize]
    }

    fn of(self, run: &Run) -> Option<f64> {
        let quality = run.quality?;
        match self {
            Self::Error => quality.error_px,
            Self::Yield => Some(100.0 * quality.yield_share),
            Self::LegDifference => quality.leg_difference_px,
            Self::Edge => Some(100.0 * quality.edge_share),
        }
    }
}

pub fn time_against(runs: &[&Run], quality: Quality) -> Chart {
    let mut placed: Vec<(&Run, [f64; 2])> = runs
        .iter()
        .filter_map(|run| Some((*run, [run.time_ms?, quality.of(run)?])))
        .collect();
    // Labels that come first are kept.
    placed.sort_by_key(|(run, _)| (!run.is_recommended, !run.is_best_trade_off));
    let mut chart = Chart {
        title: format!("Time against quality. {}", titles(runs)),
        x: Axis::logarithmic("Time, ms (log scale)", times(runs)),
        y: Axis::holding(quality.label(), placed.iter().map(|(_, place)| place[1])),
        ..Chart::default()
    };
    for &(run, place) in &placed {
        let (name, colour) = match () {
            () if run.is_recommended => ("recommended", MARKED),
            () if run.is_best_trade_off => ("best trade-off", series_colour(0)),
            () => ("other runs", PLAIN),
        };
        chart.add_to_key(name, colour);
        chart.marks.extend(whisker(run, place[1]).map(|mark| Mark {
            colour: Some(colour),
            ..mark
        }));
        chart.marks.push(
            Shape::Dots(vec![place], 4.5)
                .coloured(colour)
                .about(run.label(), run.number),
        );
    }
    chart.marks.extend(placed.iter().map(|&(run, at)| {
        Shape::Label {
            at,
            text: if run.number > 0 {
                format!("{}. {}", run.number, run.boxes())
            } else {
                run.boxes()
            },
            is_beside: true,
        }
        .inked()
    }));
    chart.caption = "Labels are target box / search box / step x lanes.".into();
    chart
}
