//! Divergence and vorticity, from differences between accepted vectors. A hole stays a hole.

use crate::geo::{EQUATORIAL_RADIUS_M, LatLon, travel};
use crate::motion::Vector;
use crate::pipeline::tracking::Tracking;

/// Divergence and vorticity at a target: per second for winds, otherwise per frame.
/// Vorticity is positive anticlockwise, seen with north or row 0 at the top.
pub fn divergence_and_vorticity(tracking: &Tracking, target: usize) -> Option<[f64; 2]> {
    let (vectors, has_winds) = (tracking.vectors(), tracking.scales.has_winds());
    let here = Some(&vectors[target]).filter(|vector| vector.is_ok())?;
    let velocity = |vector: &Vector| {
        let turned = |[dx, dy]: [f32; 2]| tracking.scene.orientation().apply([dx.into(), dy.into()]);
        if has_winds {
            vector.wind().map(|wind| wind.map(f64::from))
        } else {
            vector.displacement().map(turned).map(|[x, y]| [x, -y])
        }
    };
    let place =
        |vector: &Vector| Some(LatLon { lat: vector.lat?.into(), lon: vector.lon?.into() }).filter(|_| has_winds);
    let offset = |other: &Vector| {
        let [x, y] = tracking.scene.orientation().apply([f64::from(other.x - here.x), f64::from(other.y - here.y)]);
        let size = if has_winds { tracking.settings.0.pixel_size.unwrap_or(1.0) } else { 1.0 };
        place(here).zip(place(other)).map_or([x * size, -y * size], |(from, to)| travel(from, to))
    };

    // A least-squares plane through this vector and its neighbours.
    let (own, mut normal, mut moments) = (velocity(here)?, [0.0; 3], [[0.0; 2]; 2]);
    for other in tracking.motion.neighbours(target, 1).map(|other| &vectors[other]).filter(|other| other.is_ok()) {
        let ([east, north], theirs) = (offset(other), velocity(other)?);
        normal = [normal[0] + east * east, normal[1] + east * north, normal[2] + north * north];
        for (moment, difference) in moments.iter_mut().zip([theirs[0] - own[0], theirs[1] - own[1]]) {
            *moment = [moment[0] + east * difference, moment[1] + north * difference];
        }
    }
    let determinant =
        Some(normal[0] * normal[2] - normal[1] * normal[1]).filter(|&d| d > 0.01 * normal[0] * normal[2])?;
    let [u, v] = moments.map(|[east, north]| {
        [normal[2] * east - normal[1] * north, normal[0] * north - normal[1] * east].map(|s| s / determinant)
    });
    // Meridians converge, so east and north turn from one point to the next.
    let turning = place(here).map_or(0.0, |place| place.lat.to_radians().tan() / EQUATORIAL_RADIUS_M);
    Some([u[0] + v[1] - own[1] * turning, v[0] - u[1] + own[0] * turning])
}
