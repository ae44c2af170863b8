//! Legacy binary VTK, for ParaView. Points are columns and rows, and `displacement` is along those.

use super::columns::COLUMNS;
use super::command_line;
use super::gridded::{Gridded, Variable, write_floats};
use crate::base::atomic;
use crate::base::error::Result;
use crate::formats::ours::VTK_OPENING;
use crate::pipeline::Tracking;
use std::io::{self, Write};
use std::path::Path;

/// The format allows 256 bytes in its one line of title.
const MAX_COMMAND_BYTES: usize = 240;

fn write_header(tracking: &Tracking, out: &mut dyn Write) -> io::Result<()> {
    let command = command_line(tracking).replace(char::is_control, " ");
    writeln!(
        out,
        "{VTK_OPENING}{}\nBINARY",
        &command[..command.floor_char_boundary(MAX_COMMAND_BYTES)]
    )
}

fn write_grid(out: &mut dyn Write, [columns, rows]: [usize; 2], [x, y]: [f64; 2], step: usize) -> io::Result<()> {
    writeln!(
        out,
        "DATASET STRUCTURED_POINTS\nDIMENSIONS {columns} {rows} 1\nORIGIN {x} {y} 0\nSPACING {step} {step} {step}"
    )
}

fn write_block(out: &mut dyn Write, heading: std::fmt::Arguments, values: &[f32]) -> io::Result<()> {
    writeln!(out, "{heading}")?;
    write_floats(out, values, f32::to_be_bytes)?;
    writeln!(out)
}

fn write_point_data(
    out: &mut dyn Write,
    displacements: impl Iterator<Item = [f32; 2]>,
    variables: &[Variable],
) -> io::Result<()> {
    let vectors: Vec<[f32; 3]> = displacements.map(|[dx, dy]| [dx, dy, 0.0]).collect();
    let count = vectors.len();
    write_block(
        out,
        format_args!("POINT_DATA {count}\nVECTORS displacement float"),
        vectors.as_flattened(),
    )?;
    writeln!(out, "FIELD variables {}", variables.len())?;
    variables
        .iter()
        .try_for_each(|variable| write_block(out, format_args!("{} 1 {count} float", variable.name), &variable.values))
}

/// Its first two variables are `dx` and `dy`.
pub fn write_gridded(gridded: &Gridded, path: &Path) -> Result<()> {
    atomic::write(path, |out| {
        write_header(gridded.tracking, out)?;
        write_grid(out, gridded.size, gridded.first, gridded.step)?;
        let [dx, dy] = [0, 1].map(|nth| &gridded.variables[nth].values);
        write_point_data(out, dx.iter().zip(dy).map(|(&dx, &dy)| [dx, dy]), &gridded.variables)
    })
}

/// A rejected target has no `displacement`, so that no glyph is drawn for it. Its `dx` and `dy` are as measured.
pub fn write_vectors(tracking: &Tracking, out: &mut dyn Write) -> io::Result<()> {
    let (rows, kept) = (tracking.rows(), super::flat_rows(tracking));
    write_header(tracking, out)?;
    match rows
        .targets
        .grid()
        .filter(|grid| rows.legs.layers.is_none() && kept.len() == grid.count())
    {
        Some(grid) => write_grid(out, [grid.columns, grid.rows], rows.targets.centre(0), grid.step)?,
        None => {
            let points: Vec<[f32; 3]> = kept
                .iter()
                .map(|&row| rows.position(row))
                .map(|[x, y]| [x as f32, y as f32, 0.0])
                .collect();
            write_block(
                out,
                format_args!("DATASET POLYDATA\nPOINTS {} float", points.len()),
                points.as_flattened(),
            )?;
        }
    }
    let mut variables: Vec<_> = COLUMNS
        .iter()
        .map(|column| Variable::new(column.name, "", "", Vec::new()))
        .collect();
    for vector in kept.iter().map(|&row| rows.row(row)) {
        for (variable, column) in variables.iter_mut().zip(COLUMNS) {
            variable.values.push((column.value)(&vector).unwrap_or(f32::NAN));
        }
    }
    variables.retain(|variable| variable.values.iter().any(|value| !value.is_nan()));
    let statuses = kept.iter().map(|&row| f32::from(rows.verdicts.statuses[row] as u8));
    variables.push(Variable::new("status", "", "", statuses.collect()));
    let accepted = |&row: &usize| {
        rows.displacement(row)
            .filter(|_| rows.is_ok(row))
            .unwrap_or([f32::NAN; 2])
    };
    write_point_data(out, kept.iter().map(accepted), &variables)
}
