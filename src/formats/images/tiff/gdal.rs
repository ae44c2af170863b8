//! The tags in which GDAL keeps nodata, scale, units and time.

use super::text;
use crate::formats::images::samples::Packing;
use crate::formats::images::time;
use crate::formats::images::time_scale::Scale;
use jiff::Timestamp;
use tiff_reader::Ifd;

const METADATA: u16 = 42_112;
const NODATA: u16 = 42_113;
/// The names of items that hold a scan's start, in lower case. GDAL may put a variable's name and `#` before one.
const TIMES: [&str; 3] = ["time_coverage_start", "start_time", "acquisitiondatetime"];

/// The text of the first item that is wanted.
fn item(page: &Ifd, is_wanted: impl Fn(roxmltree::Node) -> bool) -> Option<String> {
    // Other writers than GDAL give the items with no root.
    let text = text(page, METADATA)?;
    let items = format!(
        "<items>{}</Item></items>",
        text.get(text.find("<Item")?..text.rfind("</Item>")?)?
    );
    let document = roxmltree::Document::parse(&items).ok()?;
    let found = document
        .descendants()
        .find(|node| node.has_tag_name("Item") && is_wanted(*node))?;
    Some(found.text()?.trim().to_owned())
}

fn is_named(node: roxmltree::Node, wanted: &str) -> bool {
    node.attribute("name")
        .is_some_and(|name| name.to_lowercase().rsplit('#').next() == Some(wanted))
}

pub fn loose_time(page: &Ifd) -> Option<Timestamp> {
    let stated = |wanted: &&str| time::with_full_year(&item(page, |node| is_named(node, wanted))?);
    time::LOOSE_NAMES.iter().find_map(stated)
}

pub fn time(page: &Ifd) -> Option<Timestamp> {
    let stated = |wanted: &&str| time::parse(&item(page, |node| is_named(node, wanted))?);
    TIMES
        .iter()
        .find_map(stated)
        .or_else(|| coordinate(page, "valid_time"))
        .or_else(|| coordinate(page, "time"))
}

/// The one value that a copy of a NetCDF file has along a dimension.
fn coordinate(page: &Ifd, dimension: &str) -> Option<Timestamp> {
    let named = |name: String| item(page, |node| node.attribute("name") == Some(&name));
    let [units, calendar] = ["units", "calendar"].map(|attribute| named(format!("{dimension}#{attribute}")));
    let value = named(format!("NETCDF_DIM_{dimension}_VALUES"))?.parse().ok()?;
    Scale::new(&units?, calendar.as_deref(), f64::EPSILON)?.decode(&[value])[0]
}

/// Of one band, with its units.
pub fn packing(page: &Ifd, band: usize) -> (Packing, Option<String>) {
    let is_of_band = |node: roxmltree::Node| node.attribute("sample").is_none_or(|sample| sample.parse() == Ok(band));
    let in_role = |role: &str| item(page, |node| node.attribute("role") == Some(role) && is_of_band(node));
    let number = |role: &str| in_role(role)?.parse().ok();
    let packing = Packing {
        fills: text(page, NODATA)
            .and_then(|text| text.parse().ok())
            .into_iter()
            .collect(),
        scale: number("scale").unwrap_or(1.0),
        offset: number("offset").unwrap_or(0.0),
        ..Packing::default()
    };
    // rioxarray and gdal_translate carry a NetCDF variable's units over as a plain item.
    let carried_over = || item(page, |node| node.attribute("name") == Some("units") && is_of_band(node));
    (packing, in_role("unittype").or_else(carried_over))
}
