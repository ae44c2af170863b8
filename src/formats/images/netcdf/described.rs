//! The metadata of an image that is already in memory. It is read as a file's header would be, so that both mean the same.

use super::dataset::Dataset;
use super::layers::Layer;
use super::{cf, grid_mapping};
use crate::formats::document::{Array, Attribute, Document, Values};
use crate::formats::images::{Bytes, Fault};
use crate::image::frame::Metadata;
use serde::Deserialize;
use std::collections::BTreeMap;

const IMAGE: &str = "described_image";
/// It is empty, so that the header needs no pixels after it.
const RECORDS: &str = "described_records";

#[derive(Deserialize)]
pub struct Description {
    /// The names of the rows' dimension and of the columns'.
    dimensions: [String; 2],
    attributes: BTreeMap<String, Attribute>,
    coordinates: Vec<Coordinate>,
    /// The names and attributes of those that have a value for each pixel. Their values come beside the image's.
    planes: Vec<(String, BTreeMap<String, Attribute>)>,
}

/// An axis, or a scalar such as a grid mapping.
#[derive(Deserialize)]
struct Coordinate {
    name: String,
    /// 0 for the rows and 1 for the columns.
    along: Option<usize>,
    values: Vec<f64>,
    attributes: BTreeMap<String, Attribute>,
}

impl Description {
    fn header(&self, [width, height]: [usize; 2], planes: &[&[f32]]) -> Document {
        let [rows, columns] = self.dimensions.each_ref().map(String::as_str);
        let array = |name, dimensions: &[&str], values, attributes: &BTreeMap<_, _>| Array {
            attributes: attributes.clone().into_iter().collect(),
            ..Array::new(name, dimensions, values)
        };
        let no_pixels = Values::Floats(Vec::new());
        let mut arrays = vec![array(IMAGE, &[RECORDS, rows, columns], no_pixels, &self.attributes)];
        for coordinate in &self.coordinates {
            let along = coordinate.along.map(|side| if side == 0 { rows } else { columns });
            let values = Values::Doubles(coordinate.values.clone());
            arrays.push(array(
                &coordinate.name,
                along.as_slice(),
                values,
                &coordinate.attributes,
            ));
        }
        for ((name, attributes), values) in self.planes.iter().zip(planes) {
            arrays.push(array(
                name,
                &[rows, columns],
                Values::Floats(values.to_vec()),
                attributes,
            ));
        }
        let dimensions = [(RECORDS, 0), (rows, height), (columns, width)];
        Document {
            dimensions: dimensions.map(|(name, size)| (name.into(), size)).into(),
            arrays,
            ..Document::default()
        }
    }

    /// All but the time and the channel.
    pub fn metadata(&self, size: [usize; 2], planes: &[&[f32]]) -> Result<Metadata, Fault> {
        let mut header = Vec::new();
        self.header(size, planes).write_netcdf(&mut header)?;
        let dataset = Dataset::open(&Bytes::in_memory(header))?;
        let image = dataset.variable(IMAGE).ok_or("its coordinates cannot be described")?;
        let layer = Layer {
            name: IMAGE.into(),
            path: IMAGE.into(),
            indices: vec![Some(0), None, None],
            sides: [1, 2],
            sequence: None,
        };
        let mut metadata = cf::stated_by(&dataset, image);
        match grid_mapping::describe(&dataset, &layer, image, &mut metadata) {
            Some(positions) => positions.heed(&dataset, &layer.indices, size, &metadata),
            None => Ok(metadata),
        }
    }
}
