//! Divergence and vorticity, from differences between accepted vectors. A hole stays a hole.

use crate::geo::{carried, travel};
use crate::pipeline::Tracking;

/// Neighbours this nearly in a line, as a share of the best case, cannot fix a plane.
const LEAST_DETERMINANT: f64 = 0.01;

/// Divergence and vorticity at a target: per second for winds, otherwise per frame.
/// Vorticity is positive anticlockwise, seen with north or row 0 at the top.
pub fn divergence_and_vorticity(tracking: &Tracking, target: usize) -> Option<[f64; 2]> {
    let (rows, scales, orientation) = (tracking.rows(), tracking.scales(), tracking.scene.orientation());
    let has_winds = scales.has_winds();
    let upright = |by: [f64; 2]| {
        let [right, down] = orientation.apply(by);
        [right, -down]
    };
    let velocity = |target: usize| match has_winds {
        true => rows.wind(target).map(|wind| wind.map(f64::from)),
        false => rows.displacement(target).map(|pixels| upright(pixels.map(f64::from))),
    };
    let place = |row: usize| rows.winds.place(row).filter(|_| has_winds);
    let offset = |other: usize| match place(target).zip(place(other)) {
        Some((from, to)) => travel(from, to),
        None => {
            let (from, to) = (rows.position(target), rows.position(other));
            let by = [to[0] - from[0], to[1] - from[1]];
            if has_winds { scales.flat_travel(by) } else { upright(by) }
        }
    };

    // A least-squares plane through this vector and its neighbours.
    let own = velocity(target).filter(|_| rows.is_ok(target))?;
    let (mut normal, mut moments) = ([0.0; 3], [[0.0; 2]; 2]);
    for other in rows.neighbours(target).into_iter().filter(|&other| rows.is_ok(other)) {
        let ([east, north], theirs) = (offset(other), velocity(other)?);
        let theirs = (place(other).zip(place(target))).map_or(theirs, |(from, to)| carried(theirs, from, to));
        normal = [
            normal[0] + east * east,
            normal[1] + east * north,
            normal[2] + north * north,
        ];
        for (moment, difference) in moments.iter_mut().zip([theirs[0] - own[0], theirs[1] - own[1]]) {
            *moment = [moment[0] + east * difference, moment[1] + north * difference];
        }
    }
    let determinant = normal[0] * normal[2] - normal[1] * normal[1];
    if determinant <= LEAST_DETERMINANT * normal[0] * normal[2] {
        return None;
    }
    let [u, v] = moments.map(|[east, north]| {
        [
            normal[2] * east - normal[1] * north,
            normal[0] * north - normal[1] * east,
        ]
        .map(|slope| slope / determinant)
    });
    Some([u[0] + v[1], v[0] - u[1]])
}
