//! Where the webhook's URL is found, and that no error repeats it.

use super::{FakeMachine, Role};
use crate::daemon::Webhook;

fn url(topic: &str) -> String {
    format!("http://127.0.0.1:1/{topic}")
}

#[track_caller]
fn assert_topic(machine: &FakeMachine, role: Role, topic: Option<&str>) {
    let expected: Option<Webhook> = topic.map(|topic| url(topic).parse().unwrap());
    assert_eq!(machine.load(role).unwrap().with_webhook().unwrap().notify.url, expected, "{topic:?}");
}

#[test]
fn the_first_place_that_is_set_gives_the_url() {
    let machine = FakeMachine::with_config("");
    assert_topic(&machine, Role::Bot, None);
    let machine =
        machine.file("work/notify-url", format!("\u{feff}# my phone\r\n\"{}\" \r\n", url("beside")));
    assert_topic(&machine, Role::Bot, Some("beside"));
    assert_topic(&machine, Role::Server, None);

    let credentials = machine.path("credentials");
    let machine = machine.variable("CREDENTIALS_DIRECTORY", credentials.to_str().unwrap());
    let machine =
        machine.file("credentials/notify-url", "\n").file("credentials/serve-notify-url", url("site"));
    assert_topic(&machine, Role::Bot, None);
    assert_topic(&machine, Role::Server, Some("site"));
    let machine = machine.file("credentials/notify-url", url("credential"));
    assert_topic(&machine, Role::Bot, Some("credential"));

    let machine =
        machine.file("work/trapchess.toml", "notify.url_file = 'mine'").file("work/mine", url("named"));
    assert_topic(&machine, Role::Bot, Some("named"));
    assert_topic(&machine.variable("TRAPCHESS_NOTIFY__URL", &url("variable")), Role::Bot, Some("variable"));
}

#[test]
fn a_url_that_is_wrong_or_in_the_wrong_place_is_refused_and_not_repeated() {
    let url = url("quiet-topic");
    let config = |text: &str| FakeMachine::with_config(text.replace("URL", &url));
    for (machine, cause) in [
        (config("notify = 'URL'"), "expected a table"),
        (config("notify.url = URL"), "line 1"),
        (config("notify.url = 'URL and more'"), "several words"),
        (config("notify.url = 'example.org/quiet-topic'"), "starts with https://"),
        (config("notify.url = 'ftp://example.org/quiet-topic'"), "starts with https://"),
        (config("notify.url_file = 'URL'"), "looks like the URL itself"),
        (config("notify.url_file = 'gone'"), "cannot read /work/gone"),
        (config("status.listen = 'URL'"), "not an address"),
        (config("'URL' = 1"), "unknown key"),
        (config("").variable("TRAPCHESS_NOTIFY", &url), "expected a table"),
        (config("").variable("TRAPCHESS_NOTIFY_URL", &url), "TRAPCHESS_NOTIFY__URL"),
        (config("").file("work/notify-url", format!("{url}\n{url}")), "file /work/notify-url cannot be used"),
    ] {
        let error = machine.load(Role::Bot).and_then(|settings| settings.with_webhook()).unwrap_err();
        let error_text = machine.without_root(error.to_string());
        assert!(error_text.contains(cause) && !error_text.contains("quiet"), "{error_text}");
    }
}
