//! What a grid with no projection says of which way is north, and of the size of its pixels.

use super::Grid;
use crate::formats::images::netcdf::coordinate::is_a_position;
use crate::geo::{Affine, Plane};
use netcdf_reader::NcVariable;

impl Grid<'_> {
    pub(super) fn plane(&self) -> Option<Plane> {
        let of_pixels = self.in_metres.map(|grid| Plane {
            sides_m: grid.upright_sides(),
            ..Plane::on(grid)
        });
        of_pixels
            .or_else(|| self.plane_by_axes())
            .or_else(|| self.plane_by_names())
    }

    /// With each axis's values multiplied by its unit.
    pub(super) fn grid_of_axes(&self, [to_x, to_y]: [f64; 2]) -> Option<Affine> {
        let ([x, y], is_transposed) = self.axes.as_ref()?;
        let [across, down] = [x.axis(None, "").ok()?, y.axis(None, "").ok()?];
        let mut steps = [[to_x * across.first_step(), 0.0], [0.0, to_y * down.first_step()]];
        steps.rotate_left(usize::from(*is_transposed));
        let origin = [to_x * across.first(), to_y * down.first()];
        Some(Affine { origin, steps })
    }

    pub(super) fn doubt_about(&self, plane: Option<&Plane>) -> Option<String> {
        let Some(plane) = plane else {
            return (self.doubt_about_north())
                .or_else(|| self.doubt_about_unused())
                .or_else(|| self.doubt_about_order());
        };
        (plane.grid?.upright_sides().is_none())
            .then(|| "its rows run at a slant to its x and y, so any u, v and direction are those of the image".into())
    }

    /// Some writers of `i` and `j` mean x and y, and others the row and the column.
    pub(super) fn doubt_about_axes(&self) -> Option<String> {
        let ([x, y], _) = self.axes.as_ref()?;
        let are_lengths = x.metres().is_some() && y.metres().is_some();
        let [x_name, y_name] = [x, y].map(|axis| axis.name());
        (are_lengths && !y.is_y_to(x) && !x_name.eq_ignore_ascii_case("x")).then(|| {
            format!(
                "nothing says which of its axes runs east, so {x_name} is taken for x and {y_name} for y; if they are not, give them the attributes axis = X and axis = Y"
            )
        })
    }

    /// An axis with no units that does not count by ones may be a map's, or may count the rows of a finer image.
    fn doubt_about_north(&self) -> Option<String> {
        let ([x, y], is_transposed) = self.axes.as_ref().filter(|([x, y], _)| y.is_y_to(x))?;
        let [across, down] = [x.axis(None, "").ok()?, y.axis(None, "").ok()?].map(|axis| axis.first_step());
        let (name, sign) = match is_transposed {
            true => (y.name(), "runs along its rows"),
            false if down > 0.0 && down != 1.0 => (y.name(), "rises from its first row"),
            false if across < 0.0 => (x.name(), "falls from its first column"),
            false => return None,
        };
        Some(format!(
            "its axis {name} {sign} but has no units of length or latitude, so the first row is taken for the north and the first column for the west; if they are not, give both axes units, such as m"
        ))
    }

    /// Positions that are as long as a side of the image, but are neither its axes nor its pixels' latitudes.
    fn doubt_about_unused(&self) -> Option<String> {
        let sides = self.layer.sides.map(|side| self.image.shape()[side]);
        let paths = self.dataset.beside(&self.layer.path);
        // Such as `TLAT` and `TLONG`.
        let has_twin = |name: String| {
            let twins = ["lon", "long"].map(|lon| name.replace("latitude", "longitude").replace("lat", lon));
            name.contains("lat")
                && (paths.iter()).any(|path| twins.iter().any(|twin| path.to_lowercase().ends_with(twin)))
        };
        let may_place = |other: &NcVariable| is_a_position(other) || has_twin(other.name.to_lowercase());
        let fits = |other: &&NcVariable| may_place(other) && other.shape().iter().any(|size| sides.contains(size));
        let name = (paths.iter()).find(|path| self.dataset.variable(path).filter(fits).is_some())?;
        Some(format!(
            "its {name} is not one of two axes of the image, so the first row is taken for the north and the first column for the west; if they are not, give each side a coordinate"
        ))
    }

    fn doubt_about_order(&self) -> Option<String> {
        let [rows, columns] = self
            .layer
            .sides
            .map(|side| self.image.dimensions[side].name.to_lowercase());
        let is_turned = [["x", "y"], ["lon", "lat"], ["longitude", "latitude"]].contains(&[&rows, &columns]);
        is_turned.then(|| {
            format!("its dimensions are in the order {rows}, {columns} but have no coordinates, so {columns} is taken to run east; give each a coordinate with units")
        })
    }

    /// WRF's dimensions have no coordinates, but their names say which way they run.
    fn plane_by_names(&self) -> Option<Plane> {
        let step = |side: usize| match self.image.dimensions[side].name.trim_end_matches("_stag") {
            "west_east" => Some([1.0, 0.0]),
            "south_north" => Some([0.0, 1.0]),
            _ => None,
        };
        let [down, across] = self.layer.sides.map(step);
        let (origin, steps) = ([0.0; 2], [across?, down?]);
        (across != down && self.axes.is_none()).then(|| Plane::on(Affine { origin, steps }))
    }

    /// Axes that only count pixels say nothing of which way is north.
    fn plane_by_axes(&self) -> Option<Plane> {
        let ([x, y], _) = self
            .axes
            .as_ref()
            .filter(|([x, y], _)| x.is_declared() && y.is_declared())?;
        let [across, up] = [x.axis(None, "").ok()?, y.axis(None, "").ok()?];
        let sides_m = || Some([across.step()?.abs() * x.metres()?, up.step()?.abs() * y.metres()?]);
        Some(Plane {
            sides_m: sides_m(),
            ..Plane::on(self.grid_of_axes([x, y].map(|axis| axis.metres().unwrap_or(1.0)))?)
        })
    }
}
