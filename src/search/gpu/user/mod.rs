//! The user's own scoring kernel: its text, the constants that it declares, and what must hold before it may run.

mod reflect;
mod scan;

use crate::base::error::{Error, Result};
use crate::base::text::read_text;
use crate::gpu::wgsl;
use std::path::{Path, PathBuf};

pub const TEMPLATE: &str = wgsl!("match/user/template.wgsl").text;

pub const HOW_IT_RUNS: &str = "run with bounds and loop checks, in short slices";

const MAX_BYTES: u64 = 256 << 10;
/// In a comment after a constant, it introduces the values that `tune` tries.
const CHOICES_MARK: &str = "tune:";

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct UserKernel {
    pub path: PathBuf,
    /// With the constants as they were defined.
    text: String,
    pub constants: Vec<Constant>,
}

/// A number or a switch that the kernel declares outside any function.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Constant {
    pub name: String,
    pub value: String,
    pub choices: Vec<String>,
}

/// A kernel that has passed every check, with its loops bounded.
pub struct Checked {
    pub text: String,
    pub lanes: usize,
    pub workgroup_bytes: usize,
}

pub fn read(path: &Path) -> Result<String> {
    let about = path.metadata().map_err(|cause| Error::file(path, cause))?;
    if !about.is_file() || about.len() > MAX_BYTES {
        let limit = MAX_BYTES >> 10;
        return Err(Error::file(
            path,
            format!("a kernel is a text file of at most {limit} KiB"),
        ));
    }
    read_text(path)
}

/// The names and values in `A=1,B=2`, if it has that form.
pub fn definitions(list: &str) -> Option<Vec<(&str, &str)>> {
    let pairs = list.split(',').map(|item| item.split_once('='));
    pairs
        .map(|pair| pair.map(|(name, value)| (name.trim(), value.trim())))
        .collect()
}

impl UserKernel {
    pub fn new(path: &Path, text: &str, definitions: &[(&str, &str)]) -> Result<Self> {
        let (mut text, mut constants) = (text.to_owned(), Vec::new());
        // From the last, so that the places of the others hold.
        for declared in scan::constants(&text).into_iter().rev() {
            let (name, own) = (&text[declared.name], &text[declared.value.clone()]);
            let rest_of_line = text[declared.value.end..].lines().next().unwrap_or_default();
            let choices = rest_of_line.split_once(CHOICES_MARK).map(|(_, list)| list.split(','));
            let given = definitions.iter().rfind(|(defined, _)| *defined == name);
            let literal = match given {
                Some((_, value)) => scan::literal_like(own, value).ok_or_else(|| {
                    Error::Settings(format!(
                        "{name} is {own} in {}, so it cannot be {value}",
                        path.display()
                    ))
                })?,
                None => own.to_owned(),
            };
            constants.push(Constant {
                name: name.into(),
                value: scan::without_suffix(&literal).into(),
                choices: choices
                    .into_iter()
                    .flatten()
                    .map(|choice| scan::without_suffix(choice.trim()).into())
                    .collect(),
            });
            text.replace_range(declared.value, &literal);
            // An `override` is fixed here too, since it may size the workgroup.
            let width = declared.keyword.len();
            text.replace_range(declared.keyword, &format!("{:width$}", "const"));
        }
        constants.reverse();
        let kernel = Self {
            path: path.into(),
            text,
            constants,
        };
        match definitions.iter().find(|(name, _)| !kernel.declares(name)) {
            Some((name, _)) => Err(Error::Settings(format!(
                "{} declares no constant named {name}; {}",
                path.display(),
                kernel.declared()
            ))),
            None => Ok(kernel),
        }
    }

    pub fn declares(&self, name: &str) -> bool {
        self.constants.iter().any(|constant| constant.name == name)
    }

    fn declared(&self) -> String {
        let names: Vec<_> = self.constants.iter().map(|constant| &*constant.name).collect();
        if names.is_empty() {
            "it has none whose value is a plain number or switch".into()
        } else {
            format!("it has {}", names.join(", "))
        }
    }

    pub fn refusal(&self, why: impl std::fmt::Display) -> Error {
        Error::Refused(format!("{}: {why}", self.path.display()))
    }

    /// The interface goes after the user's text, so that its lines keep their numbers.
    pub fn complete(&self, interface: &str) -> Result<Checked> {
        let reflect = |own: &str| {
            reflect::check(own, interface).map_err(|fault| match fault.line_and_column {
                Some([line, column]) => Error::Kernel {
                    path: self.path.clone(),
                    line,
                    column,
                    cause: fault.message,
                },
                None => self.refusal(fault.message),
            })
        };
        reflect(&self.text)?;
        reflect(&scan::with_bounded_loops(&self.text))
    }
}
