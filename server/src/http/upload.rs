//! Archives that the owner drops on the page.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::multipart::{Field, MultipartError};
use axum::extract::{DefaultBodyLimit, Multipart, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::post;
use axum::{Extension, Json, Router};
use skilltree_app::PageError;
use skilltree_library::{Caller, ImportOptions, ImportRequest};
use skilltree_model::{Error, ImportJob, Result, limits};
use tokio::io::AsyncWriteExt;

use super::{Failure, Site};

/// Only the owner reaches these, and they set their own limits.
pub fn routes() -> Router<Site> {
    Router::new().route("/add/upload", post(preview)).layer(DefaultBodyLimit::max(limits::ARCHIVE_BYTES as usize))
}

/// The client is told the preview's id, and a browser without scripts is sent to its page.
async fn preview(
    State(site): State<Site>,
    Extension(caller): Extension<Caller>,
    headers: HeaderMap,
    form: Multipart,
) -> Response {
    let job = start_preview(&site, &caller, form).await;
    match headers.get(header::ACCEPT).is_some_and(|accept| accept == "application/json") {
        true => Json(job.map_err(PageError)).into_response(),
        false => job.map(|job| Redirect::to(&ImportJob::page(&job))).map_err(Failure).into_response(),
    }
}

async fn start_preview(site: &Site, caller: &Caller, mut form: Multipart) -> Result<String> {
    let host = site.library.owner(caller)?.host()?;
    let (mut request, mut options) = (None, HashMap::new());
    while let Some(field) = form.next_field().await.map_err(interrupted)? {
        if let Some(name) = field.file_name().filter(|name| !name.is_empty()).map(str::to_owned) {
            request = Some(ImportRequest::Upload { name, file: Arc::new(save(field).await?) });
        } else if let Some(name) = field.name().and_then(|name| name.strip_prefix("options[")?.strip_suffix(']')) {
            options.insert(name.to_owned(), field.text().await.map_err(interrupted)?);
        }
    }
    let request = request.ok_or_else(|| Error::invalid("no archive was sent", "choose a .zip or .skill file"))?;
    host.imports.start_import(request, ImportOptions::preview_from_form(&options)?).await
}

/// Writes the archive as it arrives, to a file that goes when its import is over.
async fn save(mut field: Field<'_>) -> Result<tempfile::TempPath> {
    let unwritable = |cause| Error::file(&std::env::temp_dir(), cause);
    let (file, path) =
        tempfile::Builder::new().prefix("skilltree-upload-").tempfile().map_err(unwritable)?.into_parts();
    let mut file = tokio::fs::File::from_std(file);
    while let Some(chunk) = field.chunk().await.map_err(interrupted)? {
        file.write_all(&chunk).await.map_err(unwritable)?;
    }
    file.flush().await.map_err(unwritable)?;
    Ok(path)
}

fn interrupted(cause: MultipartError) -> Error {
    match cause.status() {
        StatusCode::PAYLOAD_TOO_LARGE => {
            Error::too_large("the archive", format!("{} MiB", limits::ARCHIVE_BYTES >> 20))
        }
        _ => Error::invalid(format!("the upload broke off: {}", cause.body_text()), "drop the archive again"),
    }
}
