//! A pipe, a device, a socket or a folder where a file should be.

use std::os::unix::net::UnixListener;

use super::*;

#[rstest]
#[case("mkfifo conf", "a named pipe (FIFO)")]
#[case("mkfifo pipe; ln -s pipe conf", "a named pipe (FIFO)")]
#[case("ln -s /dev/null conf", "a device")]
#[case("mv socket conf", "a socket")]
#[case("mkdir conf", "a folder")]
fn a_profile_copies_only_regular_files(#[case] make: &str, #[case] kind: &str) {
    let folder = tempdir().unwrap();
    let _socket = UnixListener::bind(folder.path().join("socket")).unwrap();
    fs::write(folder.path().join("p.toml"), "command = ['true', '{url}']\nfiles = ['conf']\n").unwrap();
    shell(folder.path(), &format!("{make}; sinkcheck check --profile p.toml"))
        .expect(2, &["p.toml:2: ", &format!("conf: cannot read the file: it is {kind}")]);
}

#[rstest]
#[case("features/acme/more.feature")]
#[case("golden/acme/page.md")]
#[case("contracts/acme.md")]
fn a_pipe_in_a_suite_is_refused(#[case] file: &str) {
    let folder = tempdir().unwrap();
    let make = format!("sinkcheck init suite acme; mkdir -p acme/golden/acme; rm -f acme/{file}; mkfifo acme/{file}");
    shell(folder.path(), &format!("{make}; sinkcheck list --suite acme")).expect(2, &[file, "a named pipe"]);
}

#[rstest]
#[case("", "exists and differs")]
#[case("--force", "a named pipe")]
fn a_pipe_is_not_overwritten(#[case] option: &str, #[case] cause: &str) {
    let folder = tempdir().unwrap();
    shell(folder.path(), &format!("mkfifo driver.py; sinkcheck init driver . {option}")).expect(2, &[cause]);
}

#[test]
fn a_pipe_on_the_command_line_is_read() {
    let folder = tempdir().unwrap();
    shell(folder.path(), &format!("sinkcheck check --filter {CDC} --known-failures <(echo {CDC})"))
        .expect(1, &["known failure"]);
    shell(folder.path(), "sinkcheck check --report json=r.json --profile <(echo \"comand = ['true']\")")
        .expect(2, &[":1: unknown key"]);
}
