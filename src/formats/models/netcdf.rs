//! CF NetCDF on pressure levels, latitude and longitude, as both of ERA5's layouts are.

use super::grid::Grid;
use super::{Field, GRAVITY, Listing, Quantity};
use crate::base::quantity::{self, PRESSURES, SPEEDS, TEMPERATURES, Unit};
use crate::formats::images::netcdf::{Attributes, Coordinate, Dataset, readings, single_time, times};
use crate::formats::images::{Bytes, Fault};
use crate::geo::{Crs, Navigation, metres_in};

use jiff::Timestamp;
use netcdf_reader::NcVariable;
use std::sync::Arc;

/// Standard names, and the short ones of ERA5, CMIP, NCEP, THREDDS and NOMADS.
const NAMES: [(Quantity, &[&str]); 4] = [
    (
        Quantity::Temperature,
        &[
            "air_temperature",
            "t",
            "ta",
            "air",
            "temperature",
            "temperature_isobaric",
            "tmpprs",
            "tmp",
        ],
    ),
    (
        Quantity::Height,
        &[
            "geopotential",
            "geopotential_height",
            "z",
            "gh",
            "zg",
            "hgt",
            "geopotential_height_isobaric",
            "hgtprs",
        ],
    ),
    (
        Quantity::U,
        &[
            "eastward_wind",
            "u",
            "ua",
            "uwnd",
            "u-component_of_wind_isobaric",
            "ugrdprs",
            "ugrd",
            "u_component_of_wind",
        ],
    ),
    (
        Quantity::V,
        &[
            "northward_wind",
            "v",
            "va",
            "vwnd",
            "v-component_of_wind_isobaric",
            "vgrdprs",
            "vgrd",
            "v_component_of_wind",
        ],
    ),
];
/// ERA5's final and early data share a file along this dimension, each with gaps where the other has values.
const VERSIONS: &str = "expver";

/// Turns a variable's values into the first of some units.
fn converter(variable: &NcVariable, units: &'static [Unit]) -> Result<impl Fn(f64) -> f64 + use<>, String> {
    let (measure, written) = (
        quantity::Quantity::new(&[], units, f64::MIN..=f64::MAX),
        variable.text("units").unwrap_or_default(),
    );
    let unit = measure
        .unit(&written)
        .ok_or(format!("the unit of {}, \"{written}\", is not known", variable.name))?;
    Ok(move |value| measure.value(value, unit))
}

/// What a variable's stored values are multiplied by, and what is then added.
fn to_usual_units(variable: &NcVariable, quantity: Quantity) -> Result<[f32; 2], String> {
    let linear = |convert: &dyn Fn(f64) -> f64| [(convert(1.0) - convert(0.0)) as f32, convert(0.0) as f32];
    let units = variable.text("units").unwrap_or_default();
    Ok(match quantity {
        Quantity::Temperature => linear(&converter(variable, TEMPERATURES)?),
        Quantity::U | Quantity::V => linear(&converter(variable, SPEEDS)?),
        Quantity::Height if units.contains('2') || units.starts_with('J') => [GRAVITY.recip(), 0.0],
        Quantity::Height => [metres_in(units.trim_start_matches("gp")).unwrap_or(1.0) as f32, 0.0],
    })
}

/// What each dimension of a variable is.
struct Layout {
    grid: Grid,
    /// Those of longitude and of latitude.
    sides: [usize; 2],
    /// A scalar coordinate has no dimension.
    levels: (Option<usize>, Vec<f64>),
    times: (Option<usize>, Vec<Timestamp>),
}

/// A variable's values in hPa, if it is a coordinate of pressure.
fn pressures(dataset: &Dataset, path: &str, name: &str) -> Option<Vec<f64>> {
    let path = dataset.resolve(path, name)?;
    let coordinate = dataset.variable(&path).filter(|coordinate| {
        coordinate
            .text("units")
            .is_some_and(|units| !["", "1"].contains(&&*units))
    })?;
    let to_hpa = converter(coordinate, PRESSURES).ok()?;
    Some(dataset.list(&path).ok()?.into_iter().map(to_hpa).collect())
}

impl Layout {
    /// `None` if the variable is not on pressure levels.
    fn of(dataset: &Dataset, path: &str, variable: &NcVariable) -> Result<Option<Self>, Fault> {
        let names = || {
            variable
                .dimensions
                .iter()
                .map(|dimension| dimension.name.as_str())
                .enumerate()
        };
        let along = names().find_map(|(n, name)| Some((Some(n), pressures(dataset, path, name)?)));
        let scalars = variable.text("coordinates").unwrap_or_default();
        let scalar = || {
            scalars
                .split_whitespace()
                .filter_map(|name| pressures(dataset, path, name))
                .find(|all| all.len() == 1)
        };
        let Some(levels) = along.or_else(|| Some((None, scalar()?))) else {
            return Ok(None);
        };
        let side = |is_it: fn(&Coordinate) -> bool| {
            let found = names().find_map(|(n, _)| Some((n, Coordinate::of(dataset, path, variable, n).filter(is_it)?)));
            let (n, coordinate) = found.ok_or(format!("{path} is not on a grid of latitude and longitude"))?;
            Ok::<_, String>((n, coordinate.axis(Some(&Crs::degrees()), "")?))
        };
        let ((across, longitudes), (down, latitudes)) = (side(|it| it.is_longitude())?, side(|it| it.is_latitude())?);
        let navigation = Navigation::on_axes(&Crs::degrees(), [longitudes, latitudes], false)?;
        let timed = names()
            .filter(|(_, name)| times::along(dataset, path, name).is_some())
            .max_by_key(|(n, _)| variable.shape()[*n]);
        let each = match timed {
            Some((_, name)) => times::of_sequence(dataset, path, name)?.each,
            None => single_time::of(dataset, path, variable).each,
        };
        let each: Vec<Timestamp> = each.into_iter().flatten().collect();
        if each.is_empty() {
            return Err(format!("nothing says at what time {path} is valid").into());
        }
        Ok(Some(Self {
            grid: Grid::new(navigation, [across, down].map(|n| variable.shape()[n] as usize), false)?,
            sides: [across, down],
            levels,
            times: (timed.map(|(n, _)| n), each),
        }))
    }
}

fn quantity_of(variable: &NcVariable) -> Option<Quantity> {
    let named = |name: &str| {
        NAMES
            .iter()
            .find(|(_, known)| known.contains(&name))
            .map(|found| found.0)
    };
    let standard_name = variable.text("standard_name").unwrap_or_default();
    // A `T` may be a potential temperature, or a dew point.
    let is_of_another = standard_name.contains("_temperature");
    named(&standard_name).or(named(&variable.name.to_lowercase()).filter(|_| !is_of_another))
}

pub fn list(bytes: &Bytes) -> Result<Listing, Fault> {
    let dataset = Arc::new(Dataset::open(bytes)?);
    let mut listing: Option<Listing> = None;
    for path in dataset.paths() {
        let Some(variable) = dataset.variable(&path) else {
            continue;
        };
        let Some(quantity) = quantity_of(variable) else {
            continue;
        };
        let Some(layout) = Layout::of(&dataset, &path, variable)? else {
            continue;
        };
        let listing = listing.get_or_insert_with(|| Listing {
            grid: layout.grid.clone(),
            fields: Vec::new(),
            has_more_members: false,
        });
        if !listing.grid.is_same_as(&layout.grid) {
            return Err("its variables are on more than one grid".into());
        }
        add(listing, &dataset, &path, quantity, &layout)?;
    }
    let listing = listing.filter(|listing| !listing.fields.is_empty());
    listing.ok_or("it holds no temperature, height or wind on pressure levels".into())
}

fn add(
    listing: &mut Listing,
    dataset: &Arc<Dataset>,
    path: &str,
    quantity: Quantity,
    layout: &Layout,
) -> Result<(), Fault> {
    let variable = dataset.variable(path).ok_or("its variables are damaged")?;
    let versions = variable
        .dimensions
        .iter()
        .position(|dimension| dimension.name == VERSIONS);
    let known = [
        Some(layout.sides[0]),
        Some(layout.sides[1]),
        layout.levels.0,
        layout.times.0,
        versions,
    ];
    listing.has_more_members |= (0..variable.ndim()).any(|n| !known.contains(&Some(n)) && variable.shape()[n] > 1);
    let conversion = to_usual_units(variable, quantity)?;
    for (moment, &time) in (0..).zip(&layout.times.1) {
        for (level, &hpa) in (0..).zip(&layout.levels.1).filter(|(_, hpa)| **hpa > 0.0) {
            let index = |n: usize| match Some(n) {
                _ if layout.sides.contains(&n) => None,
                own if own == layout.times.0 => Some(moment),
                own if own == layout.levels.0 => Some(level),
                _ => Some(0),
            };
            let plane = Plane {
                dataset: dataset.clone(),
                path: path.into(),
                indices: (0..variable.ndim()).map(index).collect(),
                versions,
                is_transposed: layout.sides[0] < layout.sides[1],
                conversion,
            };
            listing.fields.push(Field {
                quantity,
                hpa: hpa as f32,
                time,
                decode: Box::new(move || plane.decode()),
            });
        }
    }
    Ok(())
}

struct Plane {
    dataset: Arc<Dataset>,
    path: String,
    indices: Vec<Option<u64>>,
    versions: Option<usize>,
    is_transposed: bool,
    conversion: [f32; 2],
}

impl Plane {
    fn decode(&self) -> Result<Vec<f32>, Fault> {
        /// NetCDF leaves 9.97e36 where nothing was written.
        const UNWRITTEN: f32 = 1e30;
        let variable = self.dataset.variable(&self.path).ok_or("its variables are damaged")?;
        let ((packing, _), [scale, offset]) = (readings(variable), self.conversion);
        let read = |indices: &[Option<u64>]| self.dataset.image(&self.path, indices, |stored| packing.unpack(stored));
        let (width, height, mut values) = read(&self.indices)?;
        if let Some(dimension) = self.versions {
            for version in 1..variable.shape()[dimension] {
                let mut indices = self.indices.clone();
                indices[dimension] = Some(version);
                values
                    .iter_mut()
                    .zip(read(&indices)?.2)
                    .filter(|(own, _)| own.is_nan())
                    .for_each(|(own, other)| *own = other);
            }
        }
        let stored = |n: usize| {
            values[if self.is_transposed {
                n % height * width + n / height
            } else {
                n
            }]
        };
        let converted = |value: f32| {
            if value.abs() < UNWRITTEN {
                value * scale + offset
            } else {
                f32::NAN
            }
        };
        Ok((0..values.len()).map(stored).map(converted).collect())
    }
}
