//! The map as a finished figure, with its title, key, colour bars and caption.

use super::canvas::blend;
use super::sheet::Drawing;
use super::{
    Anchor, Canvas, ColourScale, Field, Glyphs, Layer, LeftOut, Legend, MapStyle, Mipmap, Outlines, Pen, Rgba, View,
    missing_colour, wrapped,
};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::image::frame::Frame;
use crate::pipeline::{Tracker, Tracking};
use crate::winds::Status;
use rayon::prelude::*;

const TITLE: f32 = 16.0;
const CAPTION: f32 = 11.0;
const LINE_SPACING: f32 = 1.35;

pub struct MapFigure<'a> {
    tracking: &'a Tracking,
    style: &'a MapStyle,
    /// These two can be replaced, so that the frames of a loop share their scales.
    pub glyphs: Glyphs,
    pub image_scale: ColourScale,
    fields: Vec<(Layer, Field)>,
    /// A frame to draw in place of the middle one, with its title and its caption.
    instead: Option<(std::sync::Arc<Frame>, String, &'static str)>,
}

impl<'a> MapFigure<'a> {
    /// The tracker serves the layers that need a search at every pixel.
    pub fn new(
        tracker: &mut Tracker,
        tracking: &'a Tracking,
        pinned: Option<&Tracking>,
        style: &'a MapStyle,
        progress: &Progress,
    ) -> Result<Self> {
        if Layer::FROM_THE_TOP
            .iter()
            .any(|&layer| layer.needs_dense_field() && style.shows(layer))
        {
            tracker.field(tracking, progress)?;
        }
        let mut fields = Vec::new();
        for layer in style.fields() {
            let field = match layer.measure() {
                Some(measure) => {
                    let heatmap = tracker.heatmap(tracking, measure, progress)?;
                    Some(Field::of_pixels(heatmap, Field::scale_of_peaks(tracking, layer)))
                }
                None => Field::of(tracking, layer, pinned, style.band),
            };
            fields.extend(field.map(|field| {
                (
                    layer,
                    Field {
                        scale: style.ranged(layer, field.scale),
                        ..field
                    },
                )
            }));
        }
        let (glyphs, image_scale) = (Glyphs::of(tracking, style), style.image_scale(tracking.scene.middle()));
        Ok(Self {
            tracking,
            style,
            glyphs,
            image_scale,
            fields,
            instead: None,
        })
    }

    pub fn show_instead(&mut self, frame: std::sync::Arc<Frame>, title: &str, caption: &'static str) {
        self.instead = Some((frame, title.into(), caption));
    }

    /// Gives the fields the ranges that another figure has, or notes them for the next.
    pub fn share_ranges(&mut self, shared: &mut Vec<(Layer, ColourScale)>) {
        for (layer, field) in &mut self.fields {
            match shared
                .iter()
                .find(|(known, scale)| known == layer && scale.title == field.scale.title)
            {
                Some((_, scale)) => field.scale = scale.clone(),
                None => shared.push((*layer, field.scale.clone())),
            }
        }
    }

    fn has_left_out(&self) -> bool {
        self.tracking.screened().left_out.is_some() && self.style.shows(Layer::LeftOut)
    }

    fn caption(&self, view: &View, unit: f32) -> String {
        let (tracking, spec) = (self.tracking, self.tracking.targets().spec);
        let has_coast = tracking.scene.navigation().is_some() && self.style.shows(Layer::Coastlines);
        let sentences = [
            Some(format!(
                "Target box {} px, search box {} px, step {} px.",
                spec.target_box, spec.search_box, spec.step
            )),
            Some(format!(
                "{} of {} targets accepted.",
                tracking.count_of(Status::Ok),
                tracking.targets().count()
            )),
            tracking
                .second_layers()
                .map(|[ok, _]| format!("So are {ok} second layers.")),
            self.style.band.caption(),
            self.instead.as_ref().map(|(.., caption)| (*caption).into()),
            self.style
                .shows(Layer::Streamlines)
                .then(|| super::STREAMLINE_CAPTION.into()),
            self.glyphs.thinning(tracking, view, unit),
            self.has_left_out().then(|| "Red pixels are left out.".into()),
            has_coast.then(|| "Coastlines: Natural Earth.".into()),
        ];
        sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// The image with every field over it, a cell for each pixel of the figure.
    fn draw_imagery(&self, canvas: &mut dyn Canvas, view: &View, paper: Rgba) {
        let (scene, [from, to]) = (&self.tracking.scene, view.bounds.map(|corner| corner.map(f32::round)));
        let size = [0, 1].map(|axis| ((to[axis] - from[axis]) as usize).max(1));
        let (mipmap, image_colour) = (
            Mipmap::of(
                self.instead
                    .as_ref()
                    .map_or(&scene.frames[scene.middle_index()], |(frame, ..)| frame)
                    .clone(),
            ),
            self.image_scale.table(),
        );
        let fields: Vec<_> = self
            .fields
            .iter()
            .map(|(layer, field)| (field, field.scale.table(), self.style.opacity(*layer)))
            .collect();
        let mask = self
            .tracking
            .screened()
            .left_out
            .as_ref()
            .filter(|_| self.has_left_out());
        let left_out = mask.map(|mask| LeftOut::of(mask, size[0].max(size[1])));
        let [image_opacity, tint_opacity] = [Layer::Image, Layer::LeftOut].map(|layer| self.style.opacity(layer));
        let colour = |n: usize| {
            let (x, y) = (n % size[0], n / size[0]);
            let position = view.image_from_screen([from[0] + x as f32 + 0.5, from[1] + y as f32 + 0.5]);
            let Some(value) = mipmap.sample(position, view.zoom) else {
                return paper;
            };
            let mut pixel = blend(
                paper,
                image_colour(value).unwrap_or_else(|| missing_colour(x, y)),
                image_opacity,
            );
            for (field, colour, opacity) in &fields {
                pixel = field
                    .at(position)
                    .and_then(colour)
                    .map_or(pixel, |over| blend(pixel, over, *opacity));
            }
            let tint = left_out.as_ref().map(|left_out| left_out.at(position));
            tint.map_or(pixel, |tint| {
                blend(pixel, tint, tint_opacity * f32::from(tint[3]) / 255.0)
            })
        };
        canvas.image(
            [from, to],
            size,
            &(0..size[0] * size[1]).into_par_iter().map(colour).collect::<Vec<_>>(),
        );
    }
}

impl Drawing for MapFigure<'_> {
    fn draw(&self, canvas: &mut dyn Canvas, [width, height]: [f32; 2], pen: Pen) {
        let (scene, unit) = (&self.tracking.scene, pen.unit);
        let (margin, room) = (10.0 * unit, width - 20.0 * unit);
        let image_scale = self.style.shows(Layer::Image).then_some(&self.image_scale);
        let scales = self
            .fields
            .iter()
            .rev()
            .map(|(_, field)| &field.scale)
            .chain(image_scale)
            .cloned()
            .collect();
        let legend = Legend {
            has_key: true,
            vectors: Some((self.tracking, &self.glyphs)),
            scales,
        };
        let title_size = unit * if room < 500.0 * unit { 12.0 } else { TITLE };
        let title = self
            .instead
            .as_ref()
            .map_or_else(|| scene.title(), |(_, title, _)| title.clone());
        let (title, caption_size) = (wrapped(title_size, &title, room), CAPTION * unit);
        let (title_height, legend_height) = (
            LINE_SPACING * title_size * title.len() as f32,
            legend.height(room, unit),
        );

        // The caption says how far the vectors are thinned, which depends on the room that the caption leaves.
        let (mut caption, mut lines) = (Vec::new(), 0);
        let view = loop {
            let below = legend_height + LINE_SPACING * caption_size * lines as f32 + 6.0 * unit;
            let (top, image) = (margin + title_height + 4.0 * unit, scene.middle().size());
            let bottom = (height - margin - below).max(top + 20.0 * unit);
            let mut view = View::fitting(image, scene.orientation(), [[margin, top], [width - margin, bottom]]);
            let corners = view.corners([[-0.5; 2], image.map(|side| side as f64 - 0.5)]);
            view.bounds = [f32::min, f32::max].map(|end| [0, 1].map(|axis| end(corners[0][axis], corners[2][axis])));
            caption.splice(.., wrapped(caption_size, &self.caption(&view, unit), room));
            if caption.len() <= lines {
                break view;
            }
            lines = caption.len();
        };

        self.draw_imagery(canvas, &view, pen.paper);
        canvas.clip(Some(view.bounds));
        let outlines = Outlines::of(scene.middle());
        outlines.draw_graticule(canvas, &view, self.style, unit);
        outlines.draw_coast(canvas, &view, self.style, unit);
        super::draw_streamlines(
            canvas,
            self.tracking,
            &view,
            unit,
            self.style.opacity(Layer::Streamlines),
        );
        self.glyphs.draw(canvas, self.tracking, &view, unit);
        canvas.clip(None);
        canvas.frame(view.bounds, 0.8 * unit, pen.faint(0.6));

        let [[left, top], [_, bottom]] = view.bounds;
        let mut write = |lines: &[String], first_top: f32, size: f32| {
            for (n, line) in lines.iter().enumerate() {
                let middle = first_top + LINE_SPACING * size * (n as f32 + 0.5);
                canvas.text([width / 2.0, middle], Anchor::Centre, size, line, pen.ink);
            }
        };
        write(&title, top - 4.0 * unit - title_height, title_size);
        write(&caption, bottom + 6.0 * unit + legend_height, caption_size);
        // It is as wide as the map, if that takes no more rows.
        let indent = Some(left)
            .filter(|left| legend.height(width - 2.0 * left, unit) <= legend_height)
            .unwrap_or(margin);
        legend.draw(canvas, [indent, bottom + 6.0 * unit], width - 2.0 * indent, &view, pen);
    }
}
