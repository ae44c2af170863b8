// Draws a mesh of coloured triangles that stays on the device, moved and scaled with the map.

struct Placing {
    // From the mesh's points to the target's coordinates, which run from -1 to 1.
    scale: vec2f,
    offset: vec2f,
}

struct Corner {
    @builtin(position) position: vec4f,
    // Premultiplied, and in sRGB.
    @location(0) colour: vec4f,
}

@group(0) @binding(0) var<uniform> placing: Placing;

@vertex
fn place(@location(0) point: vec2f, @location(1) colour: vec4f) -> Corner {
    return Corner(vec4f(point * placing.scale + placing.offset, 0.0, 1.0), colour);
}

@fragment
fn as_it_is(corner: Corner) -> @location(0) vec4f {
    return corner.colour;
}

// For a target that encodes to sRGB by itself.
@fragment
fn in_linear_light(corner: Corner) -> @location(0) vec4f {
    let encoded = corner.colour.rgb;
    let linear = select(pow((encoded + 0.055) / 1.055, vec3f(2.4)), encoded / 12.92, encoded < vec3f(0.04045));
    return vec4f(linear, corner.colour.a);
}
