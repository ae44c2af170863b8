//! Lays a chart out in a rectangle, and finds the mark under a point.

use super::{Chart, Mark, Place, Shape};
use crate::render::{Anchor, Bounds, Canvas, Pen, Point, draw_bar, fitted, text_width, wrapped};

const TEXT: f32 = 11.5;
const LINE: f32 = 16.0;
const GAP: f32 = 6.0;
const COLOUR_BAR: f32 = 46.0;
/// A few rows of names are not spread over a tall sheet.
const MOST_ROW: f32 = 40.0;
/// The most of the width that names and remarks may each take.
const NAMES_SHARE: f32 = 0.38;
/// How near the pointer must come to a dot, in points.
const REACH: f32 = 9.0;

/// A chart as it was drawn.
pub struct Plotted<'a> {
    chart: &'a Chart,
    area: Bounds,
}

fn holds([from, to]: Bounds, point: Point) -> bool {
    (0..2).all(|axis| (from[axis]..=to[axis]).contains(&point[axis]))
}

impl<'a> Plotted<'a> {
    fn point(&self, [x, y]: Place) -> Point {
        let [[left, top], [right, bottom]] = self.area;
        [
            left + self.chart.x.share(x) * (right - left),
            bottom - self.chart.y.share(y) * (bottom - top),
        ]
    }

    fn bounds(&self, corners: [Place; 2]) -> Bounds {
        let [a, b] = corners.map(|corner| self.point(corner));
        [f32::min, f32::max].map(|end| [0, 1].map(|axis| end(a[axis], b[axis])))
    }

    /// The words and the number of the topmost mark there that has them.
    pub fn about(&self, point: Point) -> Option<&'a (String, usize)> {
        let is_near = |place: &Place| (0..2).all(|axis| (self.point(*place)[axis] - point[axis]).abs() < REACH);
        let is_under = |mark: &&Mark| match &mark.shape {
            Shape::Bar(corners) => holds(self.bounds(*corners), point),
            Shape::Dots(places, _) => places.iter().any(is_near),
            Shape::Ring(place, _) => is_near(place),
            _ => false,
        };
        self.chart
            .marks
            .iter()
            .rev()
            .filter(|mark| mark.about.is_some())
            .find(is_under)?
            .about
            .as_ref()
    }

    fn draw_axes(&self, canvas: &mut dyn Canvas, [[outer_left, _], [outer_right, _]]: Bounds, pen: Pen) {
        let (chart, unit, [[left, top], [right, bottom]]) = (self.chart, pen.unit, self.area);
        let (size, mut last_end) = (TEXT * unit, f32::MIN);
        let mut ticks = chart.x.ticks(((right - left) / (44.0 * unit)) as usize);
        ticks.sort_by(|a, b| chart.x.share(a.0).total_cmp(&chart.x.share(b.0)));
        for (value, label) in ticks {
            let (x, half) = (self.point([value, 0.0])[0], text_width(size, &label) / 2.0);
            canvas.line(&[[x, top], [x, bottom + 3.0 * unit]], 0.8 * unit, pen.faint(0.16));
            if x - half > last_end && x + half <= outer_right + GAP * unit {
                canvas.text([x, bottom + 11.0 * unit], Anchor::Centre, size, &label, pen.ink);
                last_end = x + half + GAP * unit;
            }
        }
        let label = fitted(size, &chart.x.label, outer_right - outer_left);
        let middle = ((left + right) / 2.0).min(outer_right - text_width(size, &label) / 2.0);
        canvas.text(
            [middle, bottom + (11.0 + LINE) * unit],
            Anchor::Centre,
            size,
            &label,
            pen.ink,
        );
        for (n, (value, label)) in chart
            .y
            .ticks(((bottom - top) / (36.0 * unit)) as usize)
            .into_iter()
            .enumerate()
        {
            let y = self.point([0.0, value])[1];
            canvas.line(
                &[[left - 3.0 * unit, y], [right, y]],
                0.8 * unit,
                pen.faint(if chart.rows() > 0 { 0.07 } else { 0.16 }),
            );
            canvas.text(
                [left - GAP * unit, y],
                Anchor::Right,
                size,
                &fitted(size, &label, left - outer_left - 5.0 * unit),
                pen.ink,
            );
            if let Some(remark) = chart.remarks.get(n) {
                canvas.text(
                    [right + GAP * unit, y],
                    Anchor::Left,
                    size,
                    &fitted(size, remark, outer_right - right - 5.0 * unit),
                    pen.ink,
                );
            }
        }
    }

    fn draw_marks(&self, canvas: &mut dyn Canvas, pen: Pen) {
        let (unit, size, mut taken) = (pen.unit, TEXT * pen.unit, Vec::<Bounds>::new());
        for mark in &self.chart.marks {
            let colour = mark.colour.unwrap_or(pen.ink);
            match &mark.shape {
                Shape::Line(places) => canvas.line(
                    &places.iter().map(|&place| self.point(place)).collect::<Vec<_>>(),
                    1.6 * unit,
                    colour,
                ),
                Shape::Dots(places, radius) => {
                    places
                        .iter()
                        .for_each(|&place| match (self.point(place), radius * unit) {
                            ([x, y], half) if *radius < 2.0 => {
                                canvas.rectangle([[x - half, y - half], [x + half, y + half]], colour)
                            }
                            (point, radius) => canvas.circle(point, radius / 2.0, radius, colour),
                        })
                }
                Shape::Ring(place, radius) => {
                    canvas.circle(self.point(*place), radius * unit, 3.2 * unit, [0, 0, 0, 130]);
                    canvas.circle(self.point(*place), radius * unit, 1.5 * unit, colour);
                }
                Shape::Bar(_) if colour[3] == 0 => {}
                Shape::Bar(corners) => canvas.rectangle(self.bounds(*corners), colour),
                Shape::Whisker(ends) => {
                    let ([a, b], is_level) = (ends.map(|end| self.point(end)), ends[0][1] == ends[1][1]);
                    let [across, down] = if is_level { [0.0, 3.5 * unit] } else { [3.5 * unit, 0.0] };
                    canvas.line(&[a, b], unit, colour);
                    [a, b].iter().for_each(|[x, y]| {
                        canvas.line(&[[x - across, y - down], [x + across, y + down]], unit, colour)
                    });
                }
                Shape::Label { at, text, is_beside } => {
                    let ([x, y], width) = (self.point(*at), text_width(size, text));
                    let [x, y] = if *is_beside {
                        [x + 7.0 * unit, y - 8.0 * unit]
                    } else {
                        [x - width / 2.0, y]
                    };
                    let [x, y] = [x.min(self.area[1][0] - width), y.max(self.area[0][1] + size / 2.0)];
                    let own = [[x, y - size / 2.0], [x + width, y + size / 2.0]];
                    if !taken
                        .iter()
                        .any(|other| (0..2).all(|axis| own[0][axis] < other[1][axis] && other[0][axis] < own[1][axis]))
                    {
                        canvas.text([x, y], Anchor::Left, size, text, colour);
                        taken.push(own);
                    }
                }
                Shape::Cells(size, cells) => canvas.image(self.area, *size, cells),
            }
        }
    }
}

impl Chart {
    /// Each entry of the key, with its distance from the left and its row.
    fn key_places(&self, width: f32, unit: f32) -> Vec<(f32, usize)> {
        let (mut x, mut row) = (0.0, 0);
        let place = |(name, _): &(String, _)| {
            let own = text_width(TEXT * unit, name) + 26.0 * unit;
            if x > 0.0 && x + own > width + 10.0 * unit {
                (x, row) = (0.0, row + 1);
            }
            x += own;
            (x - own, row)
        };
        self.key.iter().map(place).collect()
    }

    /// Of all that lies above and below the axes' rectangle.
    pub fn margins(&self, width: f32, unit: f32) -> [f32; 2] {
        let key_rows = self.key_places(width, unit).last().map_or(0, |last| last.1 + 1);
        let above = LINE * (key_rows + usize::from(!self.y.label.is_empty())) as f32 + GAP;
        let caption = wrapped(TEXT * unit, &self.caption, width).len() as f32 * (LINE - 1.5);
        [
            above,
            2.0 * LINE + GAP + caption + self.scale.as_ref().map_or(0.0, |_| COLOUR_BAR),
        ]
        .map(|units| units * unit)
    }

    pub(super) fn draw_titled(&self, canvas: &mut dyn Canvas, [[left, mut top], end]: Bounds, pen: Pen) {
        let size = 14.0 * pen.unit;
        for line in wrapped(size, &self.title, end[0] - left) {
            canvas.text([left, top + size / 2.0], Anchor::Left, size, &line, pen.ink);
            top += 1.4 * size;
        }
        self.draw(canvas, [[left, top + GAP * pen.unit], end], pen);
    }

    pub fn draw(
        &self,
        canvas: &mut dyn Canvas,
        bounds @ [[left, top], [right, bottom]]: Bounds,
        pen: Pen,
    ) -> Plotted<'_> {
        let (unit, size, width) = (pen.unit, TEXT * pen.unit, right - left);
        let [above, below] = self.margins(width, unit);
        let mut height = (bottom - top - above - below).max(20.0 * unit);
        if !self.remarks.is_empty() {
            height = height.min(MOST_ROW * unit * self.rows() as f32);
        }
        let widest = |texts: &mut dyn Iterator<Item = &String>| {
            texts
                .map(|text| text_width(size, text) + GAP * unit)
                .fold(4.0 * unit, f32::max)
                .min(NAMES_SHARE * width)
        };
        let ticks = self.y.ticks((height / (36.0 * unit)) as usize);
        let (before, after) = (
            widest(&mut ticks.iter().map(|tick| &tick.1)),
            widest(&mut self.remarks.iter()),
        );
        let mut across = (width - before - after).max(20.0 * unit);
        if self.is_square {
            (across, height) = (across.min(height), across.min(height));
        }
        let area = [
            [left + before, top + above],
            [left + before + across, top + above + height],
        ];
        let plotted = Plotted { chart: self, area };

        for ((x, row), (name, colour)) in self.key_places(width, unit).into_iter().zip(&self.key) {
            let [x, y] = [left + x, top + LINE * unit * (row as f32 + 0.5)];
            canvas.rectangle(
                [[x - 0.6 * unit, y - 5.6 * unit], [x + 10.6 * unit, y + 5.6 * unit]],
                pen.faint(0.35),
            );
            canvas.rectangle([[x, y - 5.0 * unit], [x + 10.0 * unit, y + 5.0 * unit]], *colour);
            canvas.text(
                [x + 14.0 * unit, y],
                Anchor::Left,
                size,
                &fitted(size, name, width - 14.0 * unit),
                pen.ink,
            );
        }
        canvas.text(
            [left, area[0][1] - (GAP + LINE / 2.0) * unit],
            Anchor::Left,
            size,
            &fitted(size, &self.y.label, width),
            pen.ink,
        );
        plotted.draw_axes(canvas, bounds, pen);
        canvas.clip(Some(area));
        plotted.draw_marks(canvas, pen);
        canvas.clip(None);
        canvas.frame(area, 0.8 * unit, pen.faint(0.45));

        let mut y = area[1][1] + (2.0 * LINE + GAP) * unit;
        if let Some(scale) = &self.scale {
            draw_bar(
                canvas,
                scale,
                [area[0][0], y + 22.0 * unit],
                across.min(260.0 * unit),
                pen,
            );
            y += COLOUR_BAR * unit;
        }
        for line in wrapped(size, &self.caption, width) {
            canvas.text([left, y + 7.0 * unit], Anchor::Left, size, &line, pen.faint(0.75));
            y += (LINE - 1.5) * unit;
        }
        plotted
    }
}
