//! A study as a table, to read or to export.

use super::{Study, Trial};
use crate::base::json::to_map;
use crate::base::statistics::three_figures;
use crate::base::text::aligned;
use crate::export::Cells;
use serde_json::json;

type Metric = (&'static str, fn(&Trial) -> Option<f64>);

const METRICS: [Metric; 5] = [
    ("Yield, %", |trial| Some(100.0 * trial.yield_share)),
    ("Leg difference, px", |trial| trial.leg_difference_px),
    ("Peaks at the edge, %", |trial| Some(100.0 * trial.edge_share)),
    ("Known-motion error, px", |trial| trial.known_motion_error_px),
    ("Time, ms", |trial| Some(trial.time_ms)),
];

impl Trial {
    pub fn interval_text(&self) -> String {
        self.time_interval_ms
            .map_or("one run".into(), |ends| ends.map(three_figures).join(" - "))
    }
}

impl Study {
    pub fn mark(&self, place: usize) -> &'static str {
        match place {
            _ if self.recommended == Some(place) => "recommended",
            _ if self.trials[place].is_best_trade_off => "best trade-off",
            _ => "",
        }
    }

    /// Of a study that was stopped.
    pub fn unfinished(&self) -> Option<String> {
        (self.remaining > 0).then(|| format!("Unfinished: {} trials remain. Run it again to go on.", self.remaining))
    }

    pub fn table(&self) -> String {
        let headings = ["sbox / bbox / step x lanes", "Targets"]
            .into_iter()
            .chain(METRICS.map(|metric| metric.0));
        let mut rows = vec![headings.chain(["95 % interval", ""]).map(String::from).collect()];
        for (place, trial) in self.trials.iter().enumerate() {
            let mut cells = vec![trial.label(), trial.targets.to_string()];
            cells.extend(METRICS.map(|(_, of)| of(trial).map_or("-".into(), three_figures)));
            cells.extend([trial.interval_text(), self.mark(place).into()]);
            rows.push(cells);
        }
        rows.extend(
            self.refused
                .iter()
                .map(|refusal| vec![refusal.trial.clone(), format!("refused: {}", refusal.why)]),
        );
        let mut lines = [vec![self.origin.title()], aligned(&rows), vec![self.reason.clone()]].concat();
        lines.extend(self.unfinished());
        lines.join("\n")
    }

    pub fn cells(&self) -> Vec<Cells> {
        let of_trial = |(place, trial): (usize, &Trial)| {
            let [low, high] = [0, 1].map(|end| Some(trial.time_interval_ms?[end]));
            to_map(&json!({
                "sbox": trial.sbox, "bbox": trial.bbox, "step": trial.step(), "overlap": trial.overlap,
                "vector_length": trial.vector_length, "targets": trial.targets,
                "time_ms": trial.time_ms, "time_low_ms": low, "time_high_ms": high, "samples": trial.samples_ms.len(),
                "yield": trial.yield_share, "known_motion_error_px": trial.known_motion_error_px,
                "leg_difference_px": trial.leg_difference_px, "edge_share": trial.edge_share,
                "is_best_trade_off": trial.is_best_trade_off, "is_recommended": self.recommended == Some(place),
                "scene": self.origin.frames(), "machine": self.origin.machine(), "command": self.origin.command,
            }))
        };
        self.trials.iter().enumerate().map(of_trial).collect()
    }
}
