//! `TRAPCHESS_*` environment variables that other software sets.

use crate::support::{Home, Process, run};

const KUBERNETES: [(&str, &str); 2] =
    [("TRAPCHESS_PORT", "tcp://10.96.0.7:8642"), ("TRAPCHESS_SERVICE_HOST", "10.96.0.7")];
const WARNING: &str = "not trapchess settings: TRAPCHESS_PORT, TRAPCHESS_SERVICE_HOST";

#[test]
fn the_variables_that_kubernetes_sets_get_a_warning_and_stop_nothing() {
    let home = Home::new();
    let mut server = Process::spawn(home.command(["serve", "--listen", "127.0.0.1:0"]).envs(KUBERNETES));
    server.wait_for_stdout("http://");
    assert!(server.wait_for_log(WARNING).contains("WARN"));

    let token = run(home.command(["token", "Ann"]).envs(KUBERNETES)).success();
    assert_eq!(token.stderr.matches(WARNING).count(), 1, "{}", token.stderr);
    let misspelt = run(home.command(["token", "Bob"]).envs(KUBERNETES).env("TRAPCHESS_STATEDIR", "state"));
    assert!(misspelt.exits_with(78).stderr.contains("did you mean `state_dir`?"));
}
