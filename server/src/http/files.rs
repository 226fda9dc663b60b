//! A skill's files, byte for byte. They are strangers' files, so only plain pictures are ever displayed.

use axum::Extension;
use axum::extract::{Path, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use skilltree_library::Caller;
use skilltree_model::BundlePath;

use super::{Failure, Site};

pub async fn raw(
    State(site): State<Site>,
    Extension(caller): Extension<Caller>,
    Path((skill, path)): Path<(String, String)>,
) -> Result<Response, Failure> {
    let path: BundlePath = path.parse()?;
    let (_, bytes) = site.library.read_file(&caller, &skill.parse()?, &path, 0..u64::MAX).await?;
    let (content_type, disposition) = match skilltree_app::picture_type(&path) {
        Some(picture) => (picture, "inline"),
        None => ("application/octet-stream", "attachment"),
    };
    Ok(([(header::CONTENT_TYPE, content_type), (header::CONTENT_DISPOSITION, disposition)], bytes).into_response())
}
