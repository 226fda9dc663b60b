//! The body of `POST /v1/systemone`, and the checks on its reply.

use serde_json::{Map, Value, json};

use super::Unavailable::{self, Malformed};
use super::budget::{Budget, weight};

/// What a question's id and the JSON around it weigh.
pub const QUESTION_FRAME: usize = 120;
/// What the JSON around an option weighs.
pub const OPTION_FRAME: usize = 18;

pub enum Question {
    /// Options are keys with their descriptions, the locally likeliest first.
    Choice {
        instructions: String,
        options: Vec<(String, String)>,
    },
    Noul {
        instructions: String,
    },
    Score {
        instructions: String,
        levels: &'static [&'static str],
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// A probability for each option, in the question's order.
    Shares(Vec<f64>),
    /// A noul's probability of yes, or a score's expected level.
    Number(f64),
}

impl Answer {
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Shares(_) => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    pub model: String,
    /// One for each question, in order.
    pub answers: Vec<Answer>,
}

/// The questions of one request.
#[derive(Default)]
pub struct Batch {
    questions: Vec<Question>,
    weight: usize,
}

impl Batch {
    /// Adds a question, or hands it back if the provider would not take the request with it.
    ///
    /// The first always goes in, so that every request makes progress.
    pub fn add(&mut self, question: Question, budget: Budget) -> Result<(), Question> {
        let weight = self.weight + question.weight();
        if !self.questions.is_empty() && (weight > budget.request || self.questions.len() == budget.questions) {
            return Err(question);
        }
        self.weight = weight;
        self.questions.push(question);
        Ok(())
    }

    pub fn of(question: Question) -> Self {
        Self { weight: question.weight(), questions: vec![question] }
    }

    pub fn body(&self, model: &str, task: &str) -> String {
        let questions: Map<_, _> = self.by_id().map(|(id, question)| (id, question.to_json())).collect();
        json!({ "model": model, "state": { "task": task }, "questions": questions }).to_string()
    }

    /// Accepts a reply only if it answers every question soundly.
    pub fn read(&self, body: &[u8]) -> Result<Reply, Unavailable> {
        let reply: Value = serde_json::from_slice(body).map_err(|_| Malformed("it is not JSON"))?;
        let answers = self.by_id().map(|(id, question)| {
            question.read(reply["answers"].get(id).ok_or(Malformed("a question was not answered"))?)
        });
        let is_name = |name: &&str| (1..=100).contains(&name.len()) && name.bytes().all(|it| it.is_ascii_graphic());
        let model = reply["model"].as_str().filter(is_name).unwrap_or("unknown").to_owned();
        Ok(Reply { model, answers: answers.collect::<Result<_, _>>()? })
    }

    fn by_id(&self) -> impl Iterator<Item = (String, &Question)> {
        self.questions.iter().enumerate().map(|(place, question)| (format!("q{place}"), question))
    }
}

impl Question {
    fn weight(&self) -> usize {
        let (instructions, criteria) = match self {
            Self::Choice { instructions, options } => {
                (instructions, options.iter().map(|(key, text)| OPTION_FRAME + weight(key) + weight(text)).sum())
            }
            Self::Noul { instructions } => (instructions, 0),
            Self::Score { instructions, levels } => {
                (instructions, levels.iter().map(|level| OPTION_FRAME + weight(level)).sum())
            }
        };
        QUESTION_FRAME + weight(instructions) + criteria
    }

    fn to_json(&self) -> Value {
        match self {
            Self::Choice { instructions, options } => {
                // Jev leans to the first option. With the least likely there, the lean cannot carry the local
                // favourite over the gate.
                let criteria: Map<_, _> = options.iter().rev().map(|(key, text)| (key.clone(), json!(text))).collect();
                json!({ "type": "choice", "instructions": instructions, "criteria": criteria })
            }
            Self::Noul { instructions } => json!({ "type": "noul", "instructions": instructions }),
            Self::Score { instructions, levels } => {
                json!({ "type": "score", "instructions": instructions, "criteria": levels })
            }
        }
    }

    fn read(&self, answer: &Value) -> Result<Answer, Unavailable> {
        let probabilities = &answer["probabilities"];
        match self {
            Self::Choice { options, .. } => {
                shares(probabilities, options.iter().map(|(key, _)| key)).map(Answer::Shares)
            }
            Self::Noul { .. } => number(&answer["noul"], 1.0).map(Answer::Number),
            Self::Score { levels, .. } => {
                // OpenRouter may leave them out, but empty ones mean that Vercel had another model answer.
                if !probabilities.is_null() {
                    shares(probabilities, (0..levels.len()).map(|level| level.to_string()))?;
                }
                number(&answer["score"], (levels.len() - 1) as f64).map(Answer::Number)
            }
        }
    }
}

/// Not rescaled to sum to 1: that would hand the leader what rounding took from a long tail.
fn shares(probabilities: &Value, keys: impl Iterator<Item = impl AsRef<str>>) -> Result<Vec<f64>, Unavailable> {
    let given = probabilities.as_object().filter(|it| !it.is_empty()).ok_or(Malformed("it has no probabilities"))?;
    let shares = keys.map(|key| number(given.get(key.as_ref()).ok_or(Malformed("an option is missing"))?, 1.0));
    let shares = shares.collect::<Result<Vec<f64>, _>>()?;
    if given.len() > shares.len() {
        return Err(Malformed("it has an option that was not offered"));
    }
    // Each is rounded to two decimals.
    let tolerance = (0.02 + 0.005 * shares.len() as f64).min(0.5);
    if (shares.iter().sum::<f64>() - 1.0).abs() > tolerance {
        return Err(Malformed("its probabilities do not sum to 1"));
    }
    Ok(shares)
}

fn number(value: &Value, most: f64) -> Result<f64, Unavailable> {
    value.as_f64().filter(|it| (0.0..=most).contains(it)).ok_or(Malformed("a number is missing or out of range"))
}
