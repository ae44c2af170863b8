//! Tells this program's own outputs from other files, by their first bytes.

use std::io::Read;
use std::path::Path;

/// Every output names the program within so many bytes.
const HEAD_BYTES: u64 = 4096;
/// What the PNG and NetCDF outputs give as their maker.
pub const SOFTWARE: &str = "Nephoscope";

/// The command follows on the same line.
pub const VTK_OPENING: &str = "# vtk DataFile Version 3.0\nNephoscope: ";

/// An `.npy` header has no room for a name, so its length stands for one. NumPy pads to 118 bytes.
pub const NPY_HEADER_BYTES: u16 = 310;

/// Empty for anything but a readable, plain file, since reading a pipe would use it up.
pub fn head_of(path: &Path) -> Vec<u8> {
    let mut head = Vec::new();
    if path.is_file() {
        _ = std::fs::File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
    }
    head
}

fn after<'a>(bytes: &'a [u8], marker: &[u8]) -> Option<&'a [u8]> {
    let start = bytes.windows(marker.len()).position(|window| window == marker)?;
    Some(&bytes[start + marker.len()..])
}

fn is_our_command(text: &[u8]) -> bool {
    let program = text.split(|&byte| byte == b' ').next().unwrap_or_default();
    after(program, b"nephoscope").is_some()
}

/// The words of the command that an export records, after the program's name, and whether they are all of them.
/// They end at a double quote, which each format escapes in its own way.
pub fn command_in(head: &[u8]) -> Option<(Vec<String>, bool)> {
    let rest = after(head, b"nephoscope ")?;
    let line = rest.split(|&byte| byte < b' ' || byte == b'"').next()?;
    let has_ended = matches!(rest[line.len()..], [0..b' ', ..] | [b'"', b',' | b'\n', ..]);
    let words = shlex::Shlex::new(&String::from_utf8_lossy(line)).collect();
    // A VTK file has room for only the start of one.
    Some((words, has_ended && !head.starts_with(VTK_OPENING.as_bytes())))
}

/// That of a NetCDF or JSON output.
pub fn title_in(head: &[u8]) -> Option<String> {
    let rest = after(head, b"Motion vectors: ").or(after(head, b"\n  \"title\": \""))?;
    let title = rest.split(|&byte| byte < b' ' || byte == b'"').next()?;
    Some(String::from_utf8_lossy(title).into())
}

/// A figure, a loop, a heatmap or a NetCDF result: an output that could be taken for a frame.
pub fn is_our_image(head: &[u8]) -> bool {
    /// Between an attribute's name and its text stand its type and its length.
    const TYPE_AND_LENGTH: usize = 8;
    let is_our_name = |text: &[u8]| text.starts_with(SOFTWARE.as_bytes());
    match head {
        [0x89, b'P', b'N', b'G', ..] => {
            after(head, b"tEXtSoftware\0").is_some_and(is_our_name)
                || after(head, b"iTXtComment\0\0\0\0\0").is_some_and(is_our_command)
        }
        [0x93, b'N', b'U', b'M', b'P', b'Y', 1, 0, low, high, rest @ ..] => {
            u16::from_le_bytes([*low, *high]) == NPY_HEADER_BYTES && rest.starts_with(b"{'descr': '<f4'")
        }
        [b'G', b'I', b'F', ..] => after(head, b"\0\x21\xfe").is_some_and(is_our_command),
        [b'C', b'D', b'F', ..] => {
            let source = after(head, b"source\0\0").and_then(|rest| rest.get(TYPE_AND_LENGTH..));
            source.is_some_and(is_our_name) && after(head, b"Motion vectors: ").is_some()
        }
        _ => false,
    }
}

/// Or any other result, or nothing at all.
pub fn may_be_our_mean(head: &[u8]) -> bool {
    const OPENINGS: [&[u8]; 2] = [br#"{"format":1,"command":"#, b"x,y,dx,dy,dx_rms,dy_rms,"];
    opens_with(head, &OPENINGS) || is_our_text(head) || is_our_image(head)
}

/// A JSON, GeoJSON, CSV, VTK or BUFR result, or what is left of one that was cut short.
pub fn is_our_text(head: &[u8]) -> bool {
    const OPENINGS: [&[u8]; 3] = [
        br#"{"format":1,"version":"#,
        br#"{"type":"FeatureCollection","format":1,"version":"#,
        b"x,y,status,dx,dy,lat,lon,u,v,speed,direction,qi,",
    ];
    if head.starts_with(VTK_OPENING.as_bytes()) {
        return true;
    }
    if head.starts_with(b"BUFR") {
        return after(head, SOFTWARE.as_bytes()).is_some();
    }
    opens_with(head, &OPENINGS)
}

/// Or with as much of one as it has, apart from spaces.
fn opens_with(head: &[u8], openings: &[&[u8]]) -> bool {
    let letters: Vec<u8> = head
        .iter()
        .copied()
        .filter(|byte| !byte.is_ascii_whitespace())
        .collect();
    openings
        .iter()
        .any(|opening| letters.starts_with(opening) || opening.starts_with(&letters))
}
