fn main() -> std::process::ExitCode {
    opscope_command::main(std::env::args_os()).into()
}
