//! Where the token is found, and in what forms.

use super::{FakeMachine, SECRET, utf16};

const TOKEN_LINK: &str = "https://lichess.org/account/oauth/token/create?scopes[]=bot:play";

fn has_token(machine: &FakeMachine, token: &str) -> bool {
    machine.settings().token().unwrap().is(token)
}

#[test]
fn the_first_place_that_is_set_gives_the_token() {
    let machine = FakeMachine::with_config("").file("work/token", "beside");
    assert!(has_token(&machine, "beside"));
    let credentials = machine.path("credentials");
    let machine = machine.variable("CREDENTIALS_DIRECTORY", credentials.to_str().unwrap());
    let machine = machine.file("credentials/token", "credential");
    assert!(has_token(&machine, "credential"));
    let machine =
        machine.file("work/trapchess.toml", "lichess.token_file = \"mine\"").file("work/mine", "named");
    assert!(has_token(&machine, "named"));
    assert!(has_token(&machine.variable("LICHESS_BOT_TOKEN", "variable"), "variable"));
}

#[test]
fn what_surrounds_the_token_does_not_matter() {
    let forms = [
        "@",
        "@\r\n",
        "\u{feff}@  \n\n",
        "Bearer @",
        "Authorization: bearer @",
        "\"@\"",
        "export LICHESS_BOT_TOKEN='@'",
        "# made in March\n@\n",
        "@  # my bot",
    ];
    for form in forms.map(|form| form.replace('@', SECRET)) {
        assert!(has_token(&FakeMachine::new().file("work/token", &form), SECRET), "{form:?}");
        assert!(
            has_token(&FakeMachine::new().file("work/token", utf16(&form)), SECRET),
            "{form:?} in UTF-16"
        );
        assert!(
            has_token(&FakeMachine::new().variable("LICHESS_BOT_TOKEN", &form), SECRET),
            "{form:?} in the variable"
        );
    }
}

#[test]
fn a_bad_token_is_refused_with_its_place_and_without_its_text() {
    let error_text =
        |machine: FakeMachine| machine.without_root(machine.settings().token().unwrap_err().to_string());
    assert!(
        error_text(FakeMachine::new())
            .starts_with("no token: put it in /work/token, or set LICHESS_BOT_TOKEN")
    );
    assert!(
        error_text(FakeMachine::with_config("lichess.token_file = \"gone\""))
            .contains("cannot read /work/gone")
    );

    let texts = [
        (String::new(), "empty"),
        (format!("{SECRET}\n{SECRET}"), "several words"),
        (format!("{SECRET}é"), "characters that no token has"),
        (SECRET.repeat(200), "longer than"),
    ];
    for (text, cause) in texts {
        let error_text = error_text(FakeMachine::new().file("work/token", text));
        assert!(error_text.contains("/work/token") && error_text.contains(cause), "{error_text}");
        assert!(error_text.contains(TOKEN_LINK) && !error_text.contains(SECRET), "{error_text}");
    }
}

/// The error must not suggest `trapchess init`, whose new config file would hide a service's.
#[test]
fn a_missing_token_is_reported_with_where_to_create_one() {
    let error_text = |machine: FakeMachine| machine.settings().token().unwrap_err().to_string();
    let on_lichess = error_text(FakeMachine::new());
    assert!(on_lichess.contains(TOKEN_LINK) && !on_lichess.contains("trapchess init"), "{on_lichess}");
    let elsewhere = error_text(FakeMachine::with_config("lichess.url = \"http://127.0.0.1:9\""));
    assert!(elsewhere.ends_with("on http://127.0.0.1:9, with the scope bot:play"), "{elsewhere}");
}

#[test]
fn a_token_given_as_the_name_of_a_file_is_not_repeated() {
    let machine = FakeMachine::with_config(format!("lichess.token_file = \"./{SECRET}\""));
    let error_text = machine.settings().token().unwrap_err().to_string();
    assert!(error_text.contains("<hidden>") && !error_text.contains(SECRET), "{error_text}");
}

#[test]
fn printed_settings_do_not_show_the_token() {
    let settings = FakeMachine::new().variable("LICHESS_BOT_TOKEN", SECRET).settings();
    assert!(!format!("{settings:?} {:?}", settings.token()).contains(SECRET));
}
