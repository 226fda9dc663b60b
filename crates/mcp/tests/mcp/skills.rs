//! The skills extension and prompts. `cargo xtask interop` has other people's clients judge them too.

use rmcp::model::{GetPromptRequestParams, GetSkillRequestParams, ReadResourceRequestParams, object};
use serde_json::json;

use crate::Agent;

fn skill(folder: &str, name: &str, extra: &str) -> (String, Vec<u8>) {
    (
        format!("{folder}/SKILL.md"),
        format!("---\nname: {name}\ndescription: In {folder}\n{extra}\n---\nSteps.\n").into(),
    )
}

#[tokio::test]
async fn namesakes_have_roots_of_their_own_that_end_in_their_name() {
    let agent = Agent::connect().await;
    agent.import([skill("one/review", "review", ""), skill("two/review", "review", "")]).await;
    let skills = agent.client.list_all_skills().await.unwrap();
    assert_eq!(skills.len(), 2);
    assert_ne!(skills[0].uri, skills[1].uri);
    for skill in skills {
        assert!(skill.uri.ends_with("/review/SKILL.md"), "{}", skill.uri);
        assert_eq!(agent.client.get_skill(GetSkillRequestParams::new(&skill.uri)).await.unwrap().skill, skill);
    }
}

#[tokio::test]
async fn bytes_are_text_only_when_they_are_utf8() {
    let agent = Agent::connect().await;
    let files = [("a/é #1.txt".into(), "\u{feff}one\r\n".into()), ("a/latin.txt".into(), vec![0xe9])];
    agent.import(files.into_iter().chain([skill("a", "a", "")])).await;
    let read = async |uri: &str| {
        agent.client.read_resource(ReadResourceRequestParams::new(uri)).await.map(|read| json!(read.contents[0]))
    };
    assert_eq!(read("skill://a/%C3%A9%20%231.txt").await.unwrap()["text"], "\u{feff}one\r\n");
    assert_eq!(read("skill://a/latin.txt").await.unwrap()["blob"], "6Q==");
    for uri in ["skill://a", "skill://a/nothing", "skill://a/../a/SKILL.md", "skill://a/%FF", "skill://"] {
        assert!(read(uri).await.is_err(), "{uri}");
    }
}

#[tokio::test]
async fn a_large_library_offers_one_prompt_that_reaches_every_skill() {
    let agent = Agent::connect().await;
    let names = async || {
        agent.client.list_all_prompts().await.unwrap().into_iter().map(|prompt| prompt.name).collect::<Vec<_>>()
    };
    agent.import([skill("shown", "shown", ""), skill("quiet", "quiet", "user-invocable: false")]).await;
    assert_eq!(names().await, ["use_skill", "shown"]);
    assert_eq!(agent.client.list_all_resources().await.unwrap().len(), 3);
    agent.import((0..60).map(|number| skill(&format!("s{number}"), &format!("s{number}"), ""))).await;
    assert_eq!(names().await, ["use_skill"]);
    assert_eq!(agent.client.list_all_resources().await.unwrap().len(), 1);

    let request = GetPromptRequestParams::new("use_skill").with_arguments(object(json!({ "id": "s7", "task": "Go" })));
    let messages = json!(agent.client.get_prompt(request).await.unwrap().messages);
    let text = messages[0]["content"]["text"].as_str().unwrap();
    assert!(text.contains("name: s7") && text.ends_with("\n\nTask: Go"), "{text}");
}
