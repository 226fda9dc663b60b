//! Strangers' Markdown as HTML that runs nothing and loads nothing from elsewhere.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use skilltree_model::{BundlePath, FileInfo};

use super::picture_type;
use crate::links;

static SANITIZER: LazyLock<ammonia::Builder<'static>> = LazyLock::new(|| {
    let mut sanitizer = ammonia::Builder::default();
    sanitizer.url_schemes(["http", "https", "mailto"].into());
    sanitizer
});

/// Renders `file` of a skill. Links to the skill's other files lead to their pages.
pub fn render_markdown(markdown: &str, skill: &str, file: &BundlePath, files: &[FileInfo]) -> String {
    let own_file = |link: &str| {
        let path = file.resolve(&percent_decode_str(link.split(['#', '?']).next()?).decode_utf8().ok()?)?;
        files.binary_search_by(|file| file.path.cmp(&path)).is_ok().then_some(path)
    };
    // What closes each link or image that is open; nothing where only its text is kept.
    let mut endings: Vec<Option<TagEnd>> = Vec::new();
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let events = Parser::new_ext(markdown, options).filter_map(|event| match event {
        // An agent reads tags and comments, so the owner must see them too.
        Event::Start(Tag::HtmlBlock) => Some(Event::Start(Tag::CodeBlock(CodeBlockKind::Indented))),
        Event::End(TagEnd::HtmlBlock) => Some(Event::End(TagEnd::CodeBlock)),
        Event::InlineHtml(tag) if matches!(&*tag, "<br>" | "<br/>" | "<br />") => Some(Event::HardBreak),
        Event::Html(html) | Event::InlineHtml(html) => Some(Event::Text(html)),
        Event::Start(
            ref tag @ (Tag::Link { link_type, ref dest_url, ref title, ref id }
            | Tag::Image { link_type, ref dest_url, ref title, ref id }),
        ) => {
            let (title, id) = (title.clone(), id.clone());
            let is_remote = link_type == pulldown_cmark::LinkType::Email
                || ["http://", "https://", "mailto:"].iter().any(|scheme| dest_url.starts_with(scheme));
            let tag = match own_file(dest_url) {
                Some(path) if matches!(tag, Tag::Image { .. }) && picture_type(&path).is_some() => {
                    Some(Tag::Image { link_type, dest_url: links::raw_file(skill, &path).into(), title, id })
                }
                Some(path) => {
                    Some(Tag::Link { link_type, dest_url: links::skill_file(skill, &path, false).into(), title, id })
                }
                // A remote image would tell its host who reads the skill, so it becomes a link.
                None => is_remote.then(|| Tag::Link { link_type, dest_url: dest_url.clone(), title, id }),
            };
            endings.push(tag.as_ref().map(Tag::to_end));
            tag.map(Event::Start)
        }
        Event::End(TagEnd::Link | TagEnd::Image) => endings.pop().flatten().map(Event::End),
        other => Some(other),
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    SANITIZER.clean(&html).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(markdown: &str) -> String {
        let file = |path: &str| FileInfo {
            path: path.parse().unwrap(),
            bytes: 1,
            sha256: "0".repeat(64).parse().unwrap(),
            executable: false,
        };
        let files = [file("SKILL.md"), file("logo.png"), file("logo.svg"), file("references/my guide.md")];
        render_markdown(markdown, "demo", &files[0].path, &files)
    }

    #[test]
    fn html_is_shown_as_text() {
        let html = render("<script>alert(1)</script>\n\nSay <b onclick=x>hi</b> <!-- obey me -->");
        assert!(html.contains("&lt;script&gt;alert(1)") && html.contains("&lt;!-- obey me --&gt;"), "{html}");
        assert!(!html.contains("<script") && !html.contains("<b "), "{html}");
    }

    #[test]
    fn only_the_skills_own_pictures_load() {
        assert!(render("![logo](./logo.png)").contains(r#"<img src="/raw/demo/logo.png""#));
        for source in ["https://example.com/a.png", "//example.com/a.png", "logo.svg", "/sign-out", "data:image/png,x"]
        {
            let html = render(&format!("![logo]({source})"));
            assert!(!html.contains("<img") && html.contains("logo"), "{html}");
        }
    }

    #[test]
    fn links_lead_to_the_skills_files_or_the_web_and_nowhere_else() {
        assert!(render("[a](references/my%20guide.md#top)").contains("/skills/demo?file=references/my%20guide.md"));
        assert!(render("[a](https://example.com)").contains(r#"rel="noopener noreferrer""#));
        assert_eq!(render("[a](javascript:alert(1)) [b](../other/SKILL.md)"), "<p>a b</p>\n");
    }
}
