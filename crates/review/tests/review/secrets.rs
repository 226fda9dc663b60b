use skilltree_review::{Secret, secrets};

use crate::random;

#[test]
fn keys_are_found_by_kind_and_line() {
    let heading = ["-----BEGIN RSA PRIVATE", "KEY-----"].join(" ");
    for (text, kind) in [
        (format!("AKIA{}", random(16).to_uppercase()), "an AWS access key"),
        (format!("export GITHUB_TOKEN=ghp_{}", random(36)), "a GitHub token"),
        (format!("\"x-api-key: sk-ant-api03-{}\"", random(80)), "an Anthropic key"),
        (format!("{heading}\r\n{}\r\n", random(64)), "a private key"),
        (format!("{{\"private_key\": \"{heading}\\n{}\\n\"}}", random(64)), "a private key"),
        (format!("postgres://app:{}@db.internal/app", random(14)), "a password in an address"),
        (format!("aws_secret_access_key = {}", random(40)), "a key or password"),
        (format!("Authorization: Bearer {}", random(40)), "a bearer token"),
    ] {
        assert_eq!(secrets(&format!("Résumé\r\n\n{text}")), [Secret { line: 3, kind }], "{text}");
    }
}

#[test]
fn placeholders_and_names_are_not_secrets() {
    for text in [
        format!("AKIA{}EXAMPLE", random(9).to_uppercase()),
        format!("ghp_{}", "x".repeat(36)),
        ["-----BEGIN PRIVATE", "KEY-----\n...\n"].join(" "),
        ["postgres://user", "password123@localhost/app"].join(":"),
        "client_secret: INSERT_OAUTH2_CLIENT_SECRET_HERE".to_owned(),
        format!("Culture=neutral, PublicKeyToken={}", random(16)),
        "token = generateAccessTokenForUser(user)".to_owned(),
        "api_key = os.environ[\"OPENAI_API_KEY\"]".to_owned(),
        "a task-runner-with-a-very-long-hyphenated-name-indeed".to_owned(),
    ] {
        assert_eq!(secrets(&text), [], "{text}");
    }
}
