//! The `bbnc` program.

fn main() -> std::process::ExitCode {
    bbnc::cli::run()
}
