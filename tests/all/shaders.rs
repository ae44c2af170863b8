//! Every shader as text, with no GPU.

use crate::layout::files_under;
use crate::plans::workload;
use crate::support::settings;
use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use nephoscope::unstable::device::{Limits, probe_programs, spline_program};
use nephoscope::unstable::gpu::schedule::{Mapping, Sizes, Transform};
use nephoscope::unstable::gpu::{Plan, Schedule, UserKernel, user};
use nephoscope::unstable::{BuiltIn, Forecast};
use std::collections::HashMap;

fn schedules() -> Vec<Schedule> {
    let mut schedules: Vec<_> = crate::search::knobs::direct_schedules()
        .into_iter()
        .map(|(_, schedule)| schedule)
        .collect();
    for mapping in [Mapping::SharedCells, Mapping::RegisterTiles] {
        for sizes in [Sizes::Baked, Sizes::RunTime] {
            for (vector_length, tile_rows) in [(32, 4), (256, 32), (100, 64)] {
                schedules.push(Schedule {
                    mapping,
                    sizes,
                    vector_length: Some(vector_length),
                    tile_rows,
                    ..Schedule::default()
                });
            }
        }
    }
    schedules.push(Schedule {
        transform: Transform::Always,
        ..Schedule::default()
    });
    schedules
}

/// The text of every kind of kernel, with the workgroup memory that its plan counts on.
fn kernels() -> HashMap<String, Option<usize>> {
    let (limits, mut kernels) = (Limits::portable(), HashMap::new());
    for schedule in schedules() {
        let geometries = [[17, 35, 8], [25, 55, 12], [17, 35, 1]];
        for &geometry in &geometries[..if schedule.mapping.is_direct() { 1 } else { 3 }] {
            for kernel in Plan::new(workload(300, geometry), schedule, &limits).unwrap().kernels {
                kernels.insert(kernel.program.source.text().to_owned(), Some(kernel.workgroup_bytes));
            }
        }
    }
    let template = UserKernel::new("mine.wgsl".as_ref(), user::TEMPLATE, &[("STAGED", "true")]).unwrap();
    let of_user = Schedule {
        mapping: Mapping::User,
        ..Schedule::default()
    };
    for kernel in Plan::with_kernel(workload(300, [17, 35, 8]), of_user, Some(&template.into()), &limits)
        .unwrap()
        .kernels
    {
        kernels.insert(kernel.program.source.text().to_owned(), Some(kernel.workgroup_bytes));
    }
    let with_a_gap = crate::support::scene([300, 300], |x, y, _| if x == y { f32::NAN } else { x as f32 });
    let scenes = [BuiltIn::Headline.generate(300, 1), with_a_gap];
    for (scene, mapping) in scenes
        .iter()
        .flat_map(|scene| [(scene, Mapping::SharedCells), (scene, Mapping::Lanes)])
    {
        let schedule = Schedule {
            mapping,
            ..Schedule::default()
        };
        for cost in Forecast::of(scene, &settings("precise"), schedule, &limits)
            .unwrap()
            .costs()
        {
            let bytes = (cost.programs.len() == 1).then_some(cost.workgroup_bytes);
            kernels.extend(
                cost.programs
                    .iter()
                    .map(|program| (program.source.text().to_owned(), bytes)),
            );
        }
    }
    kernels.extend(
        probe_programs()
            .iter()
            .chain([&spline_program()])
            .chain(&nephoscope::unstable::field_programs(&Schedule::default()))
            .map(|program| (program.source.text().to_owned(), None)),
    );
    kernels
}

fn validate(source: &str) -> (naga::Module, ModuleInfo) {
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
    (
        module,
        info.unwrap_or_else(|error| panic!("{}", error.emit_to_string(source))),
    )
}

fn workgroup_bytes(module: &naga::Module) -> usize {
    let shared = module
        .global_variables
        .iter()
        .filter(|(_, variable)| variable.space == naga::AddressSpace::WorkGroup);
    shared
        .map(|(_, variable)| module.types[variable.ty].inner.size(module.to_ctx()) as usize)
        .sum()
}

/// For shader model 5.1, which is what DX12 falls back to.
fn to_hlsl(module: &naga::Module, info: &ModuleInfo) -> String {
    let options = hlsl::Options {
        shader_model: hlsl::ShaderModel::V5_1,
        ..Default::default()
    };
    let mut text = String::new();
    let written = hlsl::Writer::new(&mut text, &options, &Default::default())
        .write(module, info, None)
        .unwrap();
    assert!(written.entry_point_names.iter().all(Result::is_ok));
    text
}

fn to_msl(module: &naga::Module, info: &ModuleInfo) -> String {
    let options = msl::Options {
        lang_version: (2, 0),
        ..Default::default()
    };
    let (text, written) = msl::write_string(module, info, &options, &Default::default()).unwrap();
    assert!(written.entry_point_names.iter().all(Result::is_ok));
    text
}

#[test]
fn every_shader_validates_translates_and_declares_the_memory_that_was_planned() {
    let kernels = kernels();
    for (source, planned) in &kernels {
        let (module, info) = validate(source);
        planned.inspect(|&bytes| assert_eq!(workgroup_bytes(&module), bytes, "{source}"));
        assert!(to_hlsl(&module, &info).contains("[numthreads(") && to_msl(&module, &info).contains("kernel void"));
    }
    // The template runs with its loops bounded, and so not as it stands. The map's shader is no kernel.
    for file in files_under("shaders")
        .iter()
        .filter(|file| !file.ends_with("template.wgsl") && !file.ends_with("map/mesh.wgsl"))
    {
        let text = std::fs::read_to_string(file).unwrap();
        assert!(
            kernels.keys().any(|source| source.contains(&text)),
            "no kernel here holds {}",
            file.display()
        );
    }
}
