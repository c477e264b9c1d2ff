fn main() -> std::process::ExitCode {
    schemaprobe::main()
}
