//! One test binary, so that wgpu links once. A test that needs an adapter fails without one.

mod batch;
mod bench;
mod command_line;
mod damaged_input;
mod device;
mod exports;
mod fetch;
mod fixtures;
mod hard_cases;
mod layout;
mod live;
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
mod twins;
#[cfg(feature = "gui")]
mod window;
mod winds;
