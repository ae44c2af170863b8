// The best peak is found afterwards, from the stored surface.

fn finish_target(item: u32, lane: u32, is_real: bool) {}
