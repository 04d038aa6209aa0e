//! The `cudabind` command.

fn main() -> std::process::ExitCode {
    cudabind_gen::run(std::env::args_os())
}
