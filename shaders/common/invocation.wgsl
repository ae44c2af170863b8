// Which lane of which workgroup this is. Every kernel begins with this file.

// Dispatches are two-dimensional only to get past the limit of one axis, so a few workgroups may be spare.
struct Invocation {
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
}

fn group_number(group: vec3u, groups: vec3u) -> u32 {
    return group.y * groups.x + group.x;
}
