//! The `lanesim` program.

fn main() -> std::process::ExitCode {
    lanesim::cli::main(&lanesim::Library::default())
}
