//! Which pages of a TIFF are the sequence. Microscopy's stacks interleave channels and slices with time.

use super::text;
use crate::formats::images::Fault;
use tiff_reader::Ifd;

const IMAGE_DESCRIPTION: u16 = 270;

pub struct Selection {
    /// Directories, in time order.
    pub pages: Vec<usize>,
    /// What else could have been chosen.
    pub names: Vec<String>,
    pub channel: Option<String>,
    /// What was asked for, if it is left to choose among a page's bands.
    pub band: Option<String>,
}

/// One way in which pages differ, by its letter in OME, and how many there are.
type Dimension = (char, usize);

impl Selection {
    pub fn of(first: &Ifd, pages: Vec<usize>, wanted: Option<&str>) -> Result<Self, Fault> {
        let dimensions = text(first, IMAGE_DESCRIPTION).and_then(dimensions).unwrap_or_default();
        let described = dimensions
            .iter()
            .try_fold(1usize, |count, dimension| count.checked_mul(dimension.1));
        let layer_of = |page: usize| layer_name(&dimensions, page);
        if described == Some(pages.len()) && !layer_of(0).is_empty() {
            let mut names: Vec<String> = (0..pages.len()).map(layer_of).collect();
            names.sort_by(|a, b| natord::compare(a, b));
            names.dedup();
            let by_number = |wanted: &str| names.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
            let wanted = wanted.map(|wanted| by_number(wanted).map_or(wanted, String::as_str));
            let chosen = Fault::choose(&names, wanted, None)?;
            let pages = (0..pages.len())
                .filter(|&nth| layer_of(nth) == chosen)
                .map(|nth| pages[nth])
                .collect();
            return Ok(Self {
                pages,
                names,
                channel: Some(chosen),
                band: None,
            });
        }
        let names: Vec<String> = (1..=pages.len())
            .filter(|_| pages.len() > 1)
            .map(|page| page.to_string())
            .collect();
        let (pages, band) = match wanted {
            Some(wanted) if pages.len() > 1 && !wanted.starts_with("band") => (
                vec![pages[Fault::choose(&names, Some(wanted), None)?.parse::<usize>()? - 1]],
                None,
            ),
            _ => (pages, wanted.map(String::from)),
        };
        Ok(Self {
            pages,
            names,
            channel: None,
            band,
        })
    }
}

/// Such as `channel2`. It is empty if the pages differ only in time, for which slices stand in where there is none.
fn layer_name(dimensions: &[Dimension], mut page: usize) -> String {
    let along = |letter: char| {
        dimensions
            .iter()
            .any(|&(other, size)| other == letter && size > 1)
            .then_some(letter)
    };
    let sequence = along('T').or(along('Z'));
    let mut parts = Vec::new();
    for &(letter, size) in dimensions.iter().filter(|dimension| dimension.1 > 1) {
        let kind = match letter {
            _ if Some(letter) == sequence => None,
            'C' => Some("channel"),
            'Z' => Some("slice"),
            _ => None,
        };
        parts.extend(kind.map(|kind| format!("{kind}{}", page % size + 1)));
        page /= size;
    }
    parts.join("-")
}

/// The fastest first, as ImageJ, OME or tifffile describes them.
fn dimensions(description: &str) -> Option<Vec<Dimension>> {
    if description.starts_with("ImageJ=") {
        let count = |key: &str| {
            description
                .lines()
                .find_map(|line| line.strip_prefix(key)?.parse().ok())
                .unwrap_or(1)
        };
        let [channels, slices, frames] = ["channels=", "slices=", "frames="].map(count);
        // tifffile calls the pages of any plain stack channels.
        return (slices * frames > 1).then(|| vec![('C', channels), ('Z', slices), ('T', frames)]);
    }
    if let Ok(shaped) = serde_json::from_str::<serde_json::Value>(description) {
        let sizes = shaped["shape"]
            .as_array()?
            .iter()
            .map(|size| size.as_u64().unwrap_or(1) as usize);
        let all: Vec<Dimension> = shaped["axes"].as_str()?.chars().zip(sizes).collect();
        return Some(
            all.into_iter()
                .rev()
                .filter(|(letter, _)| !"XYS".contains(*letter))
                .collect(),
        );
    }
    let document = roxmltree::Document::parse(description).ok()?;
    let pixels = document.descendants().find(|node| node.tag_name().name() == "Pixels")?;
    let sized = |letter: char| {
        Some((
            letter,
            pixels.attribute(format!("Size{letter}").as_str())?.parse().ok()?,
        ))
    };
    pixels.attribute("DimensionOrder")?.chars().skip(2).map(sized).collect()
}
