//! Named accounts, as their owners and the operator handle them.

use reqwest::Method;
use serde_json::{Value, json};

use super::site::{ApiResponse, Client, Site, play_moves};
use crate::support::Signal;

const MATE: &str = "b1c3 g8f6 c3e4 a7a6 e4d6";

fn credentials(name: &str, password: &str) -> Value {
    json!({"name": name, "password": password})
}

fn accounts(site: &Site, args: &[&str]) -> String {
    site.home.run(["accounts"].iter().chain(args)).success().stdout
}

fn ticket(site: &Site, args: &[&str]) -> String {
    let link = accounts(site, args);
    assert!(link.starts_with(&format!("{}/#", site.url)), "{link}");
    link.trim().rsplit('/').next().unwrap().to_owned()
}

async fn name_of(client: &Client) -> Value {
    client.get("/api/trap/session").await.ok()["user"]["name"].clone()
}

#[tokio::test]
async fn a_guest_takes_a_name_keeps_their_games_and_signs_in_and_out_elsewhere() {
    let site = Site::without_bot("");
    let (guest, bob) = (site.guest().await, site.new_account(&["Bob"]));
    let before = guest.get("/api/account").await.ok();
    let id = guest.play(&bob, json!({})).await;
    for (name, password, reason) in [
        ("bob", "long enough", "taken"),
        ("trapbot", "long enough", "its own use"),
        ("<i>Ann</i>", "long enough", "2 to 30 letters"),
        ("Ann", "short", "8 to 200"),
        ("Annabelle", "annabelle", "name"),
    ] {
        guest.send("/api/trap/register", credentials(name, password)).await.refused(400, reason);
    }
    let laptop = guest.sign_in("register", credentials(" Ann ", "pässword ♞")).await;
    let account = laptop.get("/api/account").await.ok();
    assert_eq!([&account["id"], &account["username"]], [&before["id"], &json!("Ann")]);
    assert_eq!(bob.get("/api/account/playing").await.ok()["nowPlaying"][0]["opponent"]["username"], "Ann");
    assert!(site.home.run(["token", "ann"]).exits_with(1).stderr.contains("a visitor has registered"));

    assert_eq!(name_of(&guest).await, "Ann");

    let phone = site.page().sign_in("login", credentials("ANN", "pässword ♞")).await;
    assert_eq!(phone.get("/api/trap/games").await.ok()["games"][0]["id"], id);
    let mut stream = laptop.stream("/api/trap/stream").await;
    phone.post("/api/trap/logout?everywhere=true").await.ok();
    while stream.line().await.is_some() {}
    assert_eq!([name_of(&laptop).await, name_of(&phone).await], [Value::Null, Value::Null]);
    assert!(site.has_stored("Ann") && !site.has_stored("pässword"));
}

#[tokio::test]
async fn guesses_run_out_but_not_for_the_owners_browser_or_the_operators_link() {
    let site = Site::without_bot("");
    let owner = site.page().sign_in("register", credentials("Ann", "long enough")).await;
    let guess = async |password| site.page().send("/api/trap/login", credentials("Ann", password)).await;
    for _ in 0..5 {
        guess("not this one").await.refused(403, "wrong");
    }
    guess("long enough").await.refused(429, "Too many tries");
    owner.post("/api/trap/logout").await.ok();
    let owner = owner.sign_in("login", credentials("Ann", "long enough")).await;

    let reset = json!({"ticket": ticket(&site, &["reset", "ann"]), "password": "quite another"});
    let again = site.page().sign_in("reset", reset.clone()).await;
    assert_eq!([name_of(&owner).await, name_of(&again).await], [Value::Null, json!("Ann")]);
    site.page().send("/api/trap/reset", reset).await.refused(403, "has been used");
    again.send("/api/trap/login", credentials("Ann", "long enough")).await.refused(403, "wrong");
}

#[tokio::test]
async fn a_neighbour_who_guesses_keeps_out_no_new_device_and_a_browser_knows_several_accounts() {
    let site = Site::without_bot("");
    let shared = site.page().sign_in("register", credentials("Ann", "long enough")).await;
    shared.post("/api/trap/logout").await.ok();
    let shared = shared.sign_in("register", credentials("Bob", "long enough")).await;

    let wrong = credentials("Ann", "not this one");
    let first = site.page().request(Method::POST, "/api/trap/login").json(&wrong).send().await.unwrap();
    let cookie = first.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap();
    let neighbour = site.page().with("cookie", cookie);
    while neighbour.send("/api/trap/login", wrong.clone()).await.status != 429 {}
    site.page().sign_in("login", credentials("Ann", "long enough")).await;

    while site.page().send("/api/trap/login", wrong.clone()).await.status != 429 {}
    assert_eq!(name_of(&shared.sign_in("login", credentials("Ann", "long enough")).await).await, "Ann");
}

#[tokio::test]
async fn a_club_lets_in_whom_it_has_invited() {
    let site = Site::without_bot("[serve]\nregistration = \"invite\"\nmembers_only = true");
    site.page().post("/api/trap/guest").await.refused(401, "members");
    let mut form = credentials("Ann", "long enough");
    site.page().send("/api/trap/register", form.clone()).await.refused(403, "invitation");
    form["ticket"] = ticket(&site, &["invite"]).into();
    let check = json!({"ticket": form["ticket"], "check": true});
    site.page().send("/api/trap/register", check.clone()).await.ok();
    site.page().sign_in("register", form.clone()).await.get("/api/trap/lobby").await.ok();
    form["name"] = "Eve".into();
    site.page().send("/api/trap/register", form.clone()).await.refused(403, "has been used");
    site.page().send("/api/trap/register", check).await.refused(403, "has been used");

    let closed = Site::without_bot("serve.registration = \"closed\"");
    closed.page().send("/api/trap/register", form).await.refused(403, "no new members");
    assert!(closed.home.run(["accounts", "invite"]).exits_with(1).stderr.contains("closed"));
}

#[tokio::test]
async fn closing_the_site_to_visitors_ends_their_streams() {
    let site = Site::without_bot("");
    let mut stream = site.guest().await.stream("/api/trap/stream?lobby=1").await;
    site.home.write("trapchess.toml", "state_dir = \"state\"\nserve.members_only = true");
    site.process.signal(Signal::SIGHUP);
    while stream.line().await.is_some() {}
}

#[tokio::test]
async fn a_rated_game_shows_in_profiles_and_outlives_the_deletion_of_a_player() {
    let site = Site::without_bot("");
    let (ann, bob) = (
        site.page().sign_in("register", credentials("Ann", "long enough")).await,
        site.new_account(&["Bob"]),
    );
    let id = ann.play(&bob, json!({"rated": true})).await;
    ann.send(&format!("/api/board/game/{id}/chat"), json!({"text": "Ann here"})).await.ok();
    play_moves([&ann, &bob], &id, MATE).await;
    let profile = bob.get("/api/trap/profile/ann").await.ok();
    assert_eq!(
        json!([
            profile["perfs"]["trap"]["rating"],
            profile["ratings"][0]["rating"],
            profile["yourScore"]["losses"]
        ]),
        json!([1662, 1662, 1])
    );
    let pgn = ann.get("/api/games/user/Ann").await.ok();
    assert!(pgn.as_str().unwrap().contains("[WhiteRatingDiff \"+162\"]"), "{pgn}");

    ann.send("/api/trap/delete", json!({"password": "wrong"})).await.refused(403, "wrong");
    ann.send("/api/trap/delete", json!({"password": "long enough"})).await.ok();
    bob.get("/api/user/Ann").await.refused(404, "No such user");
    assert_eq!(bob.get("/api/trap/games").await.ok()["games"][0]["opponent"], "(deleted)");
    assert_eq!(bob.get(&format!("/api/board/game/{id}/chat")).await.ok(), json!([]));
    assert_eq!(bob.get("/api/player/top/10/trap").await.ok()["users"].as_array().unwrap().len(), 1);
    let heir = site.page().sign_in("register", credentials("Ann", "long enough")).await;
    assert_eq!(heir.get("/api/trap/games").await.ok()["games"], json!([]));
}

#[tokio::test]
async fn the_operator_lists_renames_bans_removes_and_exports() {
    let site = Site::without_bot("");
    let (ann, bob) = (site.new_account(&["Ann"]), site.new_account(&["Bob"]));
    site.guest().await;
    let id = ann.play(&bob, json!({})).await;
    play_moves([&ann, &bob], &id, "e2e4 e7e5").await;
    let mut page = bob.stream("/api/trap/stream").await;
    accounts(&site, &["rename", "ann", "Anna"]);
    accounts(&site, &["ban", "Anna"]);
    let finish = page.until(|line| line["type"] == "gameFinish").await;
    assert_eq!([&finish["game"]["winner"], &finish["game"]["opponent"]["username"]], ["black", "Anna"]);
    ann.get("/api/account").await.refused(403, "banned");
    let list = accounts(&site, &[]);
    assert!(
        list.lines().any(|it| it.starts_with("Anna") && it.ends_with("banned")) && list.contains("Guests: 1"),
        "{list}"
    );
    accounts(&site, &["unban", "Anna"]);
    ann.get("/api/account").await.ok();

    for (args, reason) in [
        (&["rename", "Bob", "ann"][..], "taken"),
        (&["ban", "Eve"], "no account"),
        (&["remove", "TrapBot"], "own bot"),
    ] {
        assert!(
            site.home.run(["accounts"].iter().chain(args)).exits_with(1).stderr.contains(reason),
            "{args:?}"
        );
    }
    accounts(&site, &["remove", "Anna"]);
    ann.get("/api/account").await.refused(401, "No such token");
    assert!(accounts(&site, &["export"]).contains("[White \"(deleted)\"]"));
    assert_eq!(
        serde_json::from_str::<Value>(&accounts(&site, &["export", "--json"])).unwrap()["moves"],
        "e4 e5"
    );
}

#[tokio::test]
async fn a_removed_player_loses_a_running_rated_game_whether_or_not_the_server_runs() {
    let mut site = Site::without_bot("");
    let bob = site.new_account(&["Bob"]);
    for player in ["Ann", "Eve"].map(|name| site.new_account(&[name])) {
        play_moves([&player, &bob], &player.play(&bob, json!({"rated": true})).await, "e2e4 e7e5").await;
    }
    accounts(&site, &["remove", "Ann"]);
    assert_eq!(bob.get("/api/user/Bob").await.ok()["perfs"]["trap"]["rating"], 1662);
    site.process.kill();
    accounts(&site, &["remove", "Eve"]);
    site.restart(&["--no-bot"]);
    let count = &site.anonymous().get("/api/user/Bob").await.ok()["count"];
    assert_eq!([&count["rated"], &count["win"]], [2, 2]);
}

#[tokio::test]
async fn two_servers_on_one_host_keep_their_cookies_apart_and_honour_an_unmarked_one() {
    let sites = [Site::without_bot(""), Site::without_bot("")];
    let guests = [sites[0].guest().await, sites[1].guest().await];
    let cookies = guests.each_ref().map(|guest| guest.headers.last().unwrap().1.clone());
    for (site, guest) in sites.iter().zip(&guests) {
        let browser = site.page().with("cookie", &format!("trapchess=stale; {}", cookies.join("; ")));
        assert_eq!(browser.get("/api/account").await.ok(), guest.get("/api/account").await.ok());
    }

    let unmarked =
        sites[0].page().with("cookie", &format!("trapchess={}", cookies[0].split_once('=').unwrap().1));
    ApiResponse::to(unmarked.request(Method::GET, "/api/account")).await.ok();
    let moved = unmarked.request(Method::GET, "/api/trap/session").send().await.unwrap();
    assert!(moved.headers()["set-cookie"].to_str().unwrap().starts_with(&cookies[0]));
}
