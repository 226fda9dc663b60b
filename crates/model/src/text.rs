//! Wording shared by the website, the terminal and the tools.

/// Declares an enum whose variants are single words, spelled alike in JSON, SQL, addresses and arguments.
macro_rules! word_enum {
    ($(#[$meta:meta])* $name:ident as $noun:literal { $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)+ }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        $(#[$meta])*
        pub enum $name {
            $($(#[$variant_meta])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant,)+];

            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = crate::Error;

            fn from_str(word: &str) -> crate::Result<Self> {
                Self::ALL.iter().copied().find(|known| known.as_str().eq_ignore_ascii_case(word.trim())).ok_or_else(|| {
                    crate::Error::invalid(
                        format!("`{}` is not {}", crate::shorten(word, 80), $noun),
                        format!("use one of: {}", [$($word,)+].join(", ")),
                    )
                })
            }
        }
    };
}
pub(crate) use word_enum;

/// Cuts text to at most `limit` characters, marking the cut with an ellipsis.
pub fn shorten(text: &str, limit: usize) -> String {
    if text.chars().nth(limit).is_none() {
        return text.to_owned();
    }
    let kept: String = text.chars().take(limit.saturating_sub(1)).collect();
    format!("{}…", kept.trim_end())
}

/// The last part of a path that has `/` between its parts.
pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The opening sentence of a description, without its full stop.
pub fn first_sentence(text: &str) -> &str {
    let end = [". ", "。", "\n"].iter().filter_map(|stop| text.find(stop)).min().unwrap_or(text.len());
    text[..end].trim_end_matches('.')
}

/// A count with its noun, as in `1 skill` and `1,763 skills`.
pub fn count_of(count: usize, noun: &str) -> String {
    match (count, noun.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o']))) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{} {stem}ies", grouped(count)),
        (_, None) if noun.ends_with("ch") => format!("{} {noun}es", grouped(count)),
        (_, None) => format!("{} {noun}s", grouped(count)),
    }
}

/// A number with commas between its thousands.
pub fn grouped(count: usize) -> String {
    let digits = count.to_string();
    let mut grouped = String::new();
    for (place, digit) in digits.chars().enumerate() {
        if place > 0 && (digits.len() - place).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// A probability as a whole percentage. An estimate is never shown as certain or as impossible.
pub fn percent(probability: f64) -> String {
    match (probability * 100.0).round() as u8 {
        0 => "<1%".to_owned(),
        100.. => ">99%".to_owned(),
        whole => format!("{whole}%"),
    }
}

pub fn file_size(bytes: u64) -> String {
    match bytes {
        0..1_000 => format!("{bytes} B"),
        1_000..1_000_000 => format!("{:.1} kB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shortening_counts_characters_not_bytes() {
        assert_eq!(shorten("résumé", 6), "résumé");
        assert_eq!(shorten("résumé writer", 8), "résumé…");
    }

    #[test]
    fn counts_are_grouped_and_agree_with_their_noun() {
        assert_eq!(count_of(1, "skill"), "1 skill");
        assert_eq!(count_of(1_763, "skill"), "1,763 skills");
        assert_eq!(count_of(6, "category"), "6 categories");
        assert_eq!(count_of(0, "key"), "0 keys");
    }

    #[test]
    fn the_first_sentence_survives_dotted_names() {
        assert_eq!(first_sentence("Upgrade Node.js safely. Use when asked."), "Upgrade Node.js safely");
    }
}
