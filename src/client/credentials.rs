//! A bearer token in a file that may be rotated. kube has one too, which takes a final newline for part of it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use http::header::AUTHORIZATION;
use http::{HeaderValue, Request};
use kube::config::AuthInfo;
use tokio::time::Instant;

use crate::manifest::scan::read_bytes;

/// As in client-go.
const REREAD_AFTER: Duration = Duration::from_mins(1);

/// The default adds nothing to a request.
#[derive(Clone, Default)]
pub(crate) struct TokenFile(Option<Arc<Mutex<Token>>>);

struct Token {
    path: PathBuf,
    header: HeaderValue,
    read_at: Instant,
}

impl TokenFile {
    /// Takes over a user's token file, if there is one. It beats an inline token.
    pub(crate) fn take_from(user: &mut AuthInfo) -> Result<Self, String> {
        let Some(path) = user.token_file.take().map(PathBuf::from) else { return Ok(Self::default()) };
        user.token = None;
        Ok(Self(Some(Arc::new(Mutex::new(Token { header: read(&path)?, path, read_at: Instant::now() })))))
    }

    pub(crate) fn authorize<B>(&self, mut request: Request<B>) -> Request<B> {
        if let Some(token) = &self.0 {
            let mut token = token.lock().unwrap_or_else(PoisonError::into_inner);
            if token.read_at.elapsed() >= REREAD_AFTER {
                token.read_at = Instant::now();
                match read(&token.path) {
                    Ok(header) => token.header = header,
                    Err(cause) => tracing::warn!(%cause, "a token was not reloaded; the last good one stays"),
                }
            }
            request.headers_mut().insert(AUTHORIZATION, token.header.clone());
        }
        request
    }
}

fn read(path: &Path) -> Result<HeaderValue, String> {
    let content = read_bytes(path).map_err(|error| error.to_string())?;
    let token = Some(content.trim_ascii()).filter(|token| !token.is_empty());
    let header = token.and_then(|token| HeaderValue::from_bytes(&[b"Bearer ", token].concat()).ok());
    let mut header = header.ok_or_else(|| format!("{}: holds no token on one line", path.display()))?;
    header.set_sensitive(true);
    Ok(header)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_token_is_trimmed_and_follows_its_file() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "first\r\n").unwrap();
        let mut user =
            AuthInfo { token_file: Some(file.path().display().to_string()), ..AuthInfo::default() };
        let token = TokenFile::take_from(&mut user).unwrap();
        for (content, sent) in [("first", "Bearer first"), ("next\n", "Bearer next"), ("", "Bearer next")] {
            assert!(token.authorize(Request::new(())).headers()[AUTHORIZATION].is_sensitive());
            std::fs::write(&file, content).unwrap();
            tokio::time::advance(REREAD_AFTER).await;
            assert_eq!(token.authorize(Request::new(())).headers()[AUTHORIZATION], sent);
        }
    }
}
