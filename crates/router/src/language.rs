//! Tells which language a text is in, by its script and its commonest words. The model reads only English.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::terms;
use crate::words::for_each_word;

/// What one word says for a language. A short word may be an abbreviation, and an accent may be in a name.
const SIGN: u32 = 2;
const WEAK_SIGN: u32 = 1;
const LONGEST_WEAK_WORD: usize = 3;
/// English words such as "young" have these endings too, but are shorter.
const SHORTEST_WITH_ENDING: usize = 8;
/// These English stop words are as common in other languages.
const SHARED_WORDS: &str = "a all also am an as be d do had has he her i im in is m me my no of on re s so t to was we";

/// Each language's name, its stop words, the verbs that tasks begin with, and its typical endings. All are folded.
const SPACED: &[[&str; 4]] = &[
    [
        "German",
        "aber alle auch auf aus bei bitte brauche das dass dem den der des die diese diesem diesen dieser dieses du ein \
         eine einem einen einer eines es fur gibt habe hilf ich ist kann kannst kein keine mein meine meinem meinen \
         meiner mich mir mit mochte muss nach nicht noch oder sich sie sind soll uber und uns unser unsere unseren \
         unter vom von vor warum welche wenn werden wie wir wird zu zum zur",
        "andern aufraumen auswerten bauen bearbeiten beheben berechnen einrichten entwerfen erklare erklaren erstelle \
         erstellen finde finden kurzen lernen loschen mach mache machen planen prufe prufen schreib schreibe schreiben \
         suchen testen ubersetze ubersetzen umwandeln verbessern verfassen vergleichen vorbereiten zusammenfassen",
        "fugen ieren nigen keit lich ung ungen",
    ],
    [
        "Spanish",
        "al ayuda ayudame como con cual cuando de del desde donde el en entre es esta estas este esto estos favor hay \
         la las lo los mi mis muy necesito nuestra nuestro para pero por puedes que quiero se sin sobre su sus un una \
         unas unos y",
        "analiza arregla arreglar buscar convertir corregir crea crear depurar disenar escribe escribir generar hacer \
         haz mejorar planifica planificar preparar redacta redactar resumir revisa revisar traducir",
        "cion ciones idad izar miento",
    ],
    [
        "French",
        "au aux avec besoin ce ces cet cette dans de des du elle en est et je la le les ma mes moi mon ne nos notre \
         nous ou par pas peux pour pourquoi que qui sur un une veux votre vous",
        "ameliorer corrige corriger cree creer ecrire ecris faire fais planifie planifier redige rediger traduire",
        "",
    ],
    [
        "Portuguese",
        "ajuda ajude ao com como da das de dos e em essa esse esta este eu isso meu meus minha minhas na nao nos o os \
         para pela pelo por preciso que quero um uma voce",
        "corrija criar crie escreva escrever faca fazer planeje revisar traduza",
        "cao coes idade",
    ],
    [
        "Italian",
        "aiutami alla che con da degli dei del della delle di e gli il la le mia miei mio nel nella perche puoi questa \
         questo sono sul sulla un una uno vorrei",
        "correggi crea creare fai pianifica scrivere scrivi traduci",
        "zione zioni",
    ],
    [
        "Dutch",
        "aan bij dat de deze dit een en het hoe ik je mij mijn naar niet onze van voor waarom zijn",
        "maak maken schrijf schrijven vertaal",
        "",
    ],
    ["Polish", "czy dla jak jest mi moj moja moje na nie oraz prosze sie tego w z", "napisz pomoz zaplanuj zrob", ""],
    ["Turkish", "bana benim bir bu icin ile lutfen nasil", "hazirla olustur planla yaz", ""],
    [
        "Russian",
        "а без бы в вот все да для до если же за и из или к как когда ли меня мне мои моего мою моя мы на надо наш не \
         нужно о об от по пожалуиста помоги при с со то у хочу что чтобы эти это этого этот эту я",
        "",
        "",
    ],
];

/// The languages that have each word, as bits by position in [`SPACED`]: first as a stop word, then as a verb.
static WORDS: LazyLock<HashMap<&str, [u16; 2]>> = LazyLock::new(|| {
    let mut words: HashMap<&str, [u16; 2]> = HashMap::default();
    for (position, [_, stop_words, verbs, _]) in SPACED.iter().enumerate() {
        for (kind, list) in [stop_words, verbs].into_iter().enumerate() {
            list.split_whitespace().for_each(|word| words.entry(word).or_default()[kind] |= 1 << position);
        }
    }
    words
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Language(&'static str);

impl Language {
    pub const ENGLISH: Self = Self("English");
    const OTHER: Self = Self("their own language");

    /// None if nothing tells, as with a few keywords.
    pub fn of(text: &str) -> Option<Self> {
        let (mut latin, mut scripts) = (0, Vec::new());
        let (mut english, mut accents, mut signs) = (0, 0, [0; SPACED.len()]);
        for_each_word(text, |word, typed| {
            if let Some(letter) = word.chars().find(|letter| *letter > '\u{024F}') {
                return scripts.push(Self::of_script(letter));
            }
            latin += 1;
            // "Las Vegas" and "MIT" are names.
            let is_name = typed.chars().skip(usize::from(latin == 1)).any(char::is_uppercase);
            accents += WEAK_SIGN * u32::from(!typed.is_ascii() && !is_name);
            english += SIGN * u32::from(terms::is_stop_word(word) && !SHARED_WORDS.split(' ').any(|it| it == word));
            let [stop_word, verb] = WORDS.get(word).copied().filter(|_| !is_name).unwrap_or_default();
            for (position, [.., endings]) in SPACED.iter().enumerate() {
                if (stop_word | verb) & 1 << position != 0 {
                    signs[position] += if word.len() > LONGEST_WEAK_WORD { SIGN } else { WEAK_SIGN };
                } else if word.len() >= SHORTEST_WITH_ENDING && endings.split_whitespace().any(|it| word.ends_with(it))
                {
                    signs[position] += SIGN;
                }
            }
        });
        if scripts.len() >= latin && !scripts.is_empty() {
            // Japanese has Chinese characters too.
            return scripts.iter().copied().find(|it| it.0 == "Japanese").or_else(|| Self::commonest(scripts));
        }
        let (position, &most) = signs.iter().enumerate().rev().max_by_key(|(_, signs)| **signs)?;
        match most + accents {
            foreign if foreign <= english || foreign < SIGN => (english > 0).then_some(Self::ENGLISH),
            _ if most == 0 => Some(Self::OTHER),
            _ => Some(Self(SPACED[position][0])),
        }
    }

    /// The language that most of the texts are in. Those that show none count as English.
    pub fn of_most<'a>(texts: impl Iterator<Item = &'a str>) -> Option<Self> {
        Self::commonest(texts.map(|text| Self::of(text).unwrap_or(Self::ENGLISH)).collect())
    }

    /// As it follows "in".
    pub fn name(self) -> &'static str {
        self.0
    }

    pub(crate) fn is_stop_word(self, word: &str) -> bool {
        let position = SPACED.iter().position(|[name, ..]| *name == self.0);
        position.zip(WORDS.get(word)).is_some_and(|(position, [stop_word, _])| stop_word & 1 << position != 0)
    }

    fn of_script(letter: char) -> Self {
        match letter {
            '\u{0400}'..='\u{04FF}' => Self("Russian"),
            '\u{3040}'..='\u{30FF}' => Self("Japanese"),
            '\u{3400}'..='\u{9FFF}' => Self("Chinese"),
            '\u{AC00}'..='\u{D7FF}' => Self("Korean"),
            _ => Self::OTHER,
        }
    }

    /// English wins a tie.
    fn commonest(mut languages: Vec<Self>) -> Option<Self> {
        languages.sort_unstable();
        languages.chunk_by(Self::eq).max_by_key(|same| (same.len(), same[0] == Self::ENGLISH)).map(|same| same[0])
    }
}

/// Whether the model can read a text. To the model, all texts in one foreign language look alike.
pub fn is_readable(language: Option<Language>) -> bool {
    language.is_none_or(|language| language == Language::ENGLISH)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_language_is_told_by_its_script_or_its_commonest_words() {
        for (text, name) in [
            ("Plane eine Reise nach Lissabon", "German"),
            ("Rechnung schreiben", "German"),
            ("revisa este pull request", "Spanish"),
            ("améliorer mon résumé", "French"),
            ("escreva um relatório para a equipe", "Portuguese"),
            ("почини сборку в CI", "Russian"),
            ("用 React 写一个登录页面", "Chinese"),
            ("議事録をまとめて", "Japanese"),
            ("translate 'die Rechnung ist falsch' for me, and say what it means", "English"),
            ("plan a trip from São Paulo to Las Vegas", "English"),
        ] {
            assert_eq!(Language::of(text).map(Language::name), Some(name), "{text}");
        }
        for text in ["MIT license check", "polish my résumé", "de-duplicate rows", "Los Angeles itinerary", "?!"] {
            assert_eq!(Language::of(text), None, "{text}");
        }
    }
}
