//! Compiles a kernel as far as can be done without a device, for its errors' places and what it needs.

use super::Checked;
use crate::base::text::format_bytes;
use wgpu::naga::{self, AddressSpace, Module, Span};

/// Of one lane's variables. Drivers take minutes over much more, or crash.
const MAX_PRIVATE_BYTES: u32 = 128 << 10;

pub struct Fault {
    pub message: String,
    pub line_and_column: Option<[usize; 2]>,
}

impl Fault {
    /// At the first of the spans that lies in the user's own text.
    fn at(own: &str, spans: impl IntoIterator<Item = Span>, message: impl Into<String>) -> Self {
        let before = spans.into_iter().find_map(|span| own.get(..span.to_range()?.start));
        let line_and_column = before.map(|before| {
            let line = before.rsplit('\n').next().unwrap_or_default();
            [before.matches('\n').count() + 1, line.chars().count() + 1]
        });
        Self {
            message: message.into(),
            line_and_column,
        }
    }
}

pub fn check(own: &str, interface: &str) -> Result<Checked, Fault> {
    let text = format!("{own}\n{interface}");
    let module = naga::front::wgsl::parse_str(&text).map_err(|error| {
        let mut fault = Fault::at(own, error.labels().map(|label| label.0), error.message());
        if fault.line_and_column.is_none() {
            let end = own.trim_end().len() as u32;
            let message = format!("is a brace or a comment still open here? {}", error.message());
            fault = Fault::at(
                own,
                [Span::new(end.saturating_sub(1), end), Span::new(end, end + 1)],
                message,
            );
        }
        fault
    })?;
    let mut validator = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default());
    validator.validate(&module).map_err(|error| {
        let first: &dyn std::error::Error = error.as_inner();
        let causes = std::iter::successors(Some(first), |cause| cause.source()).map(ToString::to_string);
        let mut spans: Vec<Span> = error.spans().map(|context| context.0).collect();
        // The last is the narrowest.
        spans.reverse();
        Fault::at(own, spans, causes.collect::<Vec<_>>().join(": "))
    })?;

    let is_main = |entry: &&naga::EntryPoint| entry.name == "main" && entry.stage == naga::ShaderStage::Compute;
    let main = module.entry_points.iter().find(is_main).ok_or_else(|| {
        Fault::at(
            own,
            [],
            "it has no `@compute fn main`; `explain --kernel-template` prints a kernel to start from",
        )
    })?;
    check_variables(own, &module)?;
    let in_workgroup = module
        .global_variables
        .iter()
        .filter(|(_, global)| global.space == AddressSpace::WorkGroup);
    Ok(Checked {
        lanes: main.workgroup_size.iter().map(|&side| side as usize).product(),
        workgroup_bytes: in_workgroup.map(|(_, global)| bytes(&module, global.ty) as usize).sum(),
        text,
    })
}

fn bytes(module: &Module, of: naga::Handle<naga::Type>) -> u32 {
    module.types[of].inner.size(module.to_ctx())
}

fn check_variables(own: &str, module: &Module) -> Result<(), Fault> {
    if let Some((constant, _)) = module.overrides.iter().next() {
        let span = module.overrides.get_span(constant);
        return Err(Fault::at(
            own,
            [span],
            "give this a plain number as its value, or make it a const",
        ));
    }
    let mut private = Vec::new();
    for (handle, global) in module.global_variables.iter() {
        let span = module.global_variables.get_span(handle);
        if global.binding.is_some() && span.to_range().is_some_and(|place| place.start < own.len()) {
            return Err(Fault::at(own, [span], "a kernel cannot have buffers of its own"));
        }
        private.extend((global.space == AddressSpace::Private).then_some((global.ty, span)));
    }
    let entries = module.entry_points.iter().map(|entry| &entry.function);
    for function in module.functions.iter().map(|(_, function)| function).chain(entries) {
        let locals = &function.local_variables;
        private.extend(locals.iter().map(|(handle, local)| (local.ty, locals.get_span(handle))));
    }
    match private
        .into_iter()
        .find(|&(of, _)| bytes(module, of) > MAX_PRIVATE_BYTES)
    {
        Some((_, span)) => {
            let limit = format_bytes(MAX_PRIVATE_BYTES.into());
            Err(Fault::at(
                own,
                [span],
                format!("a lane's variable may take at most {limit}"),
            ))
        }
        None => Ok(()),
    }
}
