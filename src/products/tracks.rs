//! Features followed from frame to frame. The dense field moves each, and a verified match beside it must agree.

use crate::base::plane::{distance, length};
use crate::geo::LatLon;
use crate::motion::field::DenseField;
use crate::pipeline::Tracking;
use crate::winds::Status;
use jiff::Timestamp;

/// The field is averaged over three by three places this far apart, in pixels: a feature is larger than its finest detail.
const AVERAGED_PX: f32 = 3.0;
/// A match agrees with the field within so many pixels, and this share of its motion.
const AGREEING_PX: f32 = 1.5;
const AGREEING_SHARE: f32 = 0.25;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum End {
    OfSequence,
    /// Or the region.
    LeftFrame,
    /// A frame is absent, or cannot be read.
    Gap,
    /// The matches round it were accepted, but move otherwise, as where two layers cross.
    Lost,
    /// For this reason, of the nearest target.
    Rejected(Status),
}

impl End {
    pub fn name(self) -> &'static str {
        match self {
            Self::OfSequence => "end_of_sequence",
            Self::LeftFrame => "left_frame",
            Self::Gap => "gap",
            Self::Lost => "lost",
            Self::Rejected(status) => status.name(),
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Point {
    /// Its frame's place in the sequence.
    pub frame: usize,
    pub time: Option<Timestamp>,
    pub position: [f32; 2],
    pub place: Option<LatLon>,
    /// On the way to the next point, eastward and northward in m/s.
    pub wind: Option<[f32; 2]>,
}

#[derive(Debug, Clone)]
pub struct Track {
    /// There is at least one.
    pub points: Vec<Point>,
    pub end: End,
}

/// Where a feature in the first frame of a pair is in the second, or why it cannot be followed.
pub fn follow(pair: &Tracking, field: &DenseField, from: [f32; 2]) -> Result<[f32; 2], End> {
    let (rows, targets) = (pair.rows(), pair.targets());
    let near = (0..9u8).map(|n| {
        field.at([
            from[0] + AVERAGED_PX * (f32::from(n % 3) - 1.0),
            from[1] + AVERAGED_PX * (f32::from(n / 3) - 1.0),
        ])
    });
    let motion = near.fold([0.0; 2], |sum, [dx, dy]| [sum[0] + dx / 9.0, sum[1] + dy / 9.0]);
    let to = [from[0] + motion[0], from[1] + motion[1]];

    // From any of the boxes' pixels to the last.
    let [first, last] = [0, targets.lattice.count() - 1].map(|cell| targets.lattice.start(cell).map(|at| at as f32));
    let is_within = |at: [f32; 2], margin: f32| {
        (0..2).all(|axis| {
            (first[axis] + margin..=last[axis] + (targets.spec.target_box - 1) as f32 - margin).contains(&at[axis])
        })
    };
    if !is_within(from, 0.0) || !is_within(to, 0.0) {
        return Err(End::LeftFrame);
    }
    let later = &pair.scene.frames[1].raster;
    if !pair.field_covers()(from.map(|at| at.round() as usize))
        || later.at(to[0].round() as isize, to[1].round() as isize).is_nan()
    {
        return Err(End::Rejected(Status::MissingData));
    }

    let nearest = targets.nearest(from.map(f64::from));
    let holds_it = |&target: &usize| {
        (0..2).all(|axis| (targets.centre(target)[axis] - f64::from(from[axis])).abs() <= targets.spec.half_box() + 1.0)
    };
    let agrees = |row: usize| {
        let matched = rows.displacement(row).filter(|_| rows.is_ok(row));
        matched.is_some_and(|matched| distance(matched, motion) <= AGREEING_PX + AGREEING_SHARE * length(matched))
    };
    let (mut around, radius) = (vec![nearest], targets.spec.target_box.div_ceil(2 * targets.spec.step));
    targets.lattice.visit_around(nearest, radius, 1, |cell| {
        around.extend(targets.in_cell(cell).filter(holds_it))
    });
    let mut witnesses = around.into_iter().flat_map(|target| rows.legs.rows_of(target));
    match rows.verdicts.statuses[nearest] {
        _ if witnesses.any(agrees) => Ok(to),
        Status::Ok => Err(End::Lost),
        // Its box has left, though its centre has not.
        _ if !is_within(to, targets.spec.half_box() as f32 + targets.spec.step as f32) => Err(End::LeftFrame),
        status => Err(End::Rejected(status)),
    }
}

/// The centres of the accepted targets that are nearest to none of the features.
pub fn new_features(pair: &Tracking, features: impl Iterator<Item = [f32; 2]>) -> Vec<[f32; 2]> {
    let (rows, targets) = (pair.rows(), pair.targets());
    let mut is_taken = vec![false; targets.count()];
    features.for_each(|position| is_taken[targets.nearest(position.map(f64::from))] = true);
    let free = (0..targets.count()).filter(|&target| rows.is_ok(target) && !is_taken[target]);
    free.map(|target| targets.centre(target).map(|at| at as f32)).collect()
}
