//! A kernel's text: a generated header of constants and bindings, then WGSL files as they stand.

use crate::base::named::named;
use std::fmt::Write;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// A file under `shaders/`. Make one with `wgsl!`.
#[derive(Debug, Clone, Copy)]
pub struct Wgsl {
    pub path: &'static str,
    pub text: &'static str,
}

macro_rules! wgsl {
    ($path:literal) => {
        $crate::gpu::Wgsl {
            path: $path,
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $path)),
        }
    };
}
pub(crate) use wgsl;

/// The job and the run-time sizes come first.
pub const FIRST_STORAGE_BINDING: usize = 2;

named! {
    pub enum Sizes {
        Baked = "baked",
        RunTime = "run-time",
    }
}

/// The type of an array's elements.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Element {
    pub wgsl: &'static str,
    pub bytes: usize,
}

impl Element {
    pub const FLOAT: Self = Self::of::<f32>("f32");
    pub const WORD: Self = Self::of::<u32>("u32");
    pub const PAIR: Self = Self::of::<[f32; 2]>("vec2f");
    pub const QUAD: Self = Self::of::<[f32; 4]>("vec4f");

    /// The WGSL type that is laid out as `T` is.
    pub const fn of<T>(wgsl: &'static str) -> Self {
        Self {
            wgsl,
            bytes: size_of::<T>(),
        }
    }
}

/// A storage buffer as a shader declares it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Declared {
    pub name: &'static str,
    pub element: Element,
    pub is_written: bool,
}

impl Declared {
    pub const fn read(name: &'static str, element: Element) -> Self {
        Self {
            name,
            element,
            is_written: false,
        }
    }

    pub const fn written(name: &'static str, element: Element) -> Self {
        Self {
            name,
            element,
            is_written: true,
        }
    }
}

/// Text that only [`Shader::compose`] can make, from this program's own files and from numbers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BuiltInText(Arc<str>);

impl Hash for BuiltInText {
    /// Every moved slider looks every kernel up, and its length and header nearly always tell it from the others.
    fn hash<H: Hasher>(&self, state: &mut H) {
        const HEADER_BYTES: usize = 1024;
        (self.0.len(), &self.0.as_bytes()[..self.0.len().min(HEADER_BYTES)]).hash(state);
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Source {
    /// The only kind that is ever compiled without wgpu's checks.
    BuiltIn {
        text: BuiltInText,
        is_checked: bool,
    },
    User(Arc<str>),
}

impl Source {
    pub fn text(&self) -> &str {
        match self {
            Self::BuiltIn { text, .. } => &text.0,
            Self::User(text) => text,
        }
    }
}

/// All that is needed to compile and bind a kernel.
#[derive(Debug, Clone, PartialEq)]
pub struct Program {
    pub source: Source,
    /// The values of the shader's `sizes`, in order.
    pub sizes: Vec<u32>,
    pub buffers: Vec<Declared>,
    pub lanes: usize,
}

/// A kernel in parts. One of its files declares `struct Job`, for what changes from one dispatch to the next.
#[derive(Debug, Clone, Default)]
pub struct Shader {
    pub files: Vec<Wgsl>,
    /// Fixed when compiling, because they size arrays or workgroups. `LANES` is the workgroup's size.
    pub constants: Vec<(&'static str, usize)>,
    pub reals: Vec<(&'static str, f32)>,
    pub switches: Vec<(&'static str, bool)>,
    /// Fixed when compiling or given at run time, as [`Sizes`] says.
    pub sizes: Vec<(&'static str, usize)>,
    pub buffers: Vec<Declared>,
    /// Whether wgpu adds its bounds checks and loop bounding.
    pub is_checked: bool,
}

impl Shader {
    pub fn compose(self, sizes: Sizes) -> Program {
        let mut body = String::new();
        for Wgsl { path, text } in [wgsl!("common/invocation.wgsl")].iter().chain(&self.files) {
            _ = write!(body, "\n// ---- {path}\n{text}");
        }
        // Sizes that a kernel never reads are left out, so that changing them compiles nothing.
        let dots = body.match_indices('.').filter(|(at, _)| body[..*at].ends_with("sizes"));
        let mentions: Vec<&str> = dots.map(|(at, _)| &body[at + 1..]).collect();
        let is_read = |(name, _): &(&str, usize)| mentions.iter().any(|mention| mention.starts_with(name));
        let used: Vec<_> = self.sizes.iter().copied().filter(is_read).collect();

        let mut lines = Vec::new();
        lines.extend(
            self.reals
                .iter()
                .map(|(name, value)| format!("const {name} = {value:?}f;")),
        );
        lines.extend(
            self.constants
                .iter()
                .map(|(name, value)| format!("const {name} = {value}u;")),
        );
        lines.extend(
            self.switches
                .iter()
                .map(|(name, value)| format!("const {name} = {value};")),
        );
        lines.extend(declare_sizes(&used, sizes));
        lines.push("@group(0) @binding(0) var<uniform> job: Job;".into());
        for (
            number,
            Declared {
                name,
                element,
                is_written,
            },
        ) in (FIRST_STORAGE_BINDING..).zip(&self.buffers)
        {
            let access = if *is_written { "read_write" } else { "read" };
            lines.push(format!(
                "@group(0) @binding({number}) var<storage, {access}> {name}: array<{}>;",
                element.wgsl
            ));
        }

        let text = BuiltInText((lines.join("\n") + "\n" + &body).into());
        Program {
            source: Source::BuiltIn {
                text,
                is_checked: self.is_checked,
            },
            sizes: used.iter().map(|(_, value)| *value as u32).collect(),
            buffers: self.buffers,
            lanes: self
                .constants
                .iter()
                .find(|(name, _)| *name == "LANES")
                .map_or(1, |(_, lanes)| *lanes),
        }
    }
}

fn declare_sizes(used: &[(&str, usize)], sizes: Sizes) -> Vec<String> {
    if used.is_empty() {
        return Vec::new();
    }
    let mut lines = vec!["struct Sizes {".to_owned()];
    lines.extend(used.iter().map(|(name, _)| format!("    {name}: u32,")));
    lines.push("}".into());
    if sizes == Sizes::Baked {
        lines.push("const sizes = Sizes(".into());
        lines.extend(used.iter().map(|(name, value)| format!("    {value}u, // {name}")));
        lines.push(");".into());
    } else {
        lines.push("@group(0) @binding(1) var<uniform> sizes: Sizes;".into());
    }
    lines
}
