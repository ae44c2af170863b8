//! Named arrays with attributes, as NetCDF and xarray both hold them.

use netcdf_writer::{NcAttrValue, NcFileBuilder, NcWriteOptions, Result};
use serde::Deserialize;
use std::collections::HashMap;
use std::io::Write;

/// NetCDF's own default.
const FILL: f32 = 9.969_21e36;
/// Among flags, the value that stands for none.
pub const NO_FLAG: i8 = -1;

#[derive(Debug, Clone)]
pub enum Values {
    Bytes(Vec<i8>),
    Ints(Vec<i32>),
    /// NaN is missing.
    Floats(Vec<f32>),
    Doubles(Vec<f64>),
}

#[derive(Debug, Clone, Deserialize)]
#[serde(untagged)]
pub enum Attribute {
    Text(String),
    Doubles(Vec<f64>),
    #[serde(skip)]
    Ints(Vec<i32>),
    #[serde(skip)]
    Bytes(Vec<i8>),
}

pub type Attributes = Vec<(String, Attribute)>;

#[derive(Debug, Clone)]
pub struct Array {
    pub name: String,
    pub dimensions: Vec<String>,
    pub attributes: Attributes,
    /// The last dimension varies fastest.
    pub values: Values,
    /// Whether a file declares a fill value for it.
    pub may_have_gaps: bool,
}

impl Array {
    pub fn new(name: &str, dimensions: &[&str], values: Values) -> Self {
        Self {
            name: name.into(),
            dimensions: dimensions.iter().map(|&name| name.into()).collect(),
            attributes: Vec::new(),
            values,
            may_have_gaps: false,
        }
    }

    pub fn with_gaps(name: &str, dimensions: &[&str], values: Vec<f32>) -> Self {
        Self {
            may_have_gaps: true,
            ..Self::new(name, dimensions, Values::Floats(values))
        }
    }

    /// Empty texts are left out.
    pub fn described(mut self, texts: &[(&str, &str)]) -> Self {
        let present = texts.iter().filter(|(_, text)| !text.is_empty());
        let attributes = present.map(|&(name, text)| (name.into(), Attribute::Text(text.into())));
        self.attributes.extend(attributes);
        self
    }
}

#[derive(Debug, Clone, Default)]
pub struct Document {
    pub dimensions: Vec<(String, usize)>,
    pub attributes: Attributes,
    pub arrays: Vec<Array>,
}

impl Document {
    /// A dimension, with a coordinate of the same name.
    pub fn add_axis(&mut self, name: &str, texts: &[(&str, &str)], values: Vec<f64>) {
        self.dimensions.push((name.into(), values.len()));
        let axis = Array::new(name, &[name], Values::Doubles(values));
        self.arrays.push(axis.described(texts));
    }

    /// In the classic format, which every reader opens.
    pub fn write_netcdf(self, out: &mut dyn Write) -> std::io::Result<()> {
        let written = self
            .into_file()
            .and_then(|file| file.write(out, NcWriteOptions::offset64()));
        written.map(drop).map_err(std::io::Error::other)
    }

    fn into_file(self) -> Result<NcFileBuilder> {
        let (mut file, mut ids) = (NcFileBuilder::new(), HashMap::new());
        for (name, attribute) in self.attributes {
            file.add_attribute(name, stored(attribute))?;
        }
        for (name, size) in self.dimensions {
            // The classic format's only empty dimension is the unlimited one.
            let id = match size {
                0 => file.add_unlimited_dimension(&name)?,
                _ => file.add_dimension(&name, size as u64)?,
            };
            ids.insert(name, id);
        }
        for mut array in self.arrays {
            let dimensions: Vec<_> = array.dimensions.iter().map(|name| ids[name]).collect();
            macro_rules! add {
                ($type:ty, $values:expr, $fill:expr) => {{
                    let variable = file.add_variable::<$type>(&array.name, &dimensions)?;
                    if array.may_have_gaps {
                        file.set_variable_fill_value(variable, $fill)?;
                    }
                    file.write_variable(variable, $values)?;
                    variable
                }};
            }
            let variable = match &mut array.values {
                Values::Bytes(values) => add!(i8, values, NO_FLAG),
                Values::Ints(values) => add!(i32, values, i32::MIN),
                Values::Doubles(values) => add!(f64, values, f64::NAN),
                Values::Floats(values) => {
                    let missing = values.iter_mut().filter(|value| value.is_nan());
                    missing.for_each(|value| *value = FILL);
                    add!(f32, values, FILL)
                }
            };
            for (name, attribute) in array.attributes {
                file.add_variable_attribute(variable, name, stored(attribute))?;
            }
        }
        Ok(file)
    }
}

fn stored(attribute: Attribute) -> NcAttrValue {
    match attribute {
        Attribute::Text(text) => NcAttrValue::Chars(text),
        Attribute::Doubles(values) => NcAttrValue::Doubles(values),
        Attribute::Ints(values) => NcAttrValue::Ints(values),
        Attribute::Bytes(values) => NcAttrValue::Bytes(values),
    }
}
