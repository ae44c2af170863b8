//! Accepted winds that have a pressure, as compressed BUFR 4 messages of the WMO's sequence 3-10-077.

mod bits;
mod sequence;

use crate::formats::ours::SOFTWARE;
use crate::pipeline::Tracking;
use crate::winds::Vector;

use jiff::civil::DateTime;
use std::io::{self, Write};

/// Keeps a message well under the 500,000 bytes that the WMO's network takes.
const WINDS_A_MESSAGE: usize = 4000;
/// The first edition of the tables that has this sequence.
const MASTER_TABLE_VERSION: u8 = 31;
const SATELLITE_WINDS_CATEGORY: u8 = 5;
const OBSERVED_AND_COMPRESSED: u8 = 0xc0;
const HAS_LOCAL_SECTION: u8 = 0x80;
/// Of the command in that section, by which a batch knows whose the file is. A mask's polygons can make one far longer.
const MAX_COMMAND_BYTES: usize = 2000;
const SEQUENCE: [u8; 2] = [3 << 6 | 10, 77];

pub fn rows(tracking: &Tracking) -> Vec<usize> {
    let rows = tracking.rows();
    rows.accepted()
        .filter(|&row| rows.pressure(row).is_some() && rows.wind(row).is_some())
        .collect()
}

/// With no such wind there is no message, and the file is empty.
pub fn write(tracking: &Tracking, out: &mut dyn Write) -> io::Result<()> {
    let time = tracking
        .scene
        .middle()
        .metadata
        .time
        .ok_or(io::Error::other("the frames have no times"))?;
    let (time, table) = (jiff::tz::Offset::UTC.to_datetime(time), tracking.rows());
    let mut command = super::command_line(tracking);
    command.truncate(command.floor_char_boundary(MAX_COMMAND_BYTES));
    for some in rows(tracking).chunks(WINDS_A_MESSAGE) {
        let winds: Vec<Vector> = some.iter().map(|&row| table.row(row)).collect();
        let [high, low] = (winds.len() as u16).to_be_bytes();
        let sections = [
            identification(time),
            format!("\0{SOFTWARE}: {command}").into_bytes(),
            vec![0, high, low, OBSERVED_AND_COMPRESSED, SEQUENCE[0], SEQUENCE[1]],
            [vec![0], sequence::encode(tracking, time, &winds)].concat(),
        ];
        let length = |bytes: usize| (bytes as u32).to_be_bytes()[1..].to_vec();
        let body = sections
            .map(|section| [length(section.len() + 3), section].concat())
            .concat();
        out.write_all(&[b"BUFR", &length(body.len() + 12)[..], &[4], &body, b"7777"].concat())?;
    }
    Ok(())
}

/// The first section, after its length. The centre is left missing.
fn identification(time: DateTime) -> Vec<u8> {
    let [century, year] = time.year().to_be_bytes();
    let (origin, kind) = (
        [0, 0xff, 0xff, 0, 0, 0],
        [SATELLITE_WINDS_CATEGORY, 0, 0xff, MASTER_TABLE_VERSION, 0],
    );
    let clock = [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(|part| part as u8);
    [&origin[..], &[HAS_LOCAL_SECTION], &kind, &[century, year], &clock].concat()
}
