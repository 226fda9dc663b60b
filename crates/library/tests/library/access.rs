//! Keys, the token, and signing in.

use skilltree_library::{Caller, READER_PROFILE};
use skilltree_model::Error;

use crate::support::{Fixture, Home};

#[tokio::test]
async fn a_key_works_until_any_process_revokes_it() {
    let it = Fixture::new().await;
    let owner = Caller::owner();
    let key = it.library.create_key(&owner, READER_PROFILE).await.unwrap();
    assert!(it.library.authenticate(&key.key).await.unwrap().is_some());
    assert!(it.library.authenticate(&key.id).await.unwrap().is_none());

    it.open().await.revoke_key(&owner, &key.id).await.unwrap();
    assert!(it.library.authenticate(&key.key).await.unwrap().is_none());
}

#[tokio::test]
async fn no_secret_is_written_to_the_data_folder() {
    let it = Fixture::new().await;
    let owner = Caller::owner();
    let link = it.library.create_sign_in(&owner).await.unwrap();
    let session = it.library.sign_in(&link).await.unwrap();
    let secrets = [it.library.create_key(&owner, READER_PROFILE).await.unwrap().key, link, session];
    it.library.close().await;
    assert!(!secrets.iter().any(|secret| it.data_folder_contains(secret)));
}

#[tokio::test]
async fn only_the_configured_token_is_accepted() {
    let mut home = Home::new().await;
    assert!(home.open().await.authenticate("").await.unwrap().is_none());
    home.config.token = Some("sesame".into());
    let library = home.open().await;
    assert!(library.authenticate("sesame").await.unwrap().is_some());
    assert!(library.authenticate("sesam").await.unwrap().is_none());
}

#[tokio::test]
async fn a_link_signs_in_once_and_is_itself_no_session() {
    let it = Fixture::new().await;
    let link = it.library.create_sign_in(&Caller::owner()).await.unwrap();
    assert!(it.library.resume_session(&link).await.unwrap().is_none());

    let session = it.library.sign_in(&link).await.unwrap();
    assert_eq!(it.library.sign_in(&link).await, Err(Error::SignedOut));
    assert!(it.library.resume_session(&session).await.unwrap().is_some());
    assert!(it.library.authenticate(&session).await.unwrap().is_none());

    it.library.sign_out(&session).await.unwrap();
    assert!(it.library.resume_session(&session).await.unwrap().is_none());
}

#[tokio::test]
async fn a_link_expires_after_ten_minutes() {
    let it = Fixture::new().await;
    let link = it.library.create_sign_in(&Caller::owner()).await.unwrap();
    it.execute("UPDATE passes SET expires_at = expires_at - 600000").await;
    assert_eq!(it.library.sign_in(&link).await, Err(Error::SignedOut));
}
