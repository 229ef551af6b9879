//! The `sinkcheck` command.

fn main() -> std::process::ExitCode {
    sinkcheck::__cli_main()
}
