//! A figure's sheet: its size and style, and the formats that it is written in.

mod pdf;
mod pixmap;
mod svg;

pub use pixmap::Picture;

use super::{Canvas, Pen, Rgba};
use crate::base::error::{Error, Result};
use crate::base::named::named;
use crate::base::{atomic, memory};
use crate::export::{self, Kind};
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;
use std::path::Path;

pub const SIDES: RangeInclusive<usize> = 200..=12_000;
pub const MILLIMETRES: RangeInclusive<f64> = 40.0..=1200.0;
pub const RESOLUTIONS: RangeInclusive<u32> = 36..=2400;
/// The sheet, its imagery, and a copy for the file.
const BYTES_PER_PIXEL: usize = 12;
const MM_PER_INCH: f64 = 25.4;
const SCREEN_DPI: u32 = 96;
const PRINT_DPI: u32 = 300;
/// A drawing is laid out for a sheet of about so many units.
const USUAL_UNITS: [f32; 2] = [1000.0, 720.0];
/// On paper a unit is at least this, which makes the smallest text 7 pt.
const LEAST_UNIT_INCHES: f32 = 7.0 / 72.0 / 11.0;

named! {
    pub enum Palette {
        Light = "light",
        Dark = "dark",
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Size {
    Pixels([usize; 2]),
    Millimetres([f64; 2]),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sheet {
    pub size: Size,
    /// Pixels an inch, if not the usual for that kind of size.
    pub dpi: Option<u32>,
    pub palette: Palette,
}

impl Default for Sheet {
    fn default() -> Self {
        Self {
            size: Size::Pixels([1600, 1200]),
            dpi: None,
            palette: Palette::Light,
        }
    }
}

fn pair<T: std::str::FromStr + PartialOrd>(text: &str, range: RangeInclusive<T>) -> Option<[T; 2]> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| range.contains(side));
    let (width, height) = text.split_once(['x', 'X', ','])?;
    Some([side(width)?, side(height)?])
}

/// From text such as `1600x1200`.
pub fn parse_pixels(text: &str) -> Result<[usize; 2], String> {
    pair(text, SIDES).ok_or(format!(
        "a size is WIDTHxHEIGHT, each from {} to {}",
        SIDES.start(),
        SIDES.end()
    ))
}

impl std::str::FromStr for Size {
    type Err = String;

    /// From text such as `1600x1200` or `180x120mm`.
    fn from_str(text: &str) -> Result<Self, String> {
        let (least, most) = MILLIMETRES.into_inner();
        match text.ends_with("mm") {
            true => pair(&text.replace("mm", ""), MILLIMETRES)
                .map(Self::Millimetres)
                .ok_or(format!("a size is WIDTHxHEIGHTmm, each from {least} to {most}")),
            false => parse_pixels(text)
                .map(Self::Pixels)
                .map_err(|why| why + ", or as 180x120mm"),
        }
    }
}

/// Something that can be laid out on a sheet of any size.
pub trait Drawing {
    fn draw(&self, canvas: &mut dyn Canvas, size: [f32; 2], pen: Pen);
}

/// The format that a figure's name asks for. Any other name gets a PNG, if the gate allows it.
pub fn figure_kind(path: &Path) -> Kind {
    match path
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
        .as_str()
    {
        "svg" => Kind::Svg,
        "pdf" => Kind::Pdf,
        _ => Kind::Png,
    }
}

impl Sheet {
    pub fn of_pixels(size: [usize; 2]) -> Self {
        Self {
            size: Size::Pixels(size),
            ..Self::default()
        }
    }

    pub fn dpi(&self) -> u32 {
        self.dpi.unwrap_or(if matches!(self.size, Size::Pixels(_)) {
            SCREEN_DPI
        } else {
            PRINT_DPI
        })
    }

    fn millimetres(&self) -> [f64; 2] {
        match self.size {
            Size::Pixels(size) => size.map(|pixels| pixels as f64 * MM_PER_INCH / f64::from(self.dpi())),
            Size::Millimetres(size) => size,
        }
    }

    /// Of a PNG, and of the grid on which a vector figure is drawn and its imagery sampled.
    pub fn pixels(&self) -> Result<[usize; 2]> {
        let pixels = self
            .millimetres()
            .map(|mm| (mm * f64::from(self.dpi()) / MM_PER_INCH).round() as usize);
        if pixels.iter().all(|side| SIDES.contains(side)) {
            return Ok(pixels);
        }
        let ([width, height], (least, most)) = (pixels, SIDES.into_inner());
        Err(Error::Settings(format!(
            "at {} dpi the figure would be {width} x {height} px, and each side must be from {least} to {most}",
            self.dpi()
        )))
    }

    fn draw_on(&self, canvas: &mut dyn Canvas, pixels: [usize; 2], drawing: &dyn Drawing) {
        let size = pixels.map(|side| side as f32);
        let (paper, ink): (Rgba, Rgba) = match self.palette {
            Palette::Light => ([255, 255, 255, 255], [20, 24, 30, 255]),
            Palette::Dark => ([22, 25, 31, 255], [228, 231, 236, 255]),
        };
        let on_paper = matches!(self.size, Size::Millimetres(_));
        let least = if on_paper {
            LEAST_UNIT_INCHES * self.dpi() as f32
        } else {
            0.0
        };
        let unit = (size[0] / USUAL_UNITS[0]).min(size[1] / USUAL_UNITS[1]).max(least);
        canvas.rectangle([[0.0; 2], size], paper);
        drawing.draw(canvas, size, Pen { unit, ink, paper });
    }

    /// Its pixels, if there is memory to draw them.
    fn pixels_in_memory(&self) -> Result<[usize; 2]> {
        let pixels @ [width, height] = self.pixels()?;
        let what = format_args!("a figure of {width} x {height} px");
        let room = memory::claim((BYTES_PER_PIXEL * width * height) as u64, what);
        room.map(|_| pixels).map_err(Error::Frames)
    }

    pub fn picture(&self, drawing: &dyn Drawing) -> Result<Picture> {
        let pixels = self.pixels_in_memory()?;
        let mut picture = Picture::new(pixels);
        self.draw_on(&mut picture, pixels, drawing);
        Ok(picture)
    }

    /// The path must have passed the gate. `command` is recorded in the file.
    pub fn save(&self, drawing: &dyn Drawing, kind: Kind, path: &Path, command: &str) -> Result<()> {
        let pixels = self.pixels_in_memory()?;
        let bytes = match kind {
            Kind::Svg => {
                let mut svg = svg::Svg::default();
                self.draw_on(&mut svg, pixels, drawing);
                svg.finish(pixels, self.millimetres(), command).into_bytes()
            }
            Kind::Pdf => {
                let mut pdf = pdf::Pdf::new(pixels, self.millimetres());
                self.draw_on(&mut pdf, pixels, drawing);
                pdf.finish(command)
            }
            _ => return export::write_png(path, pixels, self.picture(drawing)?.rgba(), Some(self.dpi()), command),
        };
        atomic::write(path, |out| out.write_all(&bytes))
    }
}
