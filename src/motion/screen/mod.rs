//! The `screen` stage: which pixels are left out of the frames, and what is taken off them, before any is matched.

mod report;
mod search;

use crate::base::ahead::beside_the_pool;
use crate::base::error::{Error, Result};
use crate::base::hash;
use crate::base::keys::{Key, parameters};
use crate::formats;
use crate::image::blocks::Blocks;
use crate::image::compression::Compression;
use crate::image::copies;
use crate::image::dither::{self, Dither};
use crate::image::gaps::Gaps;
use crate::image::marks::{self, Marks, Resting, Slow};
use crate::image::mask::{Mask, Ring};
use crate::image::raster::{MAX_SIDE, Raster};
use crate::image::scene::Scene;
use crate::image::stripes::Stripes;
use crate::search::Engine;
use crate::stage::{Columns, Inputs, Stage};
use report::Loss;
use search::claim_copies;
use serde::Deserialize;
use serde_json::Value;
use std::borrow::Cow;
use std::path::PathBuf;

/// Of the frame, that the marks of a dense map cover.
const DENSE_SHARE: f64 = 0.1;

parameters! {
    pub struct Screen in Pixels {
        /// Leave out lines, text and dead rows that lie in the same place in every frame, and take off a detector's stripes and a picture's dither or blocks
        find_marks: bool = true => Key::switch("Leave out fixed marks");
        /// Leave out the pixels that are not zero in a picture or array of the frame's size, or that lie in GeoJSON polygons
        mask: Option<PathBuf> = None => Key::file("Mask").of_these_frames(), then Self::hash_mask;
        /// Leave out these polygons, in pixels, as the window draws them: [[[X,Y],[X,Y],[X,Y]],...]
        exclude: Option<Vec<Ring>> = None => Key::other("Drawn mask", "POLYGONS", polygons).of_these_frames();
    }
    unlisted {
        /// Of the mask's file when it was named, so that a result can tell that it has changed.
        mask_hash: Option<String> = None;
    }
}

fn polygons(key: &Key, value: Value) -> Result<Value> {
    let is_ring =
        |ring: &Ring| ring.len() >= 3 && ring.as_flattened().iter().all(|at| at.abs() <= 4.0 * MAX_SIDE as f64);
    match Vec::<Ring>::deserialize(&value) {
        Ok(rings) if rings.iter().all(is_ring) => Ok(value),
        _ => Err(key.refusal("a list of polygons, each of three or more [x, y] in pixels", &value)),
    }
}

impl Screen {
    fn hash_mask(&mut self) {
        self.mask_hash = self.mask.as_deref().and_then(hash::of_file);
    }

    fn users_mask(&self, scene: &Scene) -> Result<Option<Mask>> {
        let mut mask = match (&self.mask, &scene.companions.mask) {
            (Some(path), _) => Some(formats::mask::read(path, scene.middle())?),
            (None, Some(image)) => Some(formats::mask::of_frame(image, scene.middle(), "the mask")?),
            (None, None) => None,
        };
        for ring in self.exclude.iter().flatten() {
            mask.get_or_insert_with(|| Mask::empty(scene.middle().size()))
                .add_polygon(std::slice::from_ref(ring));
        }
        Ok(mask)
    }
}

/// Marks that may have left traces.
pub struct Drawing {
    /// Where they lie, to within a few pixels.
    pub marks: Gaps<4>,
    /// Where a calm among them can be the ground's.
    pub ground: Option<Resting>,
    /// Or that of a scene which creeps.
    pub slow: Option<Slow>,
}

impl Drawing {
    fn of(frames: &[&Raster], mask: &Mask) -> Self {
        Self {
            marks: Gaps::of(mask.size, &mask.pixels, |&is_marked| is_marked),
            ground: marks::ground_between(frames, mask),
            slow: None,
        }
    }
}

#[derive(Default)]
pub struct Screened {
    /// Of any of the frames. `None` if nothing is left out.
    pub left_out: Option<Mask>,
    /// The part of that which the user asked for.
    pub users_mask: Option<Mask>,
    pub stripes: Option<Stripes>,
    pub is_dithered: bool,
    pub blocks: Option<Blocks>,
    pub compression: Option<Compression>,
    /// The frames without those pixels, stripes and dither, if there are any.
    frames: Vec<Raster>,
    /// Those again without their blocks. Temperatures are not taken from these, since smoothing warms cold tops.
    unblocked: Vec<Raster>,
    /// How many pixels the user has left out, if any were asked for.
    pub masked: Option<usize>,
    /// How many more hold marks.
    pub marked: usize,
    /// How many of those are only in lines that some frame has lost, and where.
    lost: usize,
    losses: Vec<Loss>,
    pub sought_marks: bool,
    /// Where the marks are, if they may have left traces.
    pub drawing: Option<Drawing>,
    /// The places of two frames that are copies.
    pub repeated: Option<[usize; 2]>,
}

impl Screened {
    pub fn frames<'a>(&'a self, scene: &'a Scene) -> Vec<&'a Raster> {
        if self.frames.is_empty() {
            scene.rasters()
        } else {
            self.frames.iter().collect()
        }
    }

    pub fn frames_to_match<'a>(&'a self, scene: &'a Scene) -> Vec<&'a Raster> {
        if self.unblocked.is_empty() {
            self.frames(scene)
        } else {
            self.unblocked.iter().collect()
        }
    }

    /// The frames as they were given, unless the user has masked some of them.
    pub fn frames_to_compare<'a>(&'a self, scene: &'a Scene) -> Vec<&'a Raster> {
        match self.users_mask {
            Some(_) => self.frames(scene),
            None => scene.rasters(),
        }
    }

    /// Not among blocks, of which a box holds too few to spare any, nor among a JPEG's traces.
    pub fn has_dense_map(&self) -> bool {
        let is_dense = |all: &Mask| self.marked as f64 > DENSE_SHARE * all.pixels.len() as f64;
        let is_crisp = self.blocks.is_none() && self.compression.is_none();
        is_crisp && self.drawing.is_some() && self.left_out.as_ref().is_some_and(is_dense)
    }

    /// Marks, lost lines, dither, blocks and stripes, in the order in which each would hide the next. The frames are
    /// `judged` without the user's mask, but marks are followed out from under it.
    fn remove_all_that_stays(&mut self, scene: &Scene, judged: &[&Raster]) -> Result<()> {
        let (frames, are_jpegs) = (scene.rasters(), scene.middle().metadata.is_jpeg);
        let pair = [judged[0], judged[1]];
        let dither = Dither::of(pair);
        let mut blocks = dither.is_none().then(|| Blocks::of(pair, are_jpegs)).flatten();
        let seeks_blends = dither.is_none() && blocks.is_none();
        let mut covered = None;
        if let Some(restored) = blocks
            .as_ref()
            .map_or(Ok(None), |blocks| search::restored(&frames, blocks))?
        {
            (self.frames, covered) = (restored.frames, Some(restored.covered));
        }
        let base_map = match seeks_blends && !scene.is_satellite_data() {
            true => search::without_base_map(&frames)?,
            false => None,
        };
        let has_base_map = base_map.is_some();
        if let Some(restored) = base_map {
            (self.frames, covered) = (restored.frames, Some(restored.covered));
        }
        let find_marks = || match &blocks {
            Some(blocks) => search::marks_on_blocks(&self.frames(scene), blocks),
            None if has_base_map => search::marks_on_base_map(&self.frames(scene)),
            None => search::marks_on(&frames, dither),
        };
        // Most frames lose no pixels, and then this need not wait for the marks.
        let (marks, blended_as_given) = match seeks_blends {
            true => beside_the_pool(find_marks, || Blocks::blended(pair, are_jpegs)),
            false => (find_marks(), None),
        };
        let mut marks = marks?;
        // Among blocks, a motion of under a pixel cannot be told.
        let drawn = marks.as_mut().filter(|marks| marks.are_drawn && blocks.is_none());
        let slow = drawn.map(|marks| Slow::trimming(&frames, marks));
        self.leave_out(scene, marks, covered)?;
        if let Some(drawing) = &mut self.drawing {
            drawing.slow = slow;
        }
        // The rows of such dither differ in noise and in brightness, as a detector's do.
        let seeks_lines = dither != Some(Dither::Ordered);
        if seeks_lines {
            self.leave_out_lost_lines(scene, blocks.is_some())?;
        }
        if dither.is_some() {
            self.take_off_dither(scene)?;
        }
        if seeks_blends {
            let unmarked = self.frames(scene);
            let compression = Compression::of([unmarked[0], unmarked[1]]);
            blocks = match compression {
                Some(_) => None,
                None if self.frames.is_empty() => blended_as_given,
                None => Blocks::blended([unmarked[0], unmarked[1]], are_jpegs),
            };
            self.compression = compression;
        }
        // Their edges would pass for stripes.
        if let Some(blocks) = blocks {
            self.take_off_blocks(scene, blocks)?;
        }
        if seeks_lines {
            self.take_off_stripes(scene)?;
        }
        Ok(())
    }

    /// The user's mask, and any marks beside it. Pixels that were `covered` have been restored, and are only reported.
    fn leave_out(&mut self, scene: &Scene, marks: Option<Marks>, covered: Option<Mask>) -> Result<()> {
        if self.users_mask.is_none() && marks.is_none() && covered.is_none() {
            return Ok(());
        }
        let masks = [self.users_mask.as_ref(), marks.as_ref().map(|marks| &marks.mask)];
        let mut left_out = Mask::empty(scene.middle().size());
        masks.into_iter().flatten().for_each(|mask| left_out.add(mask));
        if left_out.count() > 0 {
            let frames = self.frames(scene);
            let _claim = claim_copies(frames[0], frames.len(), "leaving pixels out of these frames")?;
            self.frames = frames.iter().map(|frame| left_out.cut_from(frame)).collect();
        }
        let covered = covered.map(|mask| Marks { mask, are_drawn: true });
        if let Some(Marks { mut mask, are_drawn }) = marks.into_iter().chain(covered).reduce(Marks::and) {
            left_out.add(&mask);
            self.users_mask.iter().for_each(|asked| mask.remove(asked));
            self.marked = mask.count();
            self.drawing = (are_drawn && self.marked > 0).then(|| Drawing::of(&scene.rasters(), &mask));
        }
        self.left_out = Some(left_out).filter(|_| self.masked.unwrap_or(0) + self.marked > 0);
        Ok(())
    }

    /// Each of the frame that lost it, since the others still have those pixels.
    fn leave_out_lost_lines(&mut self, scene: &Scene, has_blocks: bool) -> Result<()> {
        let rasters = scene.rasters();
        self.losses = search::losses_of(&rasters);
        // All of a block's rows but the first are copies.
        let is_copied = |Loss { frame, part: [_, rows] }: &Loss| {
            rows.start > 0 && rasters[*frame].row(rows.start) == rasters[*frame].row(rows.start - 1)
        };
        self.losses.retain(|loss| !(has_blocks && is_copied(loss)));
        (self.losses).retain(|loss| self.left_out.as_ref().is_none_or(|known| !known.covers(&loss.part)));
        if self.losses.is_empty() {
            return Ok(());
        }
        let frames = self.frames(scene);
        let _claim = claim_copies(frames[0], frames.len(), "leaving lost rows out of these frames")?;
        let cut = |(nth, frame): (usize, &Raster)| {
            let (mut lost, own) = (
                Mask::empty(scene.middle().size()),
                self.losses.iter().filter(|loss| loss.frame == nth),
            );
            own.for_each(|loss| lost.add_rectangle(loss.part.clone()));
            lost.cut_from(frame)
        };
        self.frames = frames.into_iter().enumerate().map(cut).collect();
        let left_out = self.left_out.get_or_insert_with(|| Mask::empty(scene.middle().size()));
        (self.losses.iter()).for_each(|loss| left_out.add_rectangle(loss.part.clone()));
        self.lost = left_out.count() - self.masked.unwrap_or(0) - self.marked;
        self.marked += self.lost;
        Ok(())
    }

    fn take_off_stripes(&mut self, scene: &Scene) -> Result<()> {
        let frames = self.frames_to_match(scene);
        if let Some(stripes) = Stripes::find(&frames) {
            let _claim = claim_copies(frames[0], frames.len(), "taking stripes off these frames")?;
            let levelled = frames.iter().map(|frame| stripes.taken_from(frame)).collect();
            match self.blocks {
                Some(_) => self.unblocked = levelled,
                None => self.frames = levelled,
            }
            self.stripes = Some(stripes);
        }
        Ok(())
    }

    fn take_off_dither(&mut self, scene: &Scene) -> Result<()> {
        let frames = self.frames(scene);
        let _claim = claim_copies(frames[0], frames.len() + 1, "smoothing these dithered frames")?;
        self.frames = frames.into_iter().map(dither::taken_from).collect();
        self.is_dithered = true;
        Ok(())
    }

    fn take_off_blocks(&mut self, scene: &Scene, blocks: Blocks) -> Result<()> {
        let frames = self.frames(scene);
        let _claim = claim_copies(frames[0], frames.len() + 1, "smoothing these enlarged frames")?;
        self.unblocked = frames.iter().map(|frame| blocks.taken_from(frame)).collect();
        self.blocks = Some(blocks);
        Ok(())
    }

    /// Another picture of the frames' sequence, without the dither, blocks and stripes that they have lost.
    pub fn evened<'a>(&self, picture: &'a Raster) -> Cow<'a, Raster> {
        let mut evened = Cow::Borrowed(picture);
        if self.is_dithered {
            evened = Cow::Owned(dither::taken_from(&evened));
        }
        if let Some(blocks) = &self.blocks {
            evened = Cow::Owned(blocks.taken_from(&evened));
        }
        if let Some(stripes) = &self.stripes {
            evened = Cow::Owned(stripes.taken_from(&evened));
        }
        evened
    }
}

impl Columns for Screened {
    fn bytes(&self) -> usize {
        0
    }

    fn warnings(&self) -> Vec<String> {
        report::warnings(self)
    }
}

impl Stage for Screen {
    const NAME: &'static str = "screen";
    type Output = Screened;

    fn run(&self, inputs: &Inputs, _: &mut Engine) -> Result<Screened> {
        let users_mask = self.users_mask(inputs.scene)?;
        let rasters = inputs.scene.rasters();
        // What lies under the mask has no say in what the frames are.
        let cut = |mask: &Mask| {
            let _claim = claim_copies(rasters[0], rasters.len(), "leaving pixels out of these frames")?;
            Ok::<_, Error>(Vec::from_iter(rasters.iter().map(|frame| mask.cut_from(frame))))
        };
        let masked: Option<Vec<Raster>> = users_mask.as_ref().map(cut).transpose()?;
        let judged = masked.as_ref().map_or(rasters, Vec::from_iter);
        let repeated = copies::among(&judged).or_else(|| copies::under_captions(&judged));
        let mut screened = Screened {
            masked: users_mask.as_ref().map(Mask::count),
            // In a frame that is repeated, everything stays where it is.
            sought_marks: self.find_marks && repeated.is_none(),
            repeated,
            users_mask,
            ..Screened::default()
        };
        match screened.sought_marks {
            true => screened.remove_all_that_stays(inputs.scene, &judged)?,
            false => screened.leave_out(inputs.scene, None, None)?,
        }
        Ok(screened)
    }
}
