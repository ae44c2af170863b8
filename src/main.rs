/// The system's allocator returns each result's megabytes to the kernel, and faulting them in again costs more than the search.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    nephoscope::unstable::main()
}
