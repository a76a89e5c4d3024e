//! Who can get into an account, or take its name: resets, renames, and a guest who signs in.

use serde_json::{Value, json};

use super::site::{Client, Site};

const PASSWORD: &str = "long enough";

fn credentials(name: &str) -> Value {
    json!({"name": name, "password": PASSWORD})
}

fn reset_ticket(site: &Site, name: &str) -> String {
    let link = site.home.run(["accounts", "reset", name]).success().stdout;
    link.trim().rsplit('/').next().unwrap().to_owned()
}

async fn name_of(client: &Client) -> Value {
    client.get("/api/trap/session").await.ok()["user"]["name"].clone()
}

#[tokio::test]
async fn a_reset_ends_the_sessions_and_the_old_password_at_once() {
    let site = Site::without_bot("");
    let thief = site.page().sign_in("register", credentials("Ann")).await;
    let mut stream = thief.stream("/api/trap/stream").await;
    let ticket = reset_ticket(&site, "Ann");

    assert_eq!(name_of(&thief).await, Value::Null);
    thief.send("/api/trap/login", credentials("Ann")).await.refused(403, "wrong");
    while stream.line().await.is_some() {}
    let owner = site.page().sign_in("reset", json!({"ticket": ticket, "password": "quite another"})).await;
    assert_eq!(name_of(&owner).await, "Ann");
}

#[tokio::test]
async fn a_password_change_cancels_a_link_that_an_earlier_release_issued() {
    let site = Site::without_bot("");
    let owner = site.page().sign_in("register", credentials("Ann")).await;
    // Release 0.2 stored a reset ticket but kept the password and sessions. Imitate that by assigning an
    // invitation's ticket to the account.
    let link = site.home.run(["accounts", "invite"]).success().stdout;
    let db = rusqlite::Connection::open(site.home.path().join("state/server.db")).unwrap();
    db.execute("UPDATE tickets SET account = (SELECT id FROM accounts WHERE name = 'Ann')", []).unwrap();
    let reset = |password| json!({"ticket": link.trim().rsplit('/').next(), "password": password});
    site.page().send("/api/trap/reset", reset("short")).await.refused(400, "8 to 200");

    owner.sign_in("password", json!({"password": PASSWORD, "newPassword": "quite another"})).await;
    site.page().send("/api/trap/reset", reset("a third one")).await.refused(403, "has been used");
}

#[tokio::test]
async fn every_former_name_stays_taken_except_for_its_owner() {
    let site = Site::without_bot("");
    site.page().sign_in("register", credentials("Ann")).await;
    site.new_account(&["Bob"]);
    for [old, new] in [["Ann", "Anna"], ["Anna", "Annie"]] {
        site.home.run(["accounts", "rename", old, new]).success();
    }
    for name in ["ANN", "anna"] {
        site.page().send("/api/trap/register", credentials(name)).await.refused(400, "taken");
        for command in [&["accounts", "rename", "Bob", name][..], &["token", name]] {
            assert!(site.home.run(command).exits_with(1).stderr.contains("is taken"), "{command:?}");
        }
    }
    site.home.run(["accounts", "rename", "Annie", "Ann"]).success();
    assert_eq!(name_of(&site.page().sign_in("login", credentials("Ann")).await).await, "Ann");
}

#[tokio::test]
async fn a_guest_who_signs_in_finishes_their_games_first_and_leaves_no_offer_behind() {
    for way in ["login", "reset"] {
        let site = Site::without_bot("serve.limits.games_per_guest = 4");
        site.page().sign_in("register", credentials("Ann")).await;
        let (guest, bob) = (site.guest().await, site.new_account(&["Bob"]));
        let game = guest.play(&bob, json!({})).await;
        let name = name_of(&guest).await;
        let offer = async |client: &Client, path: &str, terms| {
            client.send(&format!("/api/{path}"), terms).await.ok()["id"].as_str().unwrap().to_owned()
        };
        let gone = [
            offer(&guest, "challenge/open", json!({"stay": true})).await,
            offer(&guest, "board/seek", json!({"stay": true, "days": 3})).await,
            offer(&bob, &format!("challenge/{}", name.as_str().unwrap()), json!({"days": 3})).await,
        ];
        let open = offer(&bob, "challenge/open", json!({})).await;
        guest.post(&format!("/api/challenge/{open}/accept")).await.ok();
        let show = async |id: &str| bob.get(&format!("/api/challenge/{id}/show")).await;

        let mut form = json!({"name": "Ann", "password": PASSWORD, "unlessPlaying": true});
        if way == "reset" {
            form["ticket"] = reset_ticket(&site, "Ann").into();
        }
        guest.send(&format!("/api/trap/{way}"), form.clone()).await.refused(400, "Finish or resign");
        show(&gone[0]).await.ok();
        assert_eq!(show(&open).await.ok()["challenger"]["name"], name);

        guest.post(&format!("/api/board/game/{game}/resign")).await.ok();
        assert_eq!(name_of(&guest.sign_in(way, form).await).await, "Ann");
        for id in &gone {
            show(id).await.refused(404, "No such challenge");
        }
        assert_eq!(show(&open).await.ok()["challenger"], Value::Null);
    }
}
