//! The search of one block of targets on one thread.

use super::correlate::{MAX_PADDING, MAX_TILE, Searched, Weights, column_length};
use super::cut::{Cut, Piece};
use super::lanes::{MAX_LANES, Plane};
use super::peaks::{Surface, Target, Term};
use super::windows::{Moments, inverse_norms};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::image::conditioning::Conditioning;
use crate::search::cells::Shape;
use crate::search::rounding::{self, error_per_deviation};
use crate::search::{Block, Match, Search, Texture};
use pulp::Simd;

/// Memory that a thread keeps from block to block.
#[derive(Default)]
pub struct Scratch {
    pixels: Plane,
    steps: Plane,
    piece: Vec<f32>,
    lattices: [Lattice; 4],
    moments: [Moments; 4],
    row_moments: Moments,
    inverse_norms: Plane,
    surface: Surface,
}

/// The block's pieces of one shape.
#[derive(Default)]
struct Lattice {
    columns: usize,
    centred: Vec<f32>,
    /// Mean and centred sum of squares of each piece.
    moments: Vec<(f32, f32)>,
    /// A ring of the lattice rows that the current row of targets needs.
    products: Vec<f32>,
}

pub struct Found {
    pub textures: Vec<Texture>,
    /// Leg after leg, with whether each result is in doubt.
    pub legs: Vec<(Option<Match>, bool)>,
}

pub struct BlockSearch<'a> {
    pub search: &'a Search<'a>,
    pub cut: &'a Cut,
    pub block: Block,
    pub scratch: &'a mut Scratch,
    pub progress: &'a Progress,
}

impl pulp::WithSimd for BlockSearch<'_> {
    type Output = Result<Found>;

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) -> Result<Found> {
        let Cut { shapes, pieces } = self.cut;
        self.centre_pieces(simd, shapes);
        let conditioning = Conditioning::of(self.search.middle);
        let area = self.search.spec.area();
        let targets: Vec<_> = (0..self.block.columns * self.block.rows)
            .map(|n| self.merge(pieces, n))
            .collect();
        let texture = |target: &Merged| rounding::texture(&conditioning, [target.mean(), target.squares], area);
        let textures = targets.iter().map(texture).collect();
        let mut found = Found {
            textures,
            legs: Vec::new(),
        };
        for leg in 0..self.search.others.len() {
            self.measure_windows(simd, leg, shapes, pieces);
            for row in 0..self.block.rows {
                self.progress.check()?;
                self.correlate_for_row(simd, shapes, row);
                self.score_row(simd, pieces, row, &targets, &mut found);
            }
        }
        Ok(found)
    }
}

/// A target's moments. The mean is kept as a sum so that differences from it stay exact.
struct Merged {
    first_mean: f32,
    shift: f32,
    squares: f32,
}

impl Merged {
    fn mean(&self) -> f32 {
        self.first_mean + self.shift
    }
}

impl BlockSearch<'_> {
    fn start(&self) -> [isize; 2] {
        self.search
            .grid
            .start(self.search.grid.target_in(&self.block, 0))
            .map(|v| v as isize)
    }

    /// Pixels from the block's first target to `beyond` past its last.
    fn extent(&self, beyond: [usize; 2]) -> [usize; 2] {
        let step = self.search.spec.step;
        [
            (self.block.columns - 1) * step + beyond[0],
            (self.block.rows - 1) * step + beyond[1],
        ]
    }

    fn product_length<S: Simd>(&self) -> usize {
        let span = self.search.spec.span();
        span.div_ceil(S::F32_LANES) * column_length(span, S::F32_LANES)
    }

    #[inline(always)]
    fn centre_pieces<S: Simd>(&mut self, simd: S, shapes: &[Shape]) {
        let (spec, start) = (self.search.spec, self.start());
        let extent = self.extent([spec.target_box; 2]);
        self.scratch.pixels.copy_from(self.search.middle, start, extent);
        for (shape, lattice) in shapes.iter().zip(&mut self.scratch.lattices) {
            lattice.columns = self.block.columns + shape.halo[0];
            let count = lattice.columns * (self.block.rows + shape.halo[1]);
            let weights = Weights::of(shape.size);
            lattice.centred.resize(count * weights.length(), 0.0);
            lattice.moments.clear();
            for (n, out) in lattice.centred.chunks_exact_mut(weights.length()).enumerate() {
                let at = [
                    shape.origin[0] + n % lattice.columns * spec.step,
                    shape.origin[1] + n / lattice.columns * spec.step,
                ];
                lattice
                    .moments
                    .push(weights.centre(simd, &self.scratch.pixels, at, &mut self.scratch.piece, out));
            }
        }
    }

    fn merge(&self, pieces: &[Piece], nth: usize) -> Merged {
        let place = [nth % self.block.columns, nth / self.block.columns];
        let moments = |piece: &Piece| self.scratch.lattices[piece.shape].moments_of(piece, place);
        let first_mean = moments(&pieces[0]).0;
        let (mut sum, mut squares) = (0.0, 0.0);
        for piece in pieces {
            let (mean, within) = moments(piece);
            sum += piece.area as f32 * (mean - first_mean);
            squares += within + piece.area as f32 * (mean - first_mean).powi(2);
        }
        let shift = sum / self.search.spec.area() as f32;
        Merged {
            first_mean,
            shift,
            squares: squares - shift * sum,
        }
    }

    #[inline(always)]
    fn measure_windows<S: Simd>(&mut self, simd: S, leg: usize, shapes: &[Shape], pieces: &[Piece]) {
        let (spec, frame) = (self.search.spec, self.search.others[leg]);
        let start = [0, 1].map(|axis| self.start()[axis] + self.search.centres[leg][axis] - spec.reach() as isize);
        // The last register tile runs past the last offset.
        let extent = self.extent([
            spec.searched_side() + MAX_LANES,
            spec.searched_side() + MAX_TILE + MAX_PADDING,
        ]);
        self.scratch.pixels.copy_from(frame, start, extent);
        self.scratch.steps.make_room(extent[1]);
        self.scratch.steps.step_down(&self.scratch.pixels, extent);
        for (n, shape) in shapes.iter().enumerate() {
            let positions = self.extent(shape.halo.map(|halo| halo * spec.step + spec.span()));
            let Scratch {
                moments,
                pixels,
                row_moments,
                ..
            } = self.scratch;
            moments[n].measure(simd, pixels, shape, positions, row_moments);
        }
        let (level, positions) = (Conditioning::of(frame).scaled_level(), self.extent([spec.span(); 2]));
        inverse_norms(
            simd,
            (&self.scratch.moments, pieces, spec.step),
            level,
            positions,
            &mut self.scratch.inverse_norms,
        );
        self.scratch.surface.reshape(spec.span());
    }

    /// Correlates the lattice rows that this row of targets is the first to need.
    #[inline(always)]
    fn correlate_for_row<S: Simd>(&mut self, simd: S, shapes: &[Shape], row: usize) {
        let (spec, length, ring) = (self.search.spec, self.product_length::<S>(), self.cut.ring());
        let (pixels, steps) = (&self.scratch.pixels, &self.scratch.steps);
        for (shape, lattice) in shapes.iter().zip(&mut self.scratch.lattices) {
            lattice.products.resize(ring * lattice.columns * length, 0.0);
            let (weights, last) = (Weights::of(shape.size), row + shape.halo[1]);
            for y in if row == 0 { 0 } else { last }..=last {
                for x in 0..lattice.columns {
                    let piece = &lattice.centred[(y * lattice.columns + x) * weights.length()..][..weights.length()];
                    let at = [shape.origin[0] + x * spec.step, shape.origin[1] + y * spec.step];
                    let searched = Searched {
                        pixels: pixels.from(at),
                        steps: steps.from(at),
                    };
                    let out = &mut lattice.products[(y % ring * lattice.columns + x) * length..][..length];
                    weights.correlate(simd, piece, searched, spec.span(), out);
                }
            }
        }
    }

    #[inline(always)]
    fn score_row<S: Simd>(&mut self, simd: S, pieces: &[Piece], row: usize, targets: &[Merged], found: &mut Found) {
        let (spec, length, ring) = (self.search.spec, self.product_length::<S>(), self.cut.ring());
        let Scratch {
            lattices,
            moments,
            inverse_norms,
            surface,
            ..
        } = self.scratch;
        let error_scale = error_per_deviation(self.cut.longest_side()) * spec.target_box as f32;
        let mut terms = Vec::with_capacity(pieces.len());
        for column in 0..self.block.columns {
            let nth = row * self.block.columns + column;
            if !matches!(found.textures[nth], Texture::Contrast(_)) {
                found.legs.push((None, false));
                continue;
            }
            let merged = &targets[nth];
            terms.clear();
            for piece in pieces {
                let (lattice, means) = (&lattices[piece.shape], &moments[piece.shape].means);
                let (x, y) = (column + piece.lattice[0], row + piece.lattice[1]);
                terms.push(Term {
                    products: &lattice.products[(y % ring * lattice.columns + x) * length..],
                    means: means.from([x * spec.step, y * spec.step]),
                    lift: piece.area as f32
                        * (lattice.moments_of(piece, [column, row]).0 - merged.first_mean - merged.shift),
                });
            }
            let inverse_norm = merged.squares.sqrt().recip();
            let target = Target {
                terms: &terms,
                inverse_norms: inverse_norms.from([column * spec.step, row * spec.step]),
                inverse_norm,
                error_scale,
                own_error: error_scale / 4.0 * merged.mean().abs() * inverse_norm,
            };
            found.legs.push(surface.search(simd, &target, self.search.candidates));
        }
    }
}

impl Lattice {
    fn moments_of(&self, piece: &Piece, [column, row]: [usize; 2]) -> (f32, f32) {
        self.moments[(row + piece.lattice[1]) * self.columns + column + piece.lattice[0]]
    }
}
