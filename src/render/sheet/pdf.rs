//! A canvas that is a page of a PDF file. Text stays text, in the font that it embeds.

use crate::formats::ours::SOFTWARE;
use crate::render::canvas::{BASELINE, FONT, FONT_FILE, font_at};
use crate::render::{Anchor, Bounds, Canvas, Point, Rgba, Strokes};
use ab_glyph::{Font, GlyphId, ScaleFont};
use pdf_writer::types::{CidFontType, FontFlags, LineJoinStyle, SystemInfo, UnicodeCmap};
use pdf_writer::{Content, Filter, Finish, Name, Rect, Ref, Str, TextStr};
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

const POINTS_PER_MM: f64 = 72.0 / 25.4;
const FONT_NAME: Name = Name(b"Ubuntu-Light");
const FONT_RESOURCE: Name = Name(b"F");
/// PDF measures glyphs at this size.
const EM: f32 = 1000.0;
const BY_GLYPH: SystemInfo = SystemInfo {
    registry: Str(b"Adobe"),
    ordering: Str(b"Identity"),
    supplement: 0,
};

pub struct Pdf {
    file: pdf_writer::Pdf,
    last_object: Ref,
    page: Rect,
    content: Content,
    letters: BTreeMap<u16, char>,
    opacities: BTreeSet<u8>,
    images: Vec<Ref>,
}

fn deflated(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::default());
    encoder
        .write_all(bytes)
        .and_then(|()| encoder.finish())
        .expect("memory takes any write")
}

impl Pdf {
    pub fn new(pixels: [usize; 2], millimetres: [f64; 2]) -> Self {
        let ([width, height], mut content) = (millimetres.map(|mm| (mm * POINTS_PER_MM) as f32), Content::new());
        content.transform([
            width / pixels[0] as f32,
            0.0,
            0.0,
            -height / pixels[1] as f32,
            0.0,
            height,
        ]);
        // A clip is lifted by going back to this state.
        content.set_line_join(LineJoinStyle::BevelJoin).save_state();
        Self {
            file: pdf_writer::Pdf::new(),
            last_object: Ref::new(1),
            page: Rect::new(0.0, 0.0, width, height),
            content,
            letters: BTreeMap::new(),
            opacities: BTreeSet::new(),
            images: Vec::new(),
        }
    }

    fn objects<const COUNT: usize>(&mut self) -> [Ref; COUNT] {
        std::array::from_fn(|_| self.last_object.bump())
    }

    fn in_colour(&mut self, colour: Rgba) -> &mut Content {
        let [red, green, blue, _] = colour.map(|part| f32::from(part) / 255.0);
        self.opacities.insert(colour[3]);
        self.content.set_parameters(Name(format!("A{}", colour[3]).as_bytes()));
        self.content
            .set_fill_rgb(red, green, blue)
            .set_stroke_rgb(red, green, blue)
    }

    fn trace(&mut self, points: &[Point], colour: Rgba) -> Option<&mut Content> {
        let (&[x, y], rest) = points.split_first()?;
        let content = self.in_colour(colour).move_to(x, y);
        Some(rest.iter().fold(content, |content, &[x, y]| content.line_to(x, y)))
    }

    fn embed_font(&mut self) -> Ref {
        let ([font, glyphs, descriptor, data, unicode], metrics) = (self.objects(), font_at(EM));
        let mut outer = self.file.type0_font(font);
        outer.base_font(FONT_NAME).encoding_predefined(Name(b"Identity-H"));
        outer.descendant_font(glyphs).to_unicode(unicode);
        outer.finish();

        let (mut inner, mut meanings) = (self.file.cid_font(glyphs), UnicodeCmap::new(Name(b"Letters"), BY_GLYPH));
        inner
            .subtype(CidFontType::Type2)
            .base_font(FONT_NAME)
            .system_info(BY_GLYPH);
        inner
            .font_descriptor(descriptor)
            .cid_to_gid_map_predefined(Name(b"Identity"));
        let mut widths = inner.widths();
        for (&glyph, &letter) in &self.letters {
            widths.consecutive(glyph, [metrics.h_advance(GlyphId(glyph))]);
            meanings.pair(glyph, letter);
        }
        widths.finish();
        inner.finish();
        self.file.cmap(unicode, &meanings.finish());

        let (ascent, descent) = (metrics.ascent(), metrics.descent());
        let mut about = self.file.font_descriptor(descriptor);
        about
            .name(FONT_NAME)
            .flags(FontFlags::SYMBOLIC)
            .italic_angle(0.0)
            .font_file2(data);
        about
            .bbox(Rect::new(descent, descent, EM - descent, ascent))
            .ascent(ascent)
            .descent(descent);
        about.cap_height(0.7 * EM).stem_v(0.06 * EM);
        about.finish();
        self.file
            .stream(data, &deflated(FONT_FILE))
            .filter(Filter::FlateDecode)
            .pair(Name(b"Length1"), FONT_FILE.len() as i32);
        font
    }

    pub fn finish(mut self, command: &str) -> Vec<u8> {
        let (font, [catalog, pages, page, contents, about]) = (self.embed_font(), self.objects());
        self.content.restore_state();
        self.file.catalog(catalog).pages(pages);
        self.file.pages(pages).kids([page]).count(1);
        self.file
            .document_info(about)
            .creator(TextStr(SOFTWARE))
            .subject(TextStr(command));
        self.file
            .stream(contents, &deflated(&self.content.finish()))
            .filter(Filter::FlateDecode);

        let mut sheet = self.file.page(page);
        sheet.parent(pages).media_box(self.page).contents(contents);
        let mut resources = sheet.resources();
        resources.fonts().pair(FONT_RESOURCE, font);
        let mut images = resources.x_objects();
        for image in self.images {
            images.pair(Name(format!("I{}", image.get()).as_bytes()), image);
        }
        images.finish();
        let mut states = resources.ext_g_states();
        for alpha in self.opacities {
            let (name, opacity) = (format!("A{alpha}"), f32::from(alpha) / 255.0);
            states
                .insert(Name(name.as_bytes()))
                .dict()
                .pair(Name(b"ca"), opacity)
                .pair(Name(b"CA"), opacity);
        }
        states.finish();
        resources.finish();
        sheet.finish();
        self.file.finish()
    }
}

impl Strokes for Pdf {
    fn line(&mut self, points: &[Point], width: f32, colour: Rgba) {
        self.content.set_line_width(width.max(f32::MIN_POSITIVE));
        self.trace(points, colour).map(Content::stroke);
    }

    fn triangle(&mut self, corners: [Point; 3], colour: Rgba) {
        self.trace(&corners, colour).map(Content::fill_nonzero);
    }
}

impl Canvas for Pdf {
    fn rectangle(&mut self, [[left, top], [right, bottom]]: Bounds, colour: Rgba) {
        self.in_colour(colour)
            .rect(left, top, right - left, bottom - top)
            .fill_nonzero();
    }

    fn text(&mut self, [x, y]: Point, anchor: Anchor, size: f32, text: &str, colour: Rgba) {
        self.letters
            .extend(text.chars().map(|letter| (FONT.glyph_id(letter).0, letter)));
        let glyphs: Vec<u8> = text
            .chars()
            .flat_map(|letter| FONT.glyph_id(letter).0.to_be_bytes())
            .collect();
        let upright = [1.0, 0.0, 0.0, -1.0, anchor.start(x, size, text), y + BASELINE * size];
        let content = self.in_colour(colour).begin_text().set_font(FONT_RESOURCE, size);
        content.set_text_matrix(upright).show(Str(&glyphs)).end_text();
    }

    fn image(&mut self, [[left, top], [right, bottom]]: Bounds, [width, height]: [usize; 2], cells: &[Rgba]) {
        let [image, mask] = self.objects();
        let colours: Vec<u8> = cells
            .iter()
            .flat_map(|&[red, green, blue, _]| [red, green, blue])
            .collect();
        let opacities: Vec<u8> = cells.iter().map(|cell| cell[3]).collect();
        for (object, samples, space) in [(image, colours, "DeviceRGB"), (mask, opacities, "DeviceGray")] {
            let packed = deflated(&samples);
            let mut stream = self.file.image_xobject(object, &packed);
            stream.filter(Filter::FlateDecode);
            stream
                .width(width as i32)
                .height(height as i32)
                .bits_per_component(8)
                .color_space_name(Name(space.as_bytes()));
            if object == image {
                stream.s_mask(mask);
            }
        }
        self.images.push(image);
        let content =
            self.in_colour([255; 4])
                .save_state()
                .transform([right - left, 0.0, 0.0, top - bottom, left, bottom]);
        content
            .x_object(Name(format!("I{}", image.get()).as_bytes()))
            .restore_state();
    }

    fn clip(&mut self, bounds: Option<Bounds>) {
        self.content.restore_state().save_state();
        if let Some([[left, top], [right, bottom]]) = bounds {
            self.content
                .rect(left, top, right - left, bottom - top)
                .clip_nonzero()
                .end_path();
        }
    }
}
