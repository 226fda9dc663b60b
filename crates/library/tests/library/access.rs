//! Keys, the token, and signing in.

use skilltree_library::Caller;
use skilltree_model::Error;

use crate::support::{AsOwner, Fixture, Home};

#[tokio::test]
async fn a_key_works_until_any_process_revokes_it() {
    let it = Fixture::new().await;
    let key = it.library.reader_key().await;
    assert!(it.library.authentication.authenticate(&key.key).await.unwrap().is_some());
    assert!(it.library.authentication.authenticate(&key.id).await.unwrap().is_none());

    it.open().await.as_owner().access.revoke_key(&key.id).await.unwrap();
    assert!(it.library.authentication.authenticate(&key.key).await.unwrap().is_none());
}

#[tokio::test]
async fn no_secret_is_written_to_the_data_folder() {
    let it = Fixture::new().await;
    let link = it.library.as_owner().access.create_sign_in().await.unwrap();
    let session = it.library.authentication.sign_in(&link).await.unwrap();
    let secrets = [it.library.reader_key().await.key, link, session];
    it.library.close().await;
    assert!(!secrets.iter().any(|secret| it.data_folder_contains(secret)));
}

#[tokio::test]
async fn only_the_configured_token_is_accepted() {
    let mut home = Home::new().await;
    assert!(home.open().await.authentication.authenticate("").await.unwrap().is_none());
    home.config.token = Some("sesame".into());
    let library = home.open().await;
    assert!(library.authentication.authenticate("sesame").await.unwrap().is_some());
    assert!(library.authentication.authenticate("sesam").await.unwrap().is_none());
}

#[tokio::test]
async fn a_link_signs_in_once_and_is_itself_no_session() {
    let it = Fixture::new().await;
    let link = it.library.as_owner().access.create_sign_in().await.unwrap();
    assert!(it.library.authentication.resume_session(&link).await.unwrap().is_none());

    let session = it.library.authentication.sign_in(&link).await.unwrap();
    assert_eq!(it.library.authentication.sign_in(&link).await, Err(Error::SignedOut));
    assert!(it.library.authentication.resume_session(&session).await.unwrap().is_some());
    assert!(it.library.authentication.authenticate(&session).await.unwrap().is_none());

    it.library.authentication.sign_out(&session).await.unwrap();
    assert!(it.library.authentication.resume_session(&session).await.unwrap().is_none());
}

#[tokio::test]
async fn a_link_expires_after_ten_minutes() {
    let it = Fixture::new().await;
    let link = it.library.as_owner().access.create_sign_in().await.unwrap();
    it.execute("UPDATE passes SET expires_at = expires_at - 600000").await;
    assert_eq!(it.library.authentication.sign_in(&link).await, Err(Error::SignedOut));
}

#[tokio::test]
async fn of_two_saves_from_one_version_of_a_profile_only_one_succeeds() {
    use skilltree_model::{Fingerprint, Profile, Saving};

    let it = Fixture::new().await;
    let access = it.library.owner(&Caller::owner()).unwrap().access;
    let seen = access.save_profile(Profile::named("writer".parse().unwrap()), Saving::New).await.unwrap();
    let save = async |category: &str| {
        let edited = Profile { categories: vec![category.to_owned()], ..seen.clone() };
        access.save_profile(edited, Saving::Over(Fingerprint::of(&seen))).await
    };

    let (one, other) = tokio::join!(save("build"), save("life"));

    assert_ne!(one.is_ok(), other.is_ok());
    assert_eq!(access.profile(&seen.name).await, one.or(other));
}
