//! A variable's scale, fill values and valid range, by the CF attributes.

use super::dataset::Attributes;
use crate::formats::images::samples::Packing;
use netcdf_reader::{NcAttrValue, NcType, NcVariable};

/// What some writers call a fill value. No NetCDF library heeds these, and they may be left from an earlier step.
const UNREAD_FILLS: [&str; 8] = [
    "FillValue",
    "fill_value",
    "fillvalue",
    "nodata",
    "NoData",
    "nodatavals",
    "missing",
    "CodeMissingValue",
];

/// The name and stored value of one that the packing takes for data.
pub fn unread_fill(variable: &NcVariable, packing: &Packing) -> Option<(&'static str, f64)> {
    let mut stated = (UNREAD_FILLS.into_iter()).filter_map(|name| Some((name, variable.number(name)?)));
    stated.find(|&(_, stored)| !packing.unpack(stored).is_nan())
}

fn is_unsigned(variable: &NcVariable) -> bool {
    variable
        .text("_Unsigned")
        .is_some_and(|flag| flag.eq_ignore_ascii_case("true"))
}

/// Undoes the signed storage of a variable marked `_Unsigned`.
pub fn as_declared(variable: &NcVariable, stored: f64) -> f64 {
    let bits = match variable.dtype {
        NcType::Byte => 8,
        NcType::Short => 16,
        NcType::Int => 32,
        _ => return stored,
    };
    if stored < 0.0 && is_unsigned(variable) {
        stored + 2f64.powi(bits)
    } else {
        stored
    }
}

/// What NetCDF leaves where nothing was written. Bytes have none, and that of floats is missing everywhere.
fn default_fill(variable: &NcVariable) -> Option<f64> {
    // Plain HDF5 has no such rule, and no named dimensions.
    let is_netcdf = variable
        .dimensions
        .iter()
        .all(|dimension| !dimension.name.starts_with(&format!("dim_{}", dimension.size)));
    match variable.dtype {
        _ if !is_netcdf || is_unsigned(variable) || variable.attribute("_FillValue").is_some() => None,
        NcType::Short => Some(-32_767.0),
        NcType::UShort => Some(65_535.0),
        NcType::Int => Some(-2_147_483_647.0),
        NcType::UInt => Some(4_294_967_295.0),
        NcType::Int64 => Some(i64::MIN as f64),
        _ => None,
    }
}

/// The packing that CF means and, if the valid range could be read the other way too, that one.
pub fn readings(variable: &NcVariable) -> (Packing, Option<Packing>) {
    let stored = |name: &str| {
        variable
            .numbers(name)
            .into_iter()
            .map(|value| as_declared(variable, value))
            .collect::<Vec<_>>()
    };
    let (scale, offset) = (
        variable.number("scale_factor").unwrap_or(1.0),
        variable.number("add_offset").unwrap_or(0.0),
    );
    let range = |read: &dyn Fn(&str) -> Vec<f64>| match read("valid_range")[..] {
        [low, high] => [low, high],
        _ => [
            *read("valid_min").first().unwrap_or(&f64::MIN),
            *read("valid_max").first().unwrap_or(&f64::MAX),
        ],
    };
    let fills = [
        stored("_FillValue"),
        stored("missing_value"),
        default_fill(variable).into_iter().collect(),
    ]
    .concat();
    let as_stored = Packing {
        fills,
        valid: range(&stored),
        scale,
        offset,
    };
    if as_stored.valid == Packing::default().valid || (scale, offset) == (1.0, 0.0) {
        return (as_stored, None);
    }
    let is_whole = !matches!(variable.dtype, NcType::Float | NcType::Double);
    let packed = |bound: f64| {
        if is_whole {
            ((bound - offset) / scale).round()
        } else {
            (bound - offset) / scale
        }
    };
    let mut as_unpacked = Packing {
        valid: range(&|name| variable.numbers(name)).map(packed),
        ..as_stored.clone()
    };
    as_unpacked.valid.sort_by(f64::total_cmp);
    let is_float = |name: &str| {
        let value = variable.attribute(name).map(|attribute| &attribute.value);
        matches!(value, Some(NcAttrValue::Floats(_) | NcAttrValue::Doubles(_)))
    };
    // A range of floats on packed integers is in unpacked units.
    match is_whole && ["valid_range", "valid_min", "valid_max"].into_iter().any(is_float) {
        true => (as_unpacked, Some(as_stored)),
        false => (as_stored, Some(as_unpacked)),
    }
}
