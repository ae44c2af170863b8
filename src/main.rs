fn main() -> std::process::ExitCode {
    nephoscope::unstable::main()
}
