//! A sweep of boxes as a figure: a row for each trial, and a column of bars for each measure.

use super::figure::{INK, PAPER};
use super::{Anchor, Canvas, Picture, Rgba};
use crate::base::statistics::three_figures;
use crate::lab::study::{METRICS, Study};

const ROW: f32 = 26.0;
const COLUMN: f32 = 210.0;
const LABELS: f32 = 300.0;
const HEADER: f32 = 126.0;

pub fn draw(sweep: &Study) -> Picture {
    let width = LABELS + COLUMN * METRICS.len() as f32;
    let mut picture = Picture::new(
        [
            width as usize,
            (HEADER + ROW * (sweep.trials.len() + 1) as f32) as usize,
        ],
        PAPER,
    );
    picture.text([20.0, 26.0], Anchor::Left, 19.0, &sweep.title(), INK);
    let (advice, why) = sweep.reason.split_once(": ").unwrap_or((&sweep.reason, ""));
    picture.text([20.0, 52.0], Anchor::Left, 14.0, &format!("{advice}:"), INK);
    let why = format!("{why} {}", sweep.unfinished().unwrap_or_default());
    picture.text([20.0, 72.0], Anchor::Left, 14.0, &why, INK);
    picture.text(
        [20.0, HEADER - 18.0],
        Anchor::Left,
        14.0,
        "Target box / search box / step x lanes",
        INK,
    );
    let middle_of = |place: usize| HEADER + ROW * (place as f32 + 0.5);
    let colour_of = |place: usize| -> Rgba {
        match place {
            _ if sweep.recommended == Some(place) => [230, 130, 30, 255],
            _ if sweep.trials[place].is_best_trade_off => [40, 120, 200, 255],
            _ => [170, 178, 188, 255],
        }
    };
    for (place, trial) in sweep.trials.iter().enumerate() {
        picture.text([20.0, middle_of(place)], Anchor::Left, 14.0, &trial.label(), INK);
        picture.text(
            [175.0, middle_of(place)],
            Anchor::Left,
            14.0,
            sweep.mark(place),
            colour_of(place),
        );
    }
    for (n, (name, of)) in METRICS.iter().enumerate() {
        let (left, most) = (
            LABELS + COLUMN * n as f32,
            sweep.trials.iter().filter_map(of).fold(1e-9, f64::max),
        );
        picture.text([left, HEADER - 18.0], Anchor::Left, 14.0, name, INK);
        for (place, value) in sweep
            .trials
            .iter()
            .enumerate()
            .filter_map(|(place, trial)| Some((place, of(trial)?)))
        {
            let (right, y) = (left + (value / most) as f32 * (COLUMN - 70.0), middle_of(place));
            picture.rectangle([[left, y - 8.0], [right, y + 8.0]], colour_of(place));
            picture.text([right + 5.0, y], Anchor::Left, 13.0, &three_figures(value), INK);
        }
    }
    picture
}
