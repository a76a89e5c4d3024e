use axum::http::{HeaderMap, HeaderValue, StatusCode, header};

use super::{ASSETS, INDEX, files_in};

#[test]
fn every_file_that_the_document_names_is_served() {
    let served: Vec<_> = files_in(&ASSETS).iter().map(|file| file.name).collect();
    let document = str::from_utf8(INDEX.content).unwrap();
    let named: Vec<_> = document.split('"').filter_map(|text| text.strip_prefix("assets/")).collect();
    assert!(named.contains(&"main.js"));
    for name in &named {
        assert!(served.contains(name), "{name} is missing");
    }
    for sheet in served.iter().filter(|name| name.ends_with(".css")) {
        assert!(named.contains(sheet), "index.html does not link {sheet}");
    }
}

#[test]
fn only_a_current_copy_is_not_sent_again() {
    let status = |cached: &'static str| {
        let request = HeaderMap::from_iter([(header::IF_NONE_MATCH, HeaderValue::from_static(cached))]);
        INDEX.respond("\"new\"", &request).status()
    };
    assert_eq!(status("\"new\""), StatusCode::NOT_MODIFIED);
    assert_eq!(status("W/\"new\""), StatusCode::NOT_MODIFIED);
    assert_eq!(status("\"old\""), StatusCode::OK);
}
