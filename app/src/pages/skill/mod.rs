//! A skill: its rendered instructions, its files, and what is known about it.

mod data;
mod routing;
mod sidebar;

use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::{use_params_map, use_query_map};
use skilltree_model::{FileInfo, SkillState};

use self::data::{Content, MoveSkill, SkillData, skill_page};
use self::sidebar::Sidebar;
use crate::components::{FormError, Loaded, Segment, Segments};
use crate::links::{self, TreeAddress, parameter};
use crate::live::Live;
use crate::pages::archive::{ArchiveButton, SetArchived};

#[component]
pub fn SkillPage() -> impl IntoView {
    let (path, query, live) = (use_params_map(), use_query_map(), Live::get());
    let move_skill = ServerAction::<MoveSkill>::new();
    let archive = ServerAction::<SetArchived>::new();
    let wanted = move || {
        let query = query.read();
        (path.read().get("id").unwrap_or_default(), parameter(&query, "file"), query.get_str("view") == Some("source"))
    };
    let data = Resource::new(
        move || (wanted(), live.anything(), move_skill.version().get(), archive.version().get()),
        |((id, file, as_source), ..)| skill_page(id, file, as_source),
    );
    let page = move |data: SkillData| {
        let skill = data.skill.summary.clone();
        let on_tree = TreeAddress::default().opening(&skill.placement().branch_id()).href();
        let state = (skill.state != SkillState::Active)
            .then(|| view! { <p class="badges"><span class="badge unsure">{format!("{}: agents do not get it", skill.state)}</span></p> });
        let is_pinned = data.reference != skill.id.as_str();
        let pinned = is_pinned.then(|| {
            view! {
                <p class="callout">
                    {format!("This is revision {}. ", skill.revision.short())}
                    <a href=links::skill(skill.id.as_str())>"Go to the current one"</a> "."
                </p>
            }
        });
        let history = links::history(&skill.id, is_pinned.then_some(&skill.revision));
        let edit = (!is_pinned)
            .then(|| view! { <a class="button primary" href=links::editor(&skill.id) rel="external">"Edit"</a> });
        let archiving = (!is_pinned).then(|| view! { <ArchiveButton skill=skill.clone() action=archive /> });
        view! {
            <Title text=skill.title.clone() />
            <div class="skill-page">
                <div class="skill-main">
                    <p class="quiet"><a href=on_tree>{data.names.path(&skill.placement())}</a></p>
                    <h1>{skill.title}</h1>
                    {state}
                    <p class="lead">{skill.description}</p>
                    {pinned}
                    <div class="actions">{edit} <a class="button" href=history>"History"</a> {archiving}</div>
                    <FormError result=archive.value() />
                    <FileView id=data.reference.clone() file=data.file.clone() content=data.content.clone() />
                </div>
                <Sidebar data move_skill />
            </div>
        }
        .into_any()
    };
    view! { <Loaded data view=page /> }
}

#[component]
fn FileView(id: String, file: FileInfo, content: Content) -> impl IntoView {
    let raw = links::raw_file(&id, &file.path);
    let is_source = matches!(content, Content::Text(_));
    let views = (file.path.is_markdown() && content != Content::DownloadOnly).then(|| {
        let segment = |(source, label)| Segment {
            label,
            href: links::skill_file(&id, &file.path, source),
            is_current: source == is_source,
        };
        view! { <Segments label="View" segments=[(false, "Rendered"), (true, "Source")].map(segment).into() /> }
    });
    let body = match content {
        Content::Rendered(html) => view! { <div class="prose" inner_html=html></div> }.into_any(),
        Content::Text(text) => view! { <pre class="source" tabindex="0"><code>{text}</code></pre> }.into_any(),
        Content::Picture => {
            view! { <div class="prose"><img src=raw.clone() alt=file.path.to_string() /></div> }.into_any()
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
                <a class="button" href=raw download="">"Download"</a>
            </header>
            {body}
        </article>
    }
}
