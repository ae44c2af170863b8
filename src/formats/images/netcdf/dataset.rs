//! The little that the conventions need from the NetCDF library.

use super::packing::{as_declared, readings};
use crate::formats::images::container::make_room;
use crate::formats::images::{Bytes, Fault};

use netcdf_reader::{
    FileStorage, NcAttribute, NcFile, NcGroup, NcMetadataMode, NcOpenOptions, NcSliceInfo, NcSliceInfoElem, NcType,
    NcVariable,
};
use rayon::prelude::*;
use std::cmp::Reverse;

/// Past the longest axis or calibration table.
const MAX_LIST: u64 = 1 << 22;

pub trait Attributes {
    fn all(&self) -> &[NcAttribute];

    fn text(&self, name: &str) -> Option<String> {
        let text = self
            .all()
            .iter()
            .find(|attribute| attribute.name == name)?
            .value
            .as_string()?;
        Some(text.trim_matches(|c: char| c == '\0' || c.is_whitespace()).to_owned())
    }

    fn numbers(&self, name: &str) -> Vec<f64> {
        let numbers = self
            .all()
            .iter()
            .find(|attribute| attribute.name == name)
            .and_then(|found| found.value.as_f64_vec());
        numbers
            .or_else(|| Some(vec![self.text(name)?.parse().ok()?]))
            .unwrap_or_default()
    }

    fn number(&self, name: &str) -> Option<f64> {
        self.numbers(name).first().copied()
    }
}

impl Attributes for NcVariable {
    fn all(&self) -> &[NcAttribute] {
        &self.attributes
    }
}

impl Attributes for NcGroup {
    fn all(&self) -> &[NcAttribute] {
        &self.attributes
    }
}

pub struct Dataset {
    file: NcFile,
    pub root: NcGroup,
}

fn damaged(cause: netcdf_reader::Error) -> Fault {
    Fault::Bad(format!(
        "it is truncated, damaged or uses an unsupported feature ({cause})"
    ))
}

fn unpacked<'a>(variable: &NcVariable, stored: impl IntoIterator<Item = &'a f64>) -> Vec<f64> {
    let (packing, _) = readings(variable);
    Vec::from_iter(
        stored
            .into_iter()
            .map(|&stored| packing.unpack(as_declared(variable, stored))),
    )
}

/// CF lets a name lead up out of its group.
fn joined(group: &str, name: &str) -> String {
    let mut parts = Vec::new();
    for part in group.split('/').chain(name.split('/')) {
        match part {
            ".." => _ = parts.pop(),
            "" | "." => {}
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// All of each dimension that has no index.
fn selection(variable: &NcVariable, indices: &[Option<u64>]) -> NcSliceInfo {
    let select = |(end, index): (u64, &Option<u64>)| {
        index.map_or(
            NcSliceInfoElem::Slice { start: 0, end, step: 1 },
            NcSliceInfoElem::Index,
        )
    };
    NcSliceInfo {
        selections: variable.shape().into_iter().zip(indices).map(select).collect(),
    }
}

impl Dataset {
    pub fn open(bytes: &Bytes) -> Result<Self, Fault> {
        // Plain HDF5 names no dimensions, which the strict mode refuses.
        let options = NcOpenOptions {
            metadata_mode: NcMetadataMode::Lossy,
            max_read_bytes: 4 << 30,
            filter_registry: Some(super::filters::registry()),
            ..NcOpenOptions::default()
        };
        let file = match bytes.plain_file() {
            Some(path) => NcFile::from_storage_with_options(std::sync::Arc::new(FileStorage::open(path)?), options),
            None => NcFile::from_owner(bytes.whole()?, options),
        };
        let file = file.map_err(damaged)?;
        Ok(Self {
            root: file.root_group().map_err(damaged)?.clone(),
            file,
        })
    }

    /// Of every variable of numbers, in every group.
    pub fn paths(&self) -> Vec<String> {
        fn gather(group: &NcGroup, prefix: &str, paths: &mut Vec<String>) {
            let numeric = group
                .variables
                .iter()
                .filter(|v| v.dtype.is_primitive() && !matches!(v.dtype, NcType::Char | NcType::String));
            paths.extend(numeric.map(|variable| format!("{prefix}{}", variable.name)));
            group
                .groups
                .iter()
                .for_each(|inner| gather(inner, &format!("{prefix}{}/", inner.name), paths));
        }
        let mut paths = Vec::new();
        gather(&self.root, "", &mut paths);
        paths
    }

    pub fn group(&self, path: &str) -> Option<&NcGroup> {
        let mut parts = path.split('/').filter(|part| !part.is_empty());
        parts.try_fold(&self.root, |group, part| {
            group.groups.iter().find(|inner| inner.name == part)
        })
    }

    pub fn variable(&self, path: &str) -> Option<&NcVariable> {
        let (group, name) = path.rsplit_once('/').unwrap_or(("", path));
        self.group(group)?
            .variables
            .iter()
            .find(|variable| variable.name == name)
    }

    /// The path of what `name` means to the variable at `path`: the nearest of that name going up its groups.
    pub fn resolve(&self, mut path: &str, name: &str) -> Option<String> {
        loop {
            path = path.rsplit_once('/').map_or("", |(group, _)| group);
            let candidate = joined(path, name);
            if self.variable(&candidate).is_some() || path.is_empty() {
                return self.variable(&candidate).map(|_| candidate);
            }
        }
    }

    /// The paths of the variables that might describe the image at `path`: those that it names as its coordinates, those of its
    /// own groups, and then the rest. Among equals, a standard name comes first, and then the plainer name.
    pub fn beside(&self, path: &str) -> Vec<String> {
        let listed = self.variable(path).and_then(|image| image.text("coordinates"));
        let listed = listed.iter().flat_map(|names| names.split_whitespace());
        let mut paths = Vec::from_iter(listed.filter_map(|name| self.resolve(path, name)));
        let standard_name = |path: &String| self.variable(path)?.text("standard_name");
        let rank = |path: &String| (standard_name(path).is_none(), path.len());
        paths.sort_by_key(rank);
        let mut others = self.paths();
        others.sort_by_cached_key(|other| {
            let group = &other[..other.rfind('/').map_or(0, |slash| slash + 1)];
            (Reverse(path.starts_with(group).then_some(group.len())), rank(other))
        });
        paths.extend(others.into_iter().filter(|other| other != path));
        paths
    }

    /// All of a short variable, unpacked.
    pub fn list(&self, path: &str) -> Result<Vec<f64>, Fault> {
        let variable = self.variable(path).ok_or(format!("it has no variable {path}"))?;
        if variable.num_elements()? > MAX_LIST {
            return Err(format!("its variable {path} is impossibly long").into());
        }
        Ok(unpacked(
            variable,
            &self.file.read_variable_as_f64(path).map_err(damaged)?,
        ))
    }

    /// All of a short variable of strings or of letters.
    pub fn texts(&self, path: &str) -> Option<Vec<String>> {
        (self.variable(path)?.num_elements().ok()? <= MAX_LIST).then_some(())?;
        self.file.read_variable_as_strings(path).ok()
    }

    pub fn scalar(&self, path: &str) -> Option<f64> {
        self.list(path).ok()?.first().copied().filter(|value| value.is_finite())
    }

    /// One row or column of a variable that is no larger than an image, unpacked. There is an index for every other dimension.
    pub fn line(&self, path: &str, indices: &[Option<u64>]) -> Result<Vec<f64>, Fault> {
        let variable = self.variable(path).ok_or(format!("it has no variable {path}"))?;
        let stored = self
            .file
            .read_variable_slice_as_f64(path, &selection(variable, indices));
        Ok(unpacked(variable, &stored.map_err(damaged)?))
    }

    /// One image of a variable, as (width, height, values). There is an index for every dimension but its two sides.
    pub fn image(
        &self,
        path: &str,
        indices: &[Option<u64>],
        value_of: impl Fn(f64) -> f64 + Sync,
    ) -> Result<(usize, usize, Vec<f32>), Fault> {
        let variable = self.variable(path).ok_or(format!("it has no variable {path}"))?;
        let dimensions = || variable.shape().into_iter().zip(indices);
        let sides: Vec<u64> = dimensions()
            .filter(|(_, index)| index.is_none())
            .map(|(size, _)| size)
            .collect();
        let (&[height, width], true) = (&sides[..], variable.ndim() == indices.len()) else {
            return Err(format!("its variable {path} is not an image").into());
        };
        // The library holds the samples twice.
        let _room = make_room(width as usize, height as usize, 2 * variable.dtype.size()?)?;
        let selection = selection(variable, indices);
        let value = |stored: f64| value_of(as_declared(variable, stored)) as f32;
        macro_rules! read {
            ($type:ty, $convert:expr) => {{
                let stored = match indices {
                    [_, _] => self.file.read_variable_parallel::<$type>(path),
                    _ => self.file.read_variable_slice_parallel::<$type>(path, &selection),
                };
                stored
                    .map_err(damaged)?
                    .into_raw_vec_and_offset()
                    .0
                    .into_par_iter()
                    .map($convert)
                    .collect()
            }};
            // Calibration can be costly, so short integers go through a table.
            ($type:ty as $bits:ty) => {{
                let table: Vec<f32> = (0..=<$bits>::MAX)
                    .map(|bits| value(f64::from(bits as $type)))
                    .collect();
                read!($type, |stored| table[usize::from(stored as $bits)])
            }};
        }
        let values = match variable.dtype {
            NcType::Byte => read!(i8 as u8),
            NcType::UByte => read!(u8 as u8),
            NcType::Short => read!(i16 as u16),
            NcType::UShort => read!(u16 as u16),
            NcType::Int => read!(i32, |stored| value(stored.into())),
            NcType::UInt => read!(u32, |stored| value(stored.into())),
            NcType::Int64 => read!(i64, |stored| value(stored as f64)),
            NcType::UInt64 => read!(u64, |stored| value(stored as f64)),
            NcType::Float => read!(f32, |stored| value(stored.into())),
            _ => read!(f64, value),
        };
        Ok((width as usize, height as usize, values))
    }
}
