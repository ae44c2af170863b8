//! A benchmark as a figure. On the left, each median and its interval on a log axis; on the right, each row's
//! kernels as shares of its time.

use super::figure::{INK, PAPER};
use super::{Anchor, Canvas, Picture, Rgba, part_colour};
use crate::base::statistics::three_figures;
use crate::lab::bench::{Comparing, Row};

const ROW: f32 = 26.0;
const MARGIN: f32 = 20.0;
const HEADER: f32 = 122.0;
const FOOTER: f32 = 80.0;
const TEXT: f32 = 14.0;
const AXIS_WIDTH: f32 = 380.0;
const SHARES_WIDTH: f32 = 220.0;
const MOST_LETTERS: usize = 150;
const FAINT: Rgba = [218, 222, 228, 255];
const OWN: Rgba = [30, 100, 190, 255];
const SAVED: Rgba = [225, 120, 20, 255];
const BAD: Rgba = [190, 40, 40, 255];

/// Whole powers of ten of milliseconds, laid across the figure.
struct LogAxis {
    left: f32,
    powers: [i32; 2],
}

impl LogAxis {
    fn holding(times: impl Iterator<Item = f64>, left: f32) -> Self {
        let powers: Vec<f64> = times.map(|ms| ms.max(1e-6).log10()).collect();
        let [low, high] = [f64::min, f64::max].map(|end| powers.iter().copied().reduce(end).unwrap_or(0.0));
        Self {
            left,
            powers: [low.floor() as i32, high.floor() as i32 + 1],
        }
    }

    fn place(&self, ms: f64) -> f32 {
        let [low, high] = self.powers.map(f64::from);
        self.left + AXIS_WIDTH * ((ms.max(1e-6).log10() - low) / (high - low)) as f32
    }

    fn draw(&self, picture: &mut Picture, bottom: f32) {
        for power in self.powers[0]..=self.powers[1] {
            let ms = 10f64.powi(power);
            let (x, label) = (self.place(ms), format!("{ms:.*}", (-power).max(0) as usize));
            picture.line(&[[x, HEADER], [x, bottom]], 1.0, FAINT);
            picture.text([x, HEADER - 10.0], Anchor::Centre, 12.0, &label, INK);
        }
    }

    fn mark(&self, picture: &mut Picture, row: &Row, y: f32, colour: Rgba) {
        let Some(x) = row.median_ms.map(|ms| self.place(ms)) else {
            return;
        };
        if let Some([low, high]) = row
            .interval_ms
            .or(row.quartiles_ms)
            .map(|ends| ends.map(|ms| self.place(ms)))
        {
            picture.line(&[[low, y], [high, y]], 2.0, colour);
        }
        picture.rectangle([[x - 3.5, y - 3.5], [x + 3.5, y + 3.5]], colour);
    }
}

fn shortened(text: &str) -> String {
    let cut = text
        .char_indices()
        .nth(MOST_LETTERS)
        .map(|(at, _)| format!("{}…", &text[..at]));
    cut.unwrap_or(text.into()).replace(char::is_control, " ")
}

fn remark(comparing: &Comparing, row: &Row) -> Option<String> {
    let time = format!("{} ms, {}", three_figures(row.median_ms?), comparing.ratio(row));
    Some(shortened(&[vec![time], row.remarks()].concat().join("; ")))
}

pub fn draw(comparing: &Comparing) -> Picture {
    let rows = &comparing.report.schedules;
    let widest = |texts: &mut dyn Iterator<Item = String>| {
        texts.map(|text| Picture::text_width(TEXT, &text)).fold(0.0, f32::max)
    };
    let axis_left = 3.0 * MARGIN + widest(&mut rows.iter().map(|row| shortened(&row.name)));
    let shares_left = axis_left + AXIS_WIDTH + 2.0 * MARGIN;
    let remarks_left = shares_left + SHARES_WIDTH + MARGIN;
    let heading: Vec<String> = comparing.heading().iter().map(|line| shortened(line)).collect();
    let failures = rows
        .iter()
        .filter(|row| !row.verified)
        .map(|row| shortened(&row.failure()));
    let width = (remarks_left + widest(&mut rows.iter().filter_map(|row| remark(comparing, row))))
        .max(MARGIN + widest(&mut heading.iter().cloned()))
        .max(axis_left + widest(&mut { failures }));
    let bottom = HEADER + ROW * rows.len() as f32;
    let mut picture = Picture::new([(width + MARGIN) as usize, (bottom + FOOTER) as usize], PAPER);

    for (n, line) in heading.iter().enumerate() {
        picture.text([MARGIN, 24.0 + 22.0 * n as f32], Anchor::Left, TEXT, line, INK);
    }
    let saved_of = |row: &Row| comparing.saved.and(comparing.baseline(row));
    let all = rows.iter().chain(rows.iter().filter_map(saved_of));
    let times = all.flat_map(|row| row.median_ms.into_iter().chain(row.interval_ms.into_iter().flatten()));
    let axis = LogAxis::holding(times, axis_left);
    axis.draw(&mut picture, bottom);
    picture.text(
        [axis_left, HEADER - 34.0],
        Anchor::Left,
        TEXT,
        "Verified median and its interval, ms (log scale)",
        INK,
    );
    picture.text(
        [shares_left, HEADER - 34.0],
        Anchor::Left,
        TEXT,
        "Share of each kernel",
        INK,
    );
    for (share, label, anchor) in [(0.0, "0", Anchor::Left), (1.0, "100 %", Anchor::Right)] {
        picture.text(
            [shares_left + share * SHARES_WIDTH, HEADER - 10.0],
            anchor,
            12.0,
            label,
            INK,
        );
    }

    for (n, row) in rows.iter().enumerate() {
        let y = HEADER + ROW * (n as f32 + 0.5);
        picture.text([MARGIN, y], Anchor::Left, TEXT, &shortened(&row.name), INK);
        let Some(remark) = remark(comparing, row) else {
            picture.text([axis_left, y], Anchor::Left, TEXT, &shortened(&row.failure()), BAD);
            continue;
        };
        saved_of(row).inspect(|saved| axis.mark(&mut picture, saved, y + 5.0, SAVED));
        axis.mark(
            &mut picture,
            row,
            if comparing.saved.is_some() { y - 4.0 } else { y },
            OWN,
        );
        let (total, mut left) = (
            row.kernels.iter().map(|kernel| kernel.median_ms).sum::<f64>(),
            shares_left,
        );
        for kernel in &row.kernels {
            let right = left + SHARES_WIDTH * (kernel.median_ms / total) as f32;
            picture.rectangle([[left, y - 8.0], [right, y + 8.0]], part_colour(&kernel.name));
            left = right;
        }
        picture.text([remarks_left, y], Anchor::Left, TEXT, &remark, INK);
    }
    draw_key(&mut picture, comparing, bottom + 24.0);
    picture
}

fn draw_key(picture: &mut Picture, comparing: &Comparing, top: f32) {
    let mut entries = Vec::from_iter(
        comparing
            .saved
            .into_iter()
            .flat_map(|_| [("this run", OWN), ("baseline", SAVED)]),
    );
    for kernel in comparing.report.schedules.iter().flat_map(|row| &row.kernels) {
        if entries.iter().all(|(name, _)| *name != kernel.name) {
            entries.push((&kernel.name, part_colour(&kernel.name)));
        }
    }
    let [mut x, mut y] = [MARGIN, top];
    for (name, colour) in entries {
        let width = Picture::text_width(13.0, name) + 34.0;
        if x + width > picture.size()[0] as f32 {
            [x, y] = [MARGIN, y + 22.0];
        }
        picture.rectangle([[x, y - 6.0], [x + 12.0, y + 6.0]], colour);
        picture.text([x + 17.0, y], Anchor::Left, 13.0, name, INK);
        x += width;
    }
}
