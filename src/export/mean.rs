//! A sequence's mean and RMS fields as a file.

use super::field::{DX, DY};
use super::gridded::{Gridded, Variable};
use super::{Format, Kind, Provenance, vtk};
use crate::base::error::Result;
use crate::base::json::{self, FORMAT};
use crate::products::mean::{Mean, Moments};
use std::path::Path;

pub fn mean_kind(path: &Path) -> Result<Kind> {
    Kind::named_by(
        path,
        "a mean",
        &[Kind::CSV, Kind::JSON, Kind::NETCDF, Kind::Data(Format::Vtk)],
    )
}

fn variables(moments: &[Moments], [x, y]: [(&str, &str); 2], [units, squared]: [&str; 2]) -> Vec<Variable> {
    let described = [
        (x.0.to_owned(), units, format!("mean {}", x.1)),
        (y.0.to_owned(), units, format!("mean {}", y.1)),
        (
            format!("{}_rms", x.0),
            units,
            format!("root mean square departure of {} from its mean", x.0),
        ),
        (
            format!("{}_rms", y.0),
            units,
            format!("root mean square departure of {} from its mean", y.0),
        ),
        (
            format!("{}_{}_covariance", x.0, y.0),
            squared,
            format!("covariance of {} and {}", x.0, y.0),
        ),
    ];
    let variable = |(nth, (name, units, long_name)): (usize, (String, &str, String))| {
        Variable::new(
            &name,
            units,
            &long_name,
            moments.iter().map(|own| own.summary()[nth]).collect(),
        )
    };
    described.into_iter().enumerate().map(variable).collect()
}

pub fn write(mean: &Mean, path: &Path) -> Result<()> {
    let (tracking, rows) = (&mean.first, mean.first.rows());
    let mut all = variables(&mean.displacements, [("dx", DX), ("dy", DY)], ["1", "1"]);
    let counts = mean.displacements.iter().map(|moments| moments.count as f32).collect();
    all.push(Variable::new("count", "1", "accepted vectors", counts));
    if tracking.scales().has_winds() {
        all.extend(variables(
            &mean.winds,
            [("u", "eastward wind"), ("v", "northward wind")],
            ["m s-1", "m2 s-2"],
        ));
    }
    if let Some(navigation) = tracking.scene.navigation() {
        let places = || (0..rows.count()).map(|target| navigation.locate(rows.targets.centre(target)));
        all.push(Variable::new(
            "lat",
            "degrees_north",
            "latitude",
            places().map(|it| it.map_or(f32::NAN, |it| it.lat as f32)).collect(),
        ));
        all.push(Variable::new(
            "lon",
            "degrees_east",
            "longitude",
            places().map(|it| it.map_or(f32::NAN, |it| it.lon as f32)).collect(),
        ));
    }
    let grid = rows.targets.lattice;
    let gridded = Gridded {
        size: [grid.columns, grid.rows],
        first: rows.targets.centre(0),
        step: grid.step,
        // It lines up with the results that it is the mean of.
        has_map_axes: false,
        ..Gridded::of_pixels(
            tracking,
            &format!("Of the accepted vectors of {} results.", mean.results),
            all,
        )
    };
    match mean_kind(path)? {
        Kind::CSV => gridded.write_csv(path),
        Kind::NETCDF => gridded.write_netcdf(path),
        Kind::JSON => {
            let Provenance { command, settings, .. } = Provenance::of(tracking);
            let vectors = gridded.rows();
            let file = serde_json::json!({ "format": FORMAT, "command": command, "title": tracking.scene.title(), "settings": settings, "results": mean.results, "vectors": vectors });
            json::write_pretty(path, &file)
        }
        _ => vtk::write_gridded(&gridded, path),
    }
}
