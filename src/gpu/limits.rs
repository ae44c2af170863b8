//! What a plan may assume about an adapter.

use crate::base::text::MIB;

/// Keeps one dispatch well under the two seconds after which Windows resets a GPU.
pub const WATCHDOG_ITERATIONS: usize = 4_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    pub binding_bytes: u64,
    pub buffer_bytes: u64,
    /// Our own budget for all scratch buffers together, since wgpu does not say how much memory is free.
    pub scratch_bytes: u64,
    pub workgroup_bytes: usize,
    pub lanes: usize,
    pub groups_per_axis: usize,
    /// Turns that one invocation may take, all its loops counted together.
    pub loop_iterations: usize,
    /// Whether it only imitates a GPU, and so must be given less at a time.
    pub is_software: bool,
    /// Whether shaders must keep its compiler from regrouping their sums.
    pub needs_fences: bool,
}

impl Limits {
    /// What WebGPU promises of every adapter.
    pub fn portable() -> Self {
        Self::of(&wgpu::Limits::default(), wgpu::DeviceType::IntegratedGpu)
    }

    pub fn of(limits: &wgpu::Limits, kind: wgpu::DeviceType) -> Self {
        Self {
            // Kernels index in 32 bits, which some drivers treat as signed byte offsets.
            binding_bytes: limits.max_storage_buffer_binding_size.min(2047 * MIB),
            buffer_bytes: limits.max_buffer_size,
            scratch_bytes: match kind {
                wgpu::DeviceType::DiscreteGpu => 1024 * MIB,
                wgpu::DeviceType::Cpu => 128 * MIB,
                _ => 256 * MIB,
            },
            workgroup_bytes: limits.max_compute_workgroup_storage_size as usize,
            lanes: limits
                .max_compute_invocations_per_workgroup
                .min(limits.max_compute_workgroup_size_x) as usize,
            groups_per_axis: limits.max_compute_workgroups_per_dimension as usize,
            loop_iterations: WATCHDOG_ITERATIONS,
            is_software: kind == wgpu::DeviceType::Cpu,
            needs_fences: true,
        }
    }
}
