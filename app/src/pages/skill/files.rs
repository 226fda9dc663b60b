//! A skill's files as folders, and the one that is open.

use leptos::prelude::*;
use skilltree_model::{FileInfo, count_of, file_size};

use super::data::{Content, SkillData};
use crate::components::{Segment, Segments};
use crate::links;

/// With no more files than this, every folder starts open.
const FEW_FILES: usize = 12;

pub fn open_file(SkillData { reference, file, content, .. }: &SkillData) -> AnyView {
    let raw = links::raw_file(reference, &file.path);
    let has_two_views = file.path.is_markdown() || file.path.as_str().to_ascii_lowercase().ends_with(".svg");
    let views = (has_two_views && *content != Content::DownloadOnly).then(|| {
        let segment = |(source, label)| Segment {
            label,
            href: links::skill_file(reference, &file.path, source),
            is_current: source == matches!(content, Content::Source(_)),
        };
        let segments: Vec<_> = [(false, "Rendered"), (true, "Source")].map(segment).into();
        view! { <Segments label="View" segments /> }
    });
    let body = match content {
        Content::Rendered(html) => view! { <div class="prose" inner_html=html.clone()></div> }.into_any(),
        Content::Source(html) => view! { <pre class="source"><code inner_html=html.clone()></code></pre> }.into_any(),
        Content::Picture => {
            view! { <div class="picture"><img src=raw.clone() alt=file.path.to_string() /></div> }.into_any()
        }
        Content::DownloadOnly => {
            view! { <p class="message quiet">"This file is not text, or is too long to show here."</p> }.into_any()
        }
    };
    view! {
        <article class="file">
            <header>
                <code>{file.path.to_string()}</code>
                {views}
                <a class="button" href=raw download="">"Save file"</a>
            </header>
            {body}
        </article>
    }
    .into_any()
}

pub fn browser(data: &SkillData) -> AnyView {
    let listed: Vec<&FileInfo> = data.skill.files.iter().collect();
    let rest = (listed.len() < data.file_count).then(|| {
        let query = [("file", Some(data.file.path.as_str())), ("files", Some("all"))];
        let href = links::address(&links::skill(&data.reference), &query);
        view! { <p class="why quiet"><a href=href data-noscroll="">{format!("List all {}", count_of(data.file_count, "file"))}</a></p> }
    });
    view! { <section id="files"><h3>"Files"</h3> <div class="files">{folder(&listed, 0, data)}</div> {rest}</section> }
        .into_any()
}

/// The files, in order of path, of the folder whose own path takes up their first `skip` bytes.
fn folder(files: &[&FileInfo], skip: usize, data: &SkillData) -> AnyView {
    let subfolder = |file: &FileInfo| file.path.as_str()[skip..].split_once('/').map(|(name, _)| name.to_owned());
    let (nested, mut own): (Vec<&FileInfo>, Vec<&FileInfo>) = files.iter().partition(|file| subfolder(file).is_some());
    own.sort_by_key(|file| !file.path.is_instructions());
    let file = |file: &FileInfo| {
        let mode = if file.executable { "executable · " } else { "" };
        view! {
            <li>
                <a href=links::skill_file(&data.reference, &file.path, false) aria-label=file.path.to_string() aria-current=(*file == data.file).then_some("true")>
                    {file.path.as_str()[skip..].to_owned()}
                </a>
                <span class="quiet">{format!("{mode}{}", file_size(file.bytes))}</span>
            </li>
        }
    };
    let group = |files: &[&FileInfo]| {
        let name = subfolder(files[0]).unwrap_or_default();
        let is_open = data.skill.files.len() <= FEW_FILES || files.contains(&&data.file);
        let inside = folder(files, skip + name.len() + 1, data);
        view! { <li class="folder"><details open=is_open><summary>{name}</summary> {inside}</details></li> }
    };
    let groups = nested.chunk_by(|a, b| subfolder(a) == subfolder(b)).map(group).collect_view();
    view! { <ul>{own.into_iter().map(file).collect_view()} {groups}</ul> }.into_any()
}
