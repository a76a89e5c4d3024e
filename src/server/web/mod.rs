//! The browser page: static files, embedded in the binary.
//!
//! The page is plain ES modules with no build step. The server tells it which moves are legal. It loads
//! nothing but these files and the server's API, which the content security policy enforces. The URL's
//! fragment selects the screen, so `/` is the only HTML document.

use axum::Router;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use include_dir::{Dir, include_dir};
use sha2::{Digest, Sha256};

/// Allows the page its own files and API, and no inline script or style.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'";

/// Cargo rebuilds when one of these files changes. It does not watch for new files, but adding a file means
/// editing another to refer to it.
static ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/server/web/assets");

const INDEX: EmbeddedFile = EmbeddedFile { name: "index.html", content: include_bytes!("index.html") };

/// One embedded file.
#[derive(Clone, Copy)]
struct EmbeddedFile {
    name: &'static str,
    content: &'static [u8],
}

/// The routes of the page: `/` and `/assets/...`.
pub fn router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let assets = files_in(&ASSETS).into_iter().map(|file| (format!("/assets/{}", file.name), file));
    assets.chain([("/".to_owned(), INDEX)]).fold(Router::new(), |router, (path, file)| {
        let tag = format!("\"{:.32x}\"", Sha256::digest(file.content));
        router.route(&path, get(move |request: HeaderMap| async move { file.respond(&tag, &request) }))
    })
}

/// All files in `folder` and its subfolders, except those of unknown types, such as an editor's backups.
fn files_in(folder: &'static Dir) -> Vec<EmbeddedFile> {
    let here = folder
        .files()
        .filter_map(|file| Some(EmbeddedFile { name: file.path().to_str()?, content: file.contents() }));
    here.filter(|file| file.content_type().is_some()).chain(folder.dirs().flat_map(files_in)).collect()
}

impl EmbeddedFile {
    /// Browsers must revalidate on every load, so that an upgrade never mixes old and new modules.
    fn respond(self, tag: &str, request: &HeaderMap) -> Response {
        let headers = [
            (header::CONTENT_TYPE, self.content_type().unwrap_or_default()),
            (header::CACHE_CONTROL, "no-cache"),
            (header::ETAG, tag),
            (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        ];
        // A proxy that compresses the response makes the ETag weak (`W/"..."`), so search for the tag inside
        // the header.
        let cached = request.get(header::IF_NONE_MATCH).and_then(|value| value.to_str().ok());
        if cached.is_some_and(|tags| tags.contains(tag)) {
            (StatusCode::NOT_MODIFIED, headers).into_response()
        } else {
            (headers, self.content).into_response()
        }
    }

    fn content_type(self) -> Option<&'static str> {
        match self.name.rsplit('.').next()? {
            "js" => Some("text/javascript; charset=utf-8"),
            "css" => Some("text/css; charset=utf-8"),
            "svg" => Some("image/svg+xml"),
            "html" => Some("text/html; charset=utf-8"),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests;
