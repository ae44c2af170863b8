//! A finished figure of an exact size, with title, key and colour bars.

use super::pixmap::blend;
use super::{
    Anchor, Canvas, ColourScale, Field, Glyphs, LEGEND_HEIGHT, LeftOut, MapStyle, Mipmap, Outlines, Pen, Picture, Rgba,
    View, draw_legend, missing_colour,
};
use crate::base::error::Result;
use crate::pipeline::Tracking;
use rayon::prelude::*;
use std::ops::RangeInclusive;
use std::path::Path;

pub const SIDES: RangeInclusive<usize> = 200..=12_000;
pub const DEFAULT_SIZE: [usize; 2] = [1600, 1200];
pub const PAPER: Rgba = [255, 255, 255, 255];
pub const INK: Rgba = [20, 24, 30, 255];

/// From text such as `1600x1200`.
pub fn parse_size(text: &str) -> Result<[usize; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| SIDES.contains(side));
    let size = text
        .split_once(['x', 'X', ','])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or(format!(
        "a size is WIDTHxHEIGHT, each from {} to {}",
        SIDES.start(),
        SIDES.end()
    ))
}

pub fn save(tracking: &Tracking, style: &MapStyle, size: [usize; 2], path: &Path) -> Result<()> {
    let (glyphs, scale) = (Glyphs::of(tracking, style), style.image_scale(tracking.scene.middle()));
    let picture = draw(tracking, style, &glyphs, &scale, size);
    crate::export::write_png(path, size, picture.rgba(), crate::export::command_line(tracking))
}

/// The scales are given so that the frames of a loop can share them.
pub fn draw(tracking: &Tracking, style: &MapStyle, glyphs: &Glyphs, scale: &ColourScale, size: [usize; 2]) -> Picture {
    let (scene, [width, height]) = (&tracking.scene, size.map(|side| side as f32));
    let unit = (width / 900.0).min(height / 640.0);
    let (margin, header, footer) = (12.0 * unit, 54.0 * unit, (LEGEND_HEIGHT + 10.0) * unit);
    let mut view = View::fitting(
        scene.middle().size(),
        scene.orientation(),
        [[margin, header], [width - margin, height - footer]],
    );
    let corners = view.corners([[-0.5; 2], scene.middle().size().map(|side| side as f64 - 0.5)]);
    view.bounds = [f32::min, f32::max].map(|end| [0, 1].map(|axis| end(corners[0][axis], corners[2][axis])));

    let field = Field::of(tracking, style.layer);
    let (mipmap, image_colour) = (Mipmap::of(scene.frames[scene.middle_index()].clone()), scale.table());
    let field_colour = field.as_ref().map(|field| (field, field.scale.table()));
    let left_out = tracking
        .screened()
        .left_out
        .as_ref()
        .map(|mask| LeftOut::of(mask, size[0].max(size[1])));
    let mut picture = Picture::new(size, PAPER);
    picture
        .pixels_mut()
        .par_chunks_mut(size[0])
        .enumerate()
        .for_each(|(y, row)| {
            for (x, pixel) in row.iter_mut().enumerate() {
                let position = view.image_from_screen([x as f32 + 0.5, y as f32 + 0.5]);
                let Some(value) = mipmap.sample(position, view.zoom) else {
                    continue;
                };
                *pixel = image_colour(value).unwrap_or_else(|| missing_colour(x, y));
                if let Some(over) = field_colour
                    .as_ref()
                    .and_then(|(field, colour)| colour(field.at(position)?))
                {
                    *pixel = blend(*pixel, over, f32::from(Field::OPACITY) / 255.0);
                }
                if let Some([red, green, blue, opacity]) = left_out.as_ref().map(|left_out| left_out.at(position)) {
                    *pixel = blend(*pixel, [red, green, blue, 255], f32::from(opacity) / 255.0);
                }
            }
        });
    Outlines::of(scene.middle()).draw(&mut picture, &view, style, unit);
    glyphs.draw(&mut picture, tracking, &view, 0.85 * unit);

    // Trims what overhangs the map.
    let [[left, top], [right, bottom]] = view.bounds;
    for edge in [
        [[0.0, 0.0], [width, top]],
        [[0.0, bottom], [width, height]],
        [[0.0, 0.0], [left, height]],
        [[right, 0.0], [width, height]],
    ] {
        picture.rectangle(edge, PAPER);
    }
    let (spec, ok) = (tracking.targets().spec, tracking.count_of(crate::winds::Status::Ok));
    let credit = if scene.navigation().is_some() && !style.no_coastlines {
        ". Coastlines: Natural Earth"
    } else {
        ""
    };
    let tint = if left_out.is_some() {
        ". Red pixels are left out"
    } else {
        ""
    };
    let (boxes, targets) = (
        format!(
            "Target box {} px, search box {} px, step {} px",
            spec.target_box, spec.search_box, spec.step
        ),
        tracking.targets().count(),
    );
    for (text, size, above) in [
        (scene.title(), 18.0, 36.0),
        (
            format!("{boxes}. {ok} of {targets} targets accepted{tint}{credit}"),
            12.0,
            14.0,
        ),
    ] {
        let size = size * unit * ((width - 2.0 * margin) / Picture::text_width(size * unit, &text)).min(1.0);
        picture.text([width / 2.0, top - above * unit], Anchor::Centre, size, &text, INK);
    }
    let scales: Vec<_> = field.iter().map(|field| &field.scale).chain([scale]).collect();
    let indent = left.min((width - 640.0 * unit) / 2.0);
    let strip = [[indent, bottom + 6.0 * unit], [width - indent, height]];
    draw_legend(
        &mut picture,
        strip,
        &view,
        Some((tracking, glyphs)),
        &scales,
        Pen {
            unit: 0.85 * unit,
            ink: INK,
        },
    );
    picture
}
