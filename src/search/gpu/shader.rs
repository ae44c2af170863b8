//! A kernel's text: a generated header of constants and bindings, then WGSL files as they stand.

use super::schedule::Sizes;
use crate::search::FLAT_SHARE;
use crate::search::conditioning::{MISSING_SQUARES, UNSCORED};
use std::fmt::Write;

/// A file under `shaders/`, as (path, text).
pub type Wgsl = (&'static str, &'static str);

macro_rules! wgsl {
    ($path:literal) => {
        ($path, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $path)))
    };
}
pub(super) use wgsl;

/// The job and the run-time sizes come first.
pub const FIRST_STORAGE_BINDING: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Binding {
    pub name: &'static str,
    pub element: &'static str,
    pub is_written: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Shader {
    pub files: Vec<Wgsl>,
    /// Fixed when compiling, because they size arrays or workgroups.
    pub constants: Vec<(&'static str, usize)>,
    pub reals: Vec<(&'static str, f32)>,
    pub switches: Vec<(&'static str, bool)>,
    /// Fixed when compiling or given at run time, as the schedule says.
    pub sizes: Vec<(&'static str, usize)>,
    pub bindings: Vec<Binding>,
}

impl Shader {
    /// The text, and the values of its `sizes` in order.
    pub fn compose(&self, sizes: Sizes) -> (String, Vec<u32>) {
        let mut body = String::new();
        for (path, text) in [wgsl!("common/prelude.wgsl"), wgsl!("common/quads.wgsl")].iter().chain(&self.files) {
            let _ = write!(body, "\n// ---- {path}\n{text}");
        }
        // Sizes that a kernel never reads are left out, so that changing them compiles nothing.
        let used: Vec<_> = self.sizes.iter().filter(|(name, _)| body.contains(&format!("sizes.{name}"))).collect();

        let shared = [("UNSCORED", UNSCORED), ("FLAT_SHARE", FLAT_SHARE as f32), ("MISSING_SQUARES", MISSING_SQUARES)];
        let mut lines: Vec<_> =
            shared.iter().chain(&self.reals).map(|(name, value)| format!("const {name} = {value:?}f;")).collect();
        lines.extend(self.constants.iter().map(|(name, value)| format!("const {name} = {value}u;")));
        lines.extend(self.switches.iter().map(|(name, value)| format!("const {name} = {value};")));
        lines.push("struct Sizes {".into());
        lines.extend(used.iter().map(|(name, _)| format!("    {name}: u32,")));
        lines.push("}".into());
        if sizes == Sizes::Baked {
            lines.push("const sizes = Sizes(".into());
            lines.extend(used.iter().map(|(name, value)| format!("    {value}u, // {name}")));
            lines.push(");".into());
        } else {
            lines.push("@group(0) @binding(1) var<uniform> sizes: Sizes;".into());
        }
        lines.push("@group(0) @binding(0) var<uniform> job: Job;".into());
        for (n, Binding { name, element, is_written }) in self.bindings.iter().enumerate() {
            let (number, access) = (FIRST_STORAGE_BINDING + n, if *is_written { "read_write" } else { "read" });
            lines.push(format!("@group(0) @binding({number}) var<storage, {access}> {name}: array<{element}>;"));
        }
        (lines.join("\n") + "\n" + &body, used.iter().map(|(_, value)| *value as u32).collect())
    }
}
