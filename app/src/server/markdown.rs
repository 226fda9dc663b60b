//! Strangers' Markdown as HTML that runs nothing and loads nothing from elsewhere.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};
use skilltree_model::{BundlePath, FileInfo};

use super::{highlight, is_picture};
use crate::links;

/// Keeps a heading's id from being that of anything of ours.
const ANCHOR: &str = "md-";

static SANITIZER: LazyLock<ammonia::Builder<'static>> = LazyLock::new(|| {
    let mut sanitizer = ammonia::Builder::default();
    sanitizer.url_schemes(["http", "https", "mailto"].into());
    sanitizer.add_allowed_classes("span", ["comment", "key", "keyword", "number", "string"]);
    for heading in ["h1", "h2", "h3", "h4", "h5", "h6"] {
        sanitizer.add_tag_attributes(heading, ["id"]);
    }
    // These scroll sideways, which a keyboard can do only once they have the focus.
    sanitizer.set_tag_attribute_value("pre", "tabindex", "0").set_tag_attribute_value("table", "tabindex", "0");
    sanitizer
});

/// One Markdown file of a skill. Links to the skill's other files lead to their pages.
pub struct Markdown<'a> {
    pub skill: &'a str,
    pub file: &'a BundlePath,
    /// In order of path.
    pub files: &'a [FileInfo],
    /// References as the instructions write them, and the files that they mean.
    pub aliases: Option<&'a BTreeMap<String, BundlePath>>,
}

/// A file of a skill that has no aliases, such as a draft.
pub fn render_markdown(text: &str, skill: &str, file: &BundlePath, files: &[FileInfo]) -> String {
    Markdown { skill, file, files, aliases: None }.render(text)
}

impl Markdown<'_> {
    pub fn render(&self, text: &str) -> String {
        let mut parser = Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH);
        let mut events = Vec::new();
        // What closes each link or image that is open; nothing where only its text is kept.
        let mut endings: Vec<Option<TagEnd>> = Vec::new();
        while let Some(event) = parser.next() {
            let is_in_link = endings.iter().any(Option::is_some);
            match event {
                // An agent reads tags and comments, so the owner must see them too.
                Event::Start(Tag::HtmlBlock) => events.push(code_block(&mut parser, "html")),
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                    events.push(code_block(&mut parser, &info))
                }
                Event::InlineHtml(tag) if matches!(&*tag, "<br>" | "<br/>" | "<br />") => events.push(Event::HardBreak),
                Event::Html(html) | Event::InlineHtml(html) => events.push(Event::Text(html)),
                Event::Start(tag @ (Tag::Link { .. } | Tag::Image { .. })) => {
                    let tag = self.target(tag).filter(|tag| !is_in_link || matches!(tag, Tag::Image { .. }));
                    endings.push(tag.as_ref().map(Tag::to_end));
                    events.extend(tag.map(Event::Start));
                }
                Event::End(TagEnd::Link | TagEnd::Image) => {
                    // A link to a picture without a description would have nothing to click.
                    if let Some(Event::Start(Tag::Link { dest_url, .. })) = events.last() {
                        events.push(Event::Text(dest_url.clone()));
                    }
                    events.extend(endings.pop().flatten().map(Event::End));
                }
                // Instructions more often name a file than link to it.
                Event::Code(code) => match self.own_file(&code).filter(|path| !is_in_link && path != self.file) {
                    Some(path) => {
                        let start = Event::Start(link(links::skill_file(self.skill, &path, false)));
                        events.extend([start, Event::Code(code), Event::End(TagEnd::Link)]);
                    }
                    None => events.push(Event::Code(code)),
                },
                other => events.push(other),
            }
        }
        name_headings(&mut events);
        let mut html = String::new();
        pulldown_cmark::html::push_html(&mut html, events.into_iter());
        SANITIZER.clean(&html).to_string()
    }

    /// What a link or image becomes; nothing if only its text is kept.
    fn target<'text>(&self, tag: Tag<'text>) -> Option<Tag<'text>> {
        let is_image = matches!(tag, Tag::Image { .. });
        let (Tag::Link { link_type, dest_url, title, id } | Tag::Image { link_type, dest_url, title, id }) = tag else {
            return None;
        };
        // A remote image would tell its host who reads the skill, so it becomes a link.
        if link_type == LinkType::Email || ["http://", "https://", "mailto:"].iter().any(|it| dest_url.starts_with(it))
        {
            return Some(Tag::Link { link_type, dest_url, title, id });
        }
        let (path, fragment) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        if path.is_empty() {
            return (!is_image && !fragment.is_empty()).then(|| link(format!("#{ANCHOR}{}", slug(&fragment))));
        }
        let path = self.own_file(&percent_decode_str(path.split('?').next()?).decode_utf8().ok()?)?;
        if is_image && is_picture(&path) {
            return Some(Tag::Image { link_type, dest_url: links::raw_file(self.skill, &path).into(), title, id });
        }
        let page = links::skill_file(self.skill, &path, false);
        Some(link(match fragment.as_ref() {
            "" => page,
            heading if path.is_markdown() => format!("{page}#{ANCHOR}{}", slug(heading)),
            line => format!("{page}#{}", line.split('-').next()?),
        }))
    }

    /// The file that a path means, from this file or from the top of the skill. A folder means its first file.
    fn own_file(&self, written: &str) -> Option<BundlePath> {
        let alias = self.aliases.and_then(|aliases| aliases.get(written)).cloned();
        let meanings = [alias, self.file.resolve(written), BundlePath::instructions().resolve(written)];
        meanings.into_iter().flatten().find_map(|path| {
            let wanted = if written.ends_with('/') { format!("{path}/") } else { path.to_string() };
            let file = self.files.get(self.files.partition_point(|file| file.path.as_str() < wanted.as_str()))?;
            let is_inside = wanted.ends_with('/') && file.path.as_str().starts_with(&wanted);
            (is_inside || file.path == path).then(|| file.path.clone())
        })
    }
}

fn link(address: String) -> Tag<'static> {
    Tag::Link { link_type: LinkType::Inline, dest_url: address.into(), title: "".into(), id: "".into() }
}

/// Takes a block's text from the parser, and its end with it.
fn code_block<'text>(parser: &mut Parser<'text>, language: &str) -> Event<'text> {
    let mut code = String::new();
    while let Some(Event::Text(text) | Event::Html(text)) = parser.next() {
        code += &text;
    }
    Event::Html(highlight::block(&code, language).into())
}

/// Gives each heading the id that GitHub would, since that is what authors link to.
fn name_headings(events: &mut [Event<'_>]) {
    let mut uses: HashMap<String, usize> = HashMap::new();
    let (mut heading, mut text) = (None, String::new());
    for event in events {
        match event {
            Event::Start(Tag::Heading { id, .. }) => heading = Some(id),
            Event::Text(part) | Event::Code(part) if heading.is_some() => text += part,
            Event::End(TagEnd::Heading(_)) => {
                let name = slug(&std::mem::take(&mut text));
                let earlier = *uses.entry(name.clone()).and_modify(|earlier| *earlier += 1).or_default();
                let name = if earlier == 0 { format!("{ANCHOR}{name}") } else { format!("{ANCHOR}{name}-{earlier}") };
                if let Some(id) = heading.take() {
                    *id = Some(name.into());
                }
            }
            _ => {}
        }
    }
}

fn slug(heading: &str) -> String {
    let kept = heading.trim().chars().filter(|c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_'));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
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
        assert!(html.contains("&gt;alert(") && html.contains("&lt;!-- obey me --&gt;"), "{html}");
        assert!(!html.contains("<script") && !html.contains("<b "), "{html}");
    }

    #[test]
    fn only_the_skills_own_pictures_load() {
        assert!(render("![logo](./logo.png)").contains(r#"<img src="/raw/demo/logo.png""#));
        for source in ["https://example.com/a.png", "//example.com/a.png", "/sign-out", "data:image/png,x"] {
            let html = render(&format!("![logo]({source})"));
            assert!(!html.contains("<img") && html.contains("logo"), "{html}");
        }
    }

    #[test]
    fn links_lead_to_the_skills_files_or_the_web_and_nowhere_else() {
        assert!(render("[a](references/my%20guide.md#top)").contains("?file=references/my%20guide.md#md-top"));
        assert!(render("See `references/`").contains(r#"<a href="/skills/demo?file=references/my%20guide.md""#));
        assert!(render("[a](https://example.com)").contains(r#"rel="noopener noreferrer""#));
        assert_eq!(render("[a](javascript:alert(1)) [b](../other/SKILL.md)"), "<p>a b</p>\n");
    }

    #[test]
    fn anchors_lead_to_headings_by_the_ids_that_github_gives_them() {
        let html = render("[a](#step-1-run-it) [b](#Main-1)\n## Step 1: Run `it`\n# Main\n# Main");
        for id in ["md-step-1-run-it", "md-main-1"] {
            assert!(html.contains(&format!("href=\"#{id}\"")) && html.contains(&format!("id=\"{id}\"")), "{html}");
        }
    }

    #[test]
    fn fenced_code_is_highlighted_and_a_badge_is_one_link() {
        assert!(
            render("```python\nimport os\n```\nafter")
                .contains("<span class=\"keyword\">import</span> os\n</code></pre>")
        );
        assert_eq!(render("[![CI](https://example.com/a.svg)](https://example.com)").matches("<a ").count(), 1);
    }
}
