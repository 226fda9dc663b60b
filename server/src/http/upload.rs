//! Archives that the owner drops on the page.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::multipart::{Field, MultipartError};
use axum::extract::{DefaultBodyLimit, Multipart, State};
use axum::http::StatusCode;
use axum::response::Redirect;
use axum::routing::post;
use axum::{Extension, Router};
use skilltree_library::{Caller, ImportOptions, ImportRequest};
use skilltree_model::{Error, ImportJob, Result, limits};
use tokio::io::AsyncWriteExt;

use super::{Failure, Site};

/// Only the owner reaches these, and they set their own limits.
pub fn routes() -> Router<Site> {
    Router::new().route("/add/upload", post(preview)).layer(DefaultBodyLimit::max(limits::ARCHIVE_BYTES as usize))
}

async fn preview(
    State(site): State<Site>,
    Extension(caller): Extension<Caller>,
    mut form: Multipart,
) -> Result<Redirect, Failure> {
    if site.installation.is_demo {
        return Err(Error::demo_imports_nothing().into());
    }
    let (mut request, mut options) = (None, HashMap::new());
    while let Some(field) = form.next_field().await.map_err(interrupted)? {
        if let Some(name) = field.file_name().filter(|name| !name.is_empty()).map(str::to_owned) {
            request = Some(ImportRequest::Upload { name, file: Arc::new(save(field).await?) });
        } else if let Some(name) = field.name().and_then(|name| name.strip_prefix("options[")?.strip_suffix(']')) {
            options.insert(name.to_owned(), field.text().await.map_err(interrupted)?);
        }
    }
    let request = request.ok_or_else(|| Error::invalid("no archive was sent", "choose a .zip or .skill file"))?;
    let job = site.library.start_import(&caller, request, ImportOptions::preview_from_form(&options)?).await?;
    Ok(Redirect::to(&ImportJob::page(&job)))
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
