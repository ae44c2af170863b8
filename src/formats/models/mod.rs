//! Weather models on pressure levels. Opening one lists its fields, and only those that a scene needs are decoded.

mod atmosphere;
mod grib;
mod grid;
mod netcdf;

pub use atmosphere::{Atmosphere, Level};

use super::images::{self, Bytes, Fault, files_among, guarded};
use crate::base::error::{Error, Result};
use crate::base::{lock, memory};
use crate::geo::LatLon;
use atmosphere::Slab;
use grid::{Grid, Window};

use jiff::{SignedDuration, Timestamp};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

/// A model's time stands for the air this long before and after it, where there is no other to interpolate to.
const LONGEST_HOLD: SignedDuration = SignedDuration::from_mins(90);
/// Weather moves too far between times that are further apart.
const WIDEST_GAP: SignedDuration = SignedDuration::from_hours(12);
const GRAVITY: f32 = 9.806_65;

/// In kelvin, metres and m/s. Their order is that of a slab's values.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Quantity {
    Temperature,
    Height,
    U,
    V,
}

impl Quantity {
    /// Catches wrong units and fill values that the file does not declare.
    fn check(self, hpa: f32, values: Vec<f32>) -> Result<Vec<f32>, Fault> {
        let (name, possible, unit) = match self {
            Self::Temperature => ("temperature", 100.0..=400.0, "K"),
            Self::Height => ("height", -2e3..=2e5, "m"),
            Self::U | Self::V => ("wind", -400.0..=400.0, "m/s"),
        };
        match values
            .iter()
            .find(|value| !value.is_nan() && !possible.contains(*value))
        {
            Some(value) => Err(format!(
                "it has a {name} of {value} {unit} at {hpa} hPa, which is impossible; check its units and fill value"
            )
            .into()),
            None => Ok(values),
        }
    }
}

type Decode = Box<dyn Fn() -> Result<Vec<f32>, Fault> + Send + Sync>;

/// One quantity at one level and time.
struct Field {
    quantity: Quantity,
    hpa: f32,
    time: Timestamp,
    decode: Decode,
}

/// What one file holds.
struct Listing {
    grid: Grid,
    fields: Vec<Field>,
    has_more_members: bool,
}

pub struct Model {
    /// Its first file, for messages.
    path: PathBuf,
    grid: Arc<Grid>,
    /// From the ground up.
    pressures: Vec<f32>,
    fields: BTreeMap<Timestamp, Vec<(Arc<Path>, Field)>>,
    pub notes: Vec<String>,
    /// The last ones used, since the next triplet probably lies between the same times.
    kept: Mutex<Vec<(Timestamp, Window, Arc<Slab>)>>,
}

/// Whether a file that begins so is GRIB, of either edition, or NetCDF.
pub fn may_be_model(head: &[u8]) -> bool {
    grib::edition(head).is_some() || images::looks_like_image(head)
}

fn list(path: &Path) -> Result<Listing> {
    guarded(path, || {
        let lazy = Bytes::lazy(path)?;
        let bytes = if lazy.plain_file().is_some() {
            lazy
        } else {
            Bytes::load(path, |_| Ok(()))?.0
        };
        match grib::edition(bytes.head()) {
            _ if images::netcdf::sniff(bytes.head()) => netcdf::list(&bytes),
            Some(2) => grib::list(bytes),
            Some(_) => {
                Err("it is GRIB1, which is not read; convert it with `grib_set -s edition=2`, or ask for NetCDF".into())
            }
            None => Err("a model is GRIB2 or NetCDF, and it is neither".into()),
        }
    })
}

fn clock(time: Timestamp) -> impl std::fmt::Display {
    time.strftime("%Y-%m-%d %H:%M UTC").to_string()
}

impl Model {
    /// The files may share out the quantities, levels and times in any way, but must be on one grid.
    pub fn open(paths: &[PathBuf]) -> Result<Self> {
        let is_index = |path: &PathBuf| !paths.contains(path) && path.extension().is_some_and(|ending| ending == "idx");
        let files: Vec<PathBuf> = files_among(paths).into_iter().filter(|path| !is_index(path)).collect();
        let listings: Vec<Listing> = files.par_iter().map(|path| list(path)).collect::<Result<_>>()?;
        let Some(first) = listings.first() else {
            return Err(Error::Settings("the model's folder holds no file".into()));
        };
        let mut model = Self {
            path: files[0].clone(),
            grid: Arc::new(first.grid.clone()),
            pressures: Vec::new(),
            fields: BTreeMap::new(),
            notes: Vec::new(),
            kept: Mutex::default(),
        };
        files
            .iter()
            .zip(listings)
            .try_for_each(|(path, listing)| model.add(path, listing))?;
        model.pressures.sort_by(|a, b| b.total_cmp(a));
        Ok(model)
    }

    fn add(&mut self, path: &Path, listing: Listing) -> Result<()> {
        if !listing.grid.is_same_as(&self.grid) {
            return Err(Error::file(
                path,
                format!("it is on another grid than {}", self.path.display()),
            ));
        }
        let (shared, mut has_repeats) = (Arc::<Path>::from(path), listing.has_more_members);
        for field in listing.fields {
            if !self.pressures.contains(&field.hpa) {
                self.pressures.push(field.hpa);
            }
            let known = self.fields.entry(field.time).or_default();
            match known
                .iter()
                .any(|(_, other)| (other.quantity, other.hpa) == (field.quantity, field.hpa))
            {
                true => has_repeats = true,
                false => known.push((shared.clone(), field)),
            }
        }
        let repeated =
            "some fields come more than once, as from an ensemble or from two runs, and the first of each is used";
        self.notes
            .extend(has_repeats.then(|| format!("{}: {repeated}", path.display())));
        Ok(())
    }

    pub fn times(&self) -> impl Iterator<Item = Timestamp> {
        self.fields.keys().copied()
    }

    pub fn refusal(&self, cause: impl ToString) -> Error {
        Error::file(&self.path, cause)
    }

    /// The times to blend, each with its weight.
    fn around(&self, time: Timestamp) -> Result<Vec<(Timestamp, f32)>> {
        let before = self.times().filter(|&own| own <= time).last();
        let after = self.times().find(|&own| own >= time);
        let apart = |own: Timestamp| own.duration_since(time).abs();
        if let Some((before, after)) = before.zip(after).filter(|(before, after)| before != after) {
            let gap = after.duration_since(before);
            if gap <= WIDEST_GAP {
                let share = apart(before).div_duration_f32(gap);
                return Ok(vec![(before, 1.0 - share), (after, share)]);
            }
        }
        let nearest = before
            .into_iter()
            .chain(after)
            .min_by_key(|&own| apart(own))
            .expect("a listing has a field");
        if apart(nearest) <= LONGEST_HOLD {
            return Ok(vec![(nearest, 1.0)]);
        }
        let held = match (before, after) {
            (Some(before), Some(after)) => format!("it has no time between {} and {}", clock(before), clock(after)),
            (Some(last), None) => format!("its last time is {}", clock(last)),
            _ => format!("its first time is {}", clock(nearest)),
        };
        let hours = apart(nearest).as_secs_f64() / 3600.0;
        Err(self.refusal(format!(
            "the model does not cover {}: {held}, and so none nearer than {hours:.1} hours",
            clock(time)
        )))
    }

    /// The air at a time, over the part of the grid that holds some places.
    pub fn at(&self, time: Timestamp, places: &[LatLon]) -> Result<Atmosphere> {
        let weights = self.around(time)?;
        let window = self
            .grid
            .window(places)
            .ok_or_else(|| self.refusal(self.grid.gap(places)))?;
        let slab = |&(time, weight): &(Timestamp, f32)| Ok((weight, self.slab(time, window)?));
        let slabs: Vec<_> = weights.iter().map(slab).collect::<Result<_>>()?;
        *lock(&self.kept) = weights
            .iter()
            .zip(&slabs)
            .map(|((time, _), (_, slab))| (*time, window, slab.clone()))
            .collect();
        let mut notes = self.notes.clone();
        if let [(only, _)] = weights[..]
            && only.duration_since(time).abs() >= SignedDuration::from_mins(1)
        {
            notes.push(format!(
                "the model has no times on both sides of {}, so that of {} is used as it is",
                clock(time),
                clock(only)
            ));
        }
        Ok(Atmosphere {
            path: self.path.clone(),
            grid: self.grid.clone(),
            window,
            pressures: self.pressures.clone(),
            slabs,
            notes,
        })
    }

    fn slab(&self, time: Timestamp, window: Window) -> Result<Arc<Slab>> {
        if let Some((.., slab)) = lock(&self.kept).iter().find(|kept| (kept.0, kept.1) == (time, window)) {
            return Ok(slab.clone());
        }
        let (levels, points) = (self.pressures.len(), window.count());
        let bytes = 2 * levels * points * size_of::<[f32; 4]>();
        let _room = memory::claim(bytes as u64, "reading the model").map_err(|why| self.refusal(why))?;
        let cut = |(path, field): &(Arc<Path>, Field)| {
            guarded(path, || {
                field
                    .quantity
                    .check(field.hpa, self.grid.cut(&(field.decode)()?, window)?)
            })
        };
        let planes: Vec<Vec<f32>> = self.fields[&time].par_iter().map(cut).collect::<Result<_>>()?;
        let mut slab = vec![[f32::NAN; 4]; levels * points];
        for ((_, field), plane) in self.fields[&time].iter().zip(planes) {
            let level = self
                .pressures
                .iter()
                .position(|&hpa| hpa == field.hpa)
                .expect("every level is listed");
            for (column, value) in slab.chunks_mut(levels).zip(plane) {
                column[level][field.quantity as usize] = value;
            }
        }
        Ok(Arc::new(slab))
    }
}
