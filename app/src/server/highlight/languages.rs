//! The little that highlighting knows of each family of languages.

pub struct Language {
    /// File endings, names on a fence and interpreters.
    names: &'static str,
    keywords: &'static str,
    pub line_comment: Option<&'static str>,
    pub block_comment: Option<(&'static str, &'static str)>,
    /// Longer marks come first.
    pub quotes: &'static [&'static str],
    /// What follows a key, in a language of keys and values.
    pub key_ends: Option<&'static [&'static str]>,
    pub tags: bool,
    pub headings: bool,
}

impl Language {
    pub fn named(name: &str) -> Option<&'static Self> {
        LANGUAGES.iter().find(|language| language.names.split(' ').any(|own| own.eq_ignore_ascii_case(name)))
    }

    /// SQL and Dockerfiles are often written in capitals.
    pub fn has_keyword(&self, word: &str) -> bool {
        let is_capitals = !word.contains(char::is_lowercase);
        self.keywords.split(' ').any(|own| own == word || (is_capitals && own.eq_ignore_ascii_case(word)))
    }
}

const SCRIPT: Language = Language {
    names: "",
    keywords: "true false null",
    line_comment: Some("#"),
    block_comment: None,
    quotes: &["\"", "'"],
    key_ends: None,
    tags: false,
    headings: false,
};
const BRACED: Language = Language { line_comment: Some("//"), block_comment: Some(("/*", "*/")), ..SCRIPT };

static LANGUAGES: &[Language] = &[
    Language {
        names: "py pyi python python3",
        keywords: "False None True and as assert async await break class continue def del elif else except finally for \
                   from global if import in is lambda nonlocal not or pass raise return try while with yield",
        quotes: &["\"\"\"", "'''", "\"", "'"],
        ..SCRIPT
    },
    Language {
        names: "sh bash zsh shell console ps1 powershell pwsh makefile",
        keywords: "case do done elif else esac exit export fi for foreach function if in local param return then while",
        ..SCRIPT
    },
    Language { names: "dockerfile", keywords: "arg as cmd copy entrypoint env expose from run user workdir", ..SCRIPT },
    Language {
        names: "rb ruby r pl perl ex exs elixir jl julia",
        keywords: "begin class def do else elsif end false for function if in module nil require return true unless while",
        ..SCRIPT
    },
    Language {
        names: "js mjs cjs jsx ts mts tsx javascript typescript node",
        keywords: "as async await break case catch class const continue default else enum export extends false finally \
                   for from function if import in instanceof interface let new null of return static switch this throw \
                   true try type typeof undefined var while yield",
        quotes: &["\"", "'", "`"],
        ..BRACED
    },
    Language {
        names: "rs rust",
        keywords: "Self as async await break const continue dyn else enum false fn for if impl in let loop match mod \
                   move mut pub return self static struct trait true type unsafe use where while",
        quotes: &["\""],
        ..BRACED
    },
    Language {
        names: "c h cc cpp hpp cu cs csharp java kt kotlin swift go golang dart scala php proto",
        keywords: "async await bool break case catch char class const continue default defer double else enum extends \
                   false final float for fun func function if import int interface let namespace new nil null override \
                   package private protected public range return static string struct switch this throw true try type \
                   using val var void while",
        ..BRACED
    },
    Language {
        names: "sql",
        keywords: "alter and as by case create delete desc distinct drop else end from group having in index insert into \
                   is join left limit not null on or order select set table then union update values when where with",
        line_comment: Some("--"),
        ..BRACED
    },
    Language { names: "json jsonc jsonl json5 ipynb", quotes: &["\""], key_ends: Some(&[":"]), ..BRACED },
    Language { names: "yaml yml", key_ends: Some(&[": ", ":\n", ":\r"]), ..SCRIPT },
    Language { names: "toml ini cfg conf env tf hcl terraform", key_ends: Some(&[" =", "="]), ..SCRIPT },
    Language { names: "css scss less", line_comment: None, key_ends: Some(&[": "]), ..BRACED },
    Language {
        names: "html htm xml xsd svg vue svelte",
        line_comment: None,
        block_comment: Some(("<!--", "-->")),
        quotes: &["\""],
        key_ends: Some(&["="]),
        tags: true,
        ..SCRIPT
    },
    Language {
        names: "md mdx markdown",
        line_comment: None,
        block_comment: Some(("<!--", "-->")),
        quotes: &["```", "`"],
        headings: true,
        ..SCRIPT
    },
];
