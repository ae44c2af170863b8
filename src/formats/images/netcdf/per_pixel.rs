//! A variable that has a value for each pixel of an image, such as its latitude.

use super::dataset::Dataset;
use super::layers::Layer;
use super::packing::readings;
use crate::formats::images::Fault;
use netcdf_reader::{NcDimension, NcVariable};

pub struct PerPixel {
    pub path: String,
    /// For each of its dimensions, which of the image's that is. Along any other the first is taken.
    shared: Vec<Option<usize>>,
    /// The image's dimension of rows.
    rows: usize,
    is_turned: bool,
}

pub struct Values {
    stored: Vec<f32>,
    /// From one column to the next, and from one row.
    strides: [usize; 2],
}

impl Values {
    pub fn at(&self, [x, y]: [usize; 2]) -> f64 {
        let stored = self.stored.get(x * self.strides[0] + y * self.strides[1]);
        stored.map_or(f64::NAN, |&value| value.into())
    }
}

impl PerPixel {
    /// The image need not name it among its coordinates, though one that it names comes first.
    pub fn find(
        dataset: &Dataset,
        layer: &Layer,
        image: &NcVariable,
        is_wanted: impl Fn(&NcVariable) -> bool,
    ) -> Option<Self> {
        let candidate = |path: String| {
            let dimensions = &dataset.variable(&path).filter(|&found| is_wanted(found))?.dimensions;
            let in_image = |own: &NcDimension| {
                (image.dimensions.iter()).position(|other| other.name == own.name && other.size == own.size)
            };
            let shared = Vec::from_iter(dimensions.iter().map(in_image));
            let [rows, columns] = layer.sides.map(|side| shared.iter().position(|&own| own == Some(side)));
            let is_turned = columns? < rows?;
            Some(Self {
                path,
                shared,
                rows: layer.sides[0],
                is_turned,
            })
        };
        dataset.beside(&layer.path).into_iter().find_map(candidate)
    }

    /// Whether it may differ along a dimension of the image.
    pub fn lies_along(&self, dimension: usize) -> bool {
        self.shared.contains(&Some(dimension))
    }

    fn own_indices(&self, indices: &[Option<u64>]) -> Vec<Option<u64>> {
        Vec::from_iter(
            self.shared
                .iter()
                .map(|shared| shared.map_or(Some(0), |nth| indices[nth])),
        )
    }

    /// Along one row of the image at some `indices`.
    pub fn row(&self, dataset: &Dataset, indices: &[Option<u64>], y: usize) -> Result<Vec<f64>, Fault> {
        let mut indices = indices.to_vec();
        indices[self.rows] = Some(y as u64);
        dataset.line(&self.path, &self.own_indices(&indices))
    }

    /// For the image at some `indices`. They are held in 32 bits, after `change`.
    pub fn read(
        &self,
        dataset: &Dataset,
        indices: &[Option<u64>],
        change: impl Fn(f64) -> f64 + Sync,
    ) -> Result<Values, Fault> {
        let (packing, _) = readings(dataset.variable(&self.path).ok_or("its variables are damaged")?);
        let own = self.own_indices(indices);
        let (width, _, stored) = dataset.image(&self.path, &own, |stored| change(packing.unpack(stored)))?;
        let strides = if self.is_turned { [width, 1] } else { [1, width] };
        Ok(Values { stored, strides })
    }
}
