//! A skill's files, byte for byte. They are strangers' files, so only pictures are ever displayed.

use std::io::{self, Seek, Write};

use axum::Extension;
use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use skilltree_library::{ArchiveLink, Caller, Library};
use skilltree_model::{BundlePath, Error, Skill};
use tokio::io::AsyncReadExt;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{Failure, Site};

const PART_BYTES: u64 = 1 << 20;

pub async fn raw(
    State(site): State<Site>,
    Extension(caller): Extension<Caller>,
    Path((skill, path)): Path<(String, String)>,
    request: HeaderMap,
) -> Result<Response, Failure> {
    let path: BundlePath = path.parse()?;
    let (_, bytes) = site.library.skills.read_file(&caller, &skill.parse()?, &path, 0..u64::MAX).await?;
    let is_for_img = request.get(header::ACCEPT).is_some_and(|accept| accept.as_bytes().starts_with(b"image/"));
    let (content_type, disposition) = match skilltree_app::picture_type(&path) {
        // An `<img>` runs no script and ignores the disposition, which stops anything else from displaying it.
        Some(svg @ "image/svg+xml") if is_for_img => (svg, "attachment"),
        Some("image/svg+xml") | None => ("application/octet-stream", "attachment"),
        Some(picture) => (picture, "inline"),
    };
    Ok(([(header::CONTENT_TYPE, content_type), (header::CONTENT_DISPOSITION, disposition)], bytes).into_response())
}

pub async fn download(
    State(site): State<Site>,
    Extension(caller): Extension<Caller>,
    Path(skill): Path<String>,
) -> Result<Response, Failure> {
    zipped(&site.library, &site.library.skills.show(&caller, &skill.parse()?).await?).await
}

/// The same for an agent's shell, whose proof is in the address.
pub async fn archive(
    State(site): State<Site>,
    Path(skill): Path<String>,
    Query(link): Query<ArchiveLink>,
) -> Result<Response, Failure> {
    zipped(&site.library, &site.library.loading.follow_archive_link(&skill.parse()?, &link).await?).await
}

/// A skill that the caller may have, as a zip of its folder. It passes through a temporary file, since it may be 512 MiB.
async fn zipped(library: &Library, skill: &Skill) -> Result<Response, Failure> {
    let (id, files) = (&skill.summary.id, library.owner(&Caller::owner())?.review);
    let failed = |cause: io::Error| Error::file(&std::env::temp_dir(), cause);
    let mut zip = ZipWriter::new(tempfile::tempfile().map_err(failed)?);
    for file in &skill.files {
        let options = SimpleFileOptions::default().unix_permissions(if file.executable { 0o755 } else { 0o644 });
        zip.start_file(format!("{id}/{}", file.path), options).map_err(|cause| failed(cause.into()))?;
        for start in (0..file.bytes).step_by(PART_BYTES as usize) {
            let part = files.read_listed_file(file, start..start + PART_BYTES).await?;
            let writing = tokio::task::spawn_blocking(move || zip.write_all(&part).map(|()| zip));
            zip = writing.await.unwrap_or_else(|cause| Err(cause.into())).map_err(failed)?;
        }
    }
    let mut archive = zip.finish().map_err(|cause| failed(cause.into()))?;
    archive.rewind().map_err(failed)?;
    let parts = futures::stream::try_unfold(tokio::fs::File::from_std(archive), async |mut archive| {
        let mut part = Vec::with_capacity(PART_BYTES as usize);
        io::Result::Ok((archive.read_buf(&mut part).await? > 0).then_some((part, archive)))
    });
    let disposition = format!("attachment; filename=\"{id}.zip\"");
    let headers = [(header::CONTENT_TYPE, "application/zip"), (header::CONTENT_DISPOSITION, &disposition)];
    Ok((headers, Body::from_stream(parts)).into_response())
}
