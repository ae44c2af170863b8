//! One test binary, so that wgpu links once. A test that needs an adapter fails without one.

mod batch;
mod bench;
mod chance;
mod command_line;
mod conventions;
mod damaged_input;
mod device;
mod dialects;
mod exports;
mod fetch;
mod fixtures;
mod gate;
mod hard_cases;
mod layout;
mod limits;
mod live;
mod marks;
mod masks;
mod plans;
mod precise;
mod readers;
mod real_data;
mod release;
mod satellite_files;
mod search;
mod shaders;
mod stages;
mod support;
mod tables;
mod twins;
#[cfg(feature = "gui")]
mod window;
mod winds;
