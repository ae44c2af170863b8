//! A benchmark as a table, to read or to export.

use super::{KernelMedian, Report, Row};
use crate::base::json::to_map;
use crate::base::statistics::three_figures;
use crate::base::text::aligned;
use crate::export::Cells;
use serde_json::json;

/// A benchmark, and what its rows are set against.
#[derive(Clone, Copy)]
pub struct Comparing<'a> {
    pub report: &'a Report,
    /// Each row is set against its namesake here, if there is such a report ...
    pub saved: Option<&'a Report>,
    /// ... and otherwise against this row.
    pub own_baseline: Option<&'a Row>,
}

impl<'a> Comparing<'a> {
    pub fn new(report: &'a Report, saved: Option<&'a Report>) -> Self {
        Self {
            report,
            saved,
            own_baseline: report.usual_baseline(),
        }
    }

    pub fn baseline(&self, row: &Row) -> Option<&'a Row> {
        self.saved.map_or(self.own_baseline, |saved| saved.row(&row.name))
    }

    pub fn ratio(&self, row: &Row) -> String {
        match self.baseline(row) {
            None => "no baseline".into(),
            Some(baseline) if std::ptr::eq(baseline, row) => "baseline".into(),
            Some(baseline) if self.saved.is_none() && timed_as(baseline) == timed_as(row) => {
                "the baseline's work".into()
            }
            Some(baseline) => row.against(baseline),
        }
    }

    /// What was timed, and what the ratios are against.
    pub fn heading(&self) -> Vec<String> {
        let against = self
            .saved
            .map(Report::title)
            .or(self.own_baseline.map(|row| row.name.clone()));
        [self.report.title()]
            .into_iter()
            .chain(against.map(|against| format!("The ratios are against {against}")))
            .collect()
    }

    pub fn text(&self) -> String {
        let headings = [
            "schedule",
            "lanes",
            "median ms",
            "quartiles",
            "n",
            "end to end",
            "error",
        ];
        let headings = headings
            .into_iter()
            .chain(self.saved.map(|_| "baseline ms"))
            .chain(["ratio", "kernels, ms"]);
        let mut rows = vec![headings.map(String::from).collect()];
        for row in &self.report.schedules {
            rows.push(self.line(row).unwrap_or_else(|| vec![row.name.clone(), row.failure()]));
            rows.extend(
                row.remarks()
                    .into_iter()
                    .map(|remark| vec![String::new(), format!("({remark})")]),
            );
        }
        let footer = "Every timed row was verified against the float64 reference; error is its worst score error.";
        [self.heading(), aligned(&rows), vec![footer.into()]]
            .concat()
            .join("\n")
    }

    fn line(&self, row: &Row) -> Option<Vec<String>> {
        let or_dash = |value: Option<String>| value.unwrap_or("-".into());
        let kernel = |kernel: &KernelMedian| format!("{} {}", kernel.name, three_figures(kernel.median_ms));
        let mut cells = vec![
            row.name.clone(),
            or_dash(row.lanes().map(|lanes| lanes.to_string())),
            three_figures(row.median_ms?),
            row.quartiles_ms?.map(three_figures).join(" - "),
            row.samples_ms.len().to_string(),
            or_dash(row.end_to_end_ms.map(three_figures)),
            or_dash(row.worst_score_error.map(|error| format!("{error:.1e}"))),
        ];
        cells.extend(
            self.saved
                .map(|_| or_dash(self.baseline(row).and_then(|row| row.median_ms).map(three_figures))),
        );
        cells.extend([
            self.ratio(row),
            row.kernels.iter().map(kernel).collect::<Vec<_>>().join(", "),
        ]);
        Some(cells)
    }

    /// Each row says where it was measured, so that the tables of several machines can be joined.
    pub fn cells(&self) -> Vec<Cells> {
        let origin = &self.report.origin;
        let of_row = |row: &Row| {
            let [quartiles, interval] =
                [row.quartiles_ms, row.interval_ms].map(|ends| [0, 1].map(|end| Some(ends?[end])));
            let [sbox, bbox, step] = [0, 1, 2].map(|nth| Some(row.geometry?[nth]));
            let mut cells = to_map(&json!({
                "name": row.name, "verified": row.verified, "median_ms": row.median_ms,
                "interval_low_ms": interval[0], "interval_high_ms": interval[1],
                "lower_quartile_ms": quartiles[0], "upper_quartile_ms": quartiles[1], "samples": row.samples_ms.len(),
                "end_to_end_ms": row.end_to_end_ms, "lanes": row.lanes(),
                "sbox": sbox, "bbox": bbox, "step": step, "targets": row.targets,
                "worst_score_error": row.worst_score_error,
                "baseline_ms": self.baseline(row).and_then(|row| row.median_ms),
                "ratio": row.verified.then(|| self.ratio(row)),
                "same_as": row.same_as, "failure": (!row.verified).then(|| row.failure()), "notes": row.notes.join("; "),
                "scene": origin.frames(), "share_of_scene": self.report.share_of_scene,
                "adapter": origin.adapter.as_ref().map(|adapter| &adapter.name),
                "driver": origin.adapter.as_ref().map(|adapter| &adapter.driver),
                "cpu": origin.cpu, "command": origin.command,
            }));
            let column = |kernel: &KernelMedian| {
                (
                    format!("{}_ms", kernel.name.replace([' ', '-'], "_")),
                    kernel.median_ms.into(),
                )
            };
            cells.extend(row.kernels.iter().map(column));
            cells
        };
        self.report.schedules.iter().map(of_row).collect()
    }
}

/// The name under which a row's samples were taken.
fn timed_as(row: &Row) -> &str {
    row.same_as.as_deref().unwrap_or(&row.name)
}
