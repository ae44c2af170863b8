//! A schedule as a program of its own, in the languages that wind codes are written in.

mod context;
mod folder;
mod input;

pub use folder::save;

use crate::base::error::{Error, Result};
use crate::base::named::named;
use crate::gpu::{Limits, Sizes};
use crate::pipeline::idle_warnings;
use crate::search::gpu::schedule::{Mapping, PeakSearch, Staging};
use crate::search::gpu::{Plan, Schedule, Workload};
use crate::settings::Execution;
use context::Context;
use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, value::Serde};

named! {
    pub enum Language {
        /// Fortran with OpenACC directives
        Fortran = "openacc-fortran",
        /// C with OpenACC directives
        C = "openacc-c",
        /// CUDA C++
        Cuda = "cuda",
    }
}

macro_rules! templates {
    ($($name:literal),+) => {
        [$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/emit/", $name, ".jinja")))),+]
    };
}

const TEMPLATES: [(&str, &str); 16] = templates!(
    "Makefile",
    "README.md",
    "direct.f90",
    "cells.f90",
    "driver.f90",
    "search.h",
    "driver.c",
    "common.c",
    "keys.c",
    "cells_head.c",
    "direct.c",
    "cells.c",
    "scratch.cu",
    "greatest.cu",
    "direct.cu",
    "cells.cu"
);

/// The most shared memory that a block has on any NVIDIA GPU so far.
const SHARED_BYTES: usize = 227 << 10;

impl Language {
    fn extension(self) -> &'static str {
        match self {
            Self::Fortran => "f90",
            Self::C => "c",
            Self::Cuda => "cu",
        }
    }

    fn why_inexpressible(self, schedule: &Schedule) -> Option<&'static str> {
        let (is_direct, is_baked) = (schedule.mapping.is_direct(), schedule.sizes == Sizes::Baked);
        Some(match self {
            _ if schedule.mapping == Mapping::User => "your own kernel is WGSL, and is not translated",
            _ if schedule.checks => "checks are wgpu's own; use your compiler's, such as -fcheck=bounds",
            _ if !is_direct && !is_baked => "a tile of registers must be sized when compiling; use baked sizes",
            Self::C if is_direct && schedule.peak == PeakSearch::Atomic => {
                "OpenACC's atomic update has no maximum in C; use another peak search, or Fortran or CUDA"
            }
            Self::C | Self::Fortran if is_direct && !is_baked && schedule.staging != Staging::None => {
                "OpenACC stages only arrays whose size is known when compiling; use baked sizes, or CUDA"
            }
            _ => return None,
        })
    }
}

pub struct File {
    pub name: String,
    pub contents: Vec<u8>,
}

/// A schedule that a language can express.
pub struct Emitted {
    language: Language,
    asked: Schedule,
    limits: Limits,
    plan: Plan,
    context: Context,
}

impl Emitted {
    /// `name` is the schedule's, and goes into comments.
    pub fn new(language: Language, workload: Workload, schedule: Schedule, name: &str) -> Result<Self> {
        if let Some(why) = language.why_inexpressible(&schedule) {
            return Err(Error::Refused(format!(
                "this schedule cannot be written as a program: {why}"
            )));
        }
        // The program is not for this machine's adapter, and is never sliced.
        let roomy = Limits {
            binding_bytes: 1 << 44,
            buffer_bytes: 1 << 44,
            scratch_bytes: 1 << 44,
            workgroup_bytes: SHARED_BYTES,
            lanes: 1024,
            loop_iterations: 1 << 40,
            ..Limits::portable()
        };
        let plan = Plan::new(workload, schedule, &roomy)?;
        Ok(Self {
            language,
            context: Context::new(language, &plan, name),
            asked: schedule,
            limits: roomy,
            plan,
        })
    }

    /// Of knobs that were turned, and change nothing in the program.
    pub fn warnings(&self, execution: &Execution) -> Vec<String> {
        let mut warnings = idle_warnings(execution, self.asked, &self.plan, &self.limits);
        // A tile of the program's is not bound to whole quads, as the shader's is.
        warnings.retain(|warning| self.asked.mapping.is_direct() || !warning.starts_with("tile_rows"));
        warnings.extend(self.context.notes.iter().map(|&note| note.into()));
        warnings
    }

    fn render(&self, template: &str) -> String {
        let mut environment = Environment::new();
        let syntax = SyntaxConfig::builder()
            .trim_blocks(true)
            .lstrip_blocks(true)
            .keep_trailing_newline(true)
            .build();
        environment.set_syntax(syntax.expect("the delimiters are the usual ones"));
        for (name, text) in TEMPLATES {
            environment.add_template(name, text).expect("the templates are valid");
        }
        let rendered = environment
            .get_template(template)
            .and_then(|template| template.render(Serde(&self.context)));
        rendered.expect("the context has all that the templates use")
    }

    /// The text of the routine to call.
    pub fn routine(&self) -> String {
        let method = if self.plan.schedule.mapping.is_direct() {
            "direct"
        } else {
            "cells"
        };
        self.render(&format!("{method}.{}", self.language.extension()))
    }

    pub fn files(&self) -> Result<Vec<File>> {
        let file = |name: &str, contents: Vec<u8>| File {
            name: name.into(),
            contents,
        };
        let rendered = |name: &str| file(name, self.render(name).into());
        let (extension, is_fortran) = (self.language.extension(), self.language == Language::Fortran);
        let sample = input::Sample::new(&self.plan.workload)?;
        let driver = self.render(if is_fortran { "driver.f90" } else { "driver.c" });
        let mut files = vec![
            file(&format!("search.{extension}"), self.routine().into()),
            file(&format!("driver.{extension}"), driver.into()),
            file("input.f32", sample.frames),
            file("expected.txt", sample.peaks.into()),
            rendered("Makefile"),
            rendered("README.md"),
        ];
        files.extend((!is_fortran).then(|| rendered("search.h")));
        Ok(files)
    }
}
