//! Forwards `Library`'s methods to the services, for the adapters that do not call those yet.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use secrecy::SecretString;
use skilltree_model::health::*;
use skilltree_model::workflow::{Problem, *};
use skilltree_model::{Draft, Layout, *};

use crate::*;

impl Library {
    pub async fn warm_up(&self) -> Result<()> {
        self.background().warm_up().await
    }

    pub async fn mirror_change(&self) -> Result<i64> {
        Ok(self.core().store.last_change().await?)
    }

    pub async fn pulse(&self, caller: &Caller) -> Result<(i64, i64)> {
        self.owner(caller)?;
        Ok((self.mirror_change().await?, self.core().store.activity_mark().await?))
    }

    pub async fn create_key(&self, caller: &Caller, profile: &str) -> Result<NewKey> {
        self.create_key_with(caller, &profile.parse()?, &KeyOptions::default()).await
    }

    pub async fn tests_broken_by(&self, caller: &Caller, changed: Vec<&SkillId>) -> Vec<TriggerResult> {
        let Ok(owner) = self.owner(caller) else { return Vec::new() };
        owner.triggers.tests_broken_by(changed).await
    }

    pub async fn create_sign_in(&self, caller: &Caller) -> Result<String> {
        self.owner(caller)?.access.create_sign_in().await
    }

    pub async fn sign_in(&self, secret: &str) -> Result<String> {
        self.authentication.sign_in(secret).await
    }

    pub async fn resume_session(&self, secret: &str) -> Result<Option<Caller>> {
        self.authentication.resume_session(secret).await
    }

    pub async fn sign_out(&self, secret: &str) -> Result<()> {
        self.authentication.sign_out(secret).await
    }

    pub async fn sign_out_everywhere(&self, caller: &Caller) -> Result<()> {
        self.owner(caller)?.access.sign_out_everywhere().await
    }

    pub async fn clear_task_text(&self, caller: &Caller, clearing: Clearing) -> Result<Cleared> {
        self.owner(caller)?.activity_log.clear_task_text(clearing).await
    }

    pub async fn retention(&self, caller: &Caller) -> Result<Retention> {
        self.owner(caller)?.activity_log.retention().await
    }

    pub async fn set_retention(&self, caller: &Caller, retention: Retention) -> Result<usize> {
        self.owner(caller)?.activity_log.set_retention(retention).await
    }

    pub async fn keep_expiring_activity(&self) {
        self.background().keep_expiring_activity().await
    }

    pub async fn usage(&self, caller: &Caller, id: &SkillId) -> Result<Vec<DayOfUse>> {
        self.owner(caller)?.activity_log.usage(id).await
    }

    pub async fn actors(&self, caller: &Caller) -> Result<Vec<String>> {
        self.owner(caller)?.activity_log.actors().await
    }

    pub async fn first_steps(&self, caller: &Caller) -> Result<FirstSteps> {
        self.owner(caller)?.activity_log.first_steps().await
    }

    pub async fn activity(&self, caller: &Caller, query: &ActivityQuery) -> Result<ActivityPage> {
        self.activity.activity(caller, query).await
    }

    pub async fn search_activity(&self, caller: &Caller, search: &ActivitySearch) -> Result<ActivityPage> {
        self.activity.search_activity(caller, search).await
    }

    pub async fn event(&self, caller: &Caller, id: &str) -> Result<Event> {
        self.activity.event(caller, id).await
    }

    pub async fn report(&self, caller: &Caller, report: AgentReport) -> Result<Event> {
        self.activity.report(caller, report).await
    }

    pub async fn threads(&self, caller: &Caller, search: &ActivitySearch) -> Result<Threads> {
        self.activity.threads(caller, search).await
    }

    pub async fn stop_watching_agents(&self, caller: &Caller, machine: &Machine) -> Result<Vec<String>> {
        self.owner(caller)?.host()?.installs.stop_watching_agents(machine).await
    }

    pub async fn keep_picking_up(&self, machine: &Machine) {
        self.background().keep_picking_up(machine).await
    }

    pub async fn workflow_package(&self, caller: &Caller, name: &SkillId) -> Result<PackageText> {
        self.workflows.workflow_package(caller, name).await
    }

    pub async fn generate_workflow(
        &self,
        caller: &Caller,
        place: &Place,
        request: &GenerateRequest,
    ) -> Result<Generation> {
        self.owner(caller)?.host()?.installs.generate_workflow(place, request).await
    }

    pub async fn move_skills(
        &self,
        caller: &Caller,
        place: &Place,
        request: &InstallRequest,
        to: Availability,
    ) -> Result<InstallReport> {
        self.owner(caller)?.host()?.installs.move_skills(place, request, to).await
    }

    pub fn archive_link(&self, caller: &Caller, skill: &Skill) -> Option<String> {
        self.loading.archive_link(caller, skill)
    }

    pub async fn follow_archive_link(&self, wanted: &SkillRef, link: &ArchiveLink) -> Result<Skill> {
        self.loading.follow_archive_link(wanted, link).await
    }

    pub async fn layout(&self, caller: &Caller, skill: &Skill) -> Result<Layout> {
        self.loading.layout(caller, skill).await
    }

    pub async fn write_folder(&self, caller: &Caller, skill: &Skill) -> Result<(Layout, PathBuf)> {
        self.loading.write_folder(caller, skill).await
    }

    pub async fn keep_tidying_folders(&self, caller: &Caller) {
        self.background().keep_tidying_folders(caller).await
    }

    pub async fn unserved(&self, caller: &Caller, skills: Vec<SkillRef>) -> Result<Vec<SkillRef>> {
        self.loading.unserved(caller, skills).await
    }

    pub async fn skill_written_as(&self, caller: &Caller, written: &str) -> Result<SkillRef> {
        self.loading.skill_written_as(caller, written).await
    }

    pub async fn file_written_as(
        &self,
        caller: &Caller,
        wanted: &SkillRef,
        reference: &str,
    ) -> Result<(SkillRef, BundlePath)> {
        self.loading.file_written_as(caller, wanted, reference).await
    }

    pub async fn read_file_or_near_miss(
        &self,
        caller: &Caller,
        wanted: &SkillRef,
        path: &BundlePath,
        range: Range<u64>,
    ) -> Result<(FileInfo, Vec<u8>)> {
        self.loading.read_file_or_near_miss(caller, wanted, path, range).await
    }

    pub async fn instructions_for_archive(&self, caller: &Caller, skill: &Skill) -> Result<String> {
        self.loading.instructions_for_archive(caller, skill).await
    }

    pub async fn note_client(&self, caller: &Caller) -> Result<()> {
        self.activity.note_client(caller).await
    }

    pub async fn connect(&self, caller: &Caller, machine: &Machine, request: &ConnectRequest) -> Result<ConnectReport> {
        self.owner(caller)?.host()?.installs.connect(machine, request).await
    }

    pub async fn set_up(
        &self,
        caller: &Caller,
        machine: &Machine,
        request: &SetupRequest,
        progress: &(dyn Fn(ImportProgress) + Sync),
    ) -> Result<SetupReport> {
        self.owner(caller)?.host()?.installs.set_up(machine, request, progress).await
    }

    pub async fn agent_statuses(&self, caller: &Caller, machine: &Machine) -> Result<Vec<AgentStatus>> {
        self.owner(caller)?.host()?.installs.agent_statuses(machine).await
    }

    pub async fn agent_overview(&self, caller: &Caller, machine: &Machine) -> Result<AgentOverview> {
        self.owner(caller)?.host()?.installs.agent_overview(machine).await
    }

    pub async fn status(&self, caller: &Caller, machine: &Machine) -> Result<Status> {
        self.owner(caller)?.host()?.installs.status(machine).await
    }

    pub async fn suggestions(&self, caller: &Caller, prompt: &str) -> Result<Vec<Candidate>> {
        self.routing.suggestions(caller, prompt).await
    }

    pub async fn sync(&self, caller: &Caller, place: &Place, request: &SyncRequest) -> Result<SyncReport> {
        self.owner(caller)?.host()?.installs.sync(place, request).await
    }

    pub async fn create_backup(&self, caller: &Caller, file: &Path) -> Result<Backup> {
        self.owner(caller)?.host()?.backups.create_backup(file).await
    }

    pub async fn keep_following_purges(&self) {
        self.background().keep_following_purges().await
    }

    pub async fn set_examples(&self, caller: &Caller, shown: bool) -> Result<Vec<SkillId>> {
        self.owner(caller)?.examples.set_examples(shown).await
    }

    pub async fn export(
        &self,
        caller: &Caller,
        folder: &Path,
        progress: &(dyn Fn(ImportProgress) + Sync),
    ) -> Result<Exported> {
        self.owner(caller)?.host()?.exports.export(folder, progress).await
    }

    pub async fn held(&self, caller: &Caller) -> Result<Vec<SkillSummary>> {
        self.owner(caller)?.review.held().await
    }

    pub async fn approve(&self, caller: &Caller, id: &SkillId, base: Option<Base>) -> Result<SkillSummary> {
        self.owner(caller)?.review.approve(id, base).await
    }

    pub async fn hold(&self, caller: &Caller, id: &SkillId, base: Option<Base>) -> Result<SkillSummary> {
        self.owner(caller)?.review.hold(id, base).await
    }

    pub async fn keep_health_current(&self) {
        self.background().keep_health_current().await
    }

    pub async fn overlaps(&self, caller: &Caller, survey: &Survey) -> Result<Vec<Overlap>> {
        self.owner(caller)?.health.overlaps(survey).await
    }

    pub async fn overlaps_of(&self, caller: &Caller, id: &SkillId) -> Result<Vec<Overlap>> {
        self.owner(caller)?.health.overlaps_of(id).await
    }

    pub async fn keep_both(&self, caller: &Caller, pair: &[SkillId; 2], is_kept: bool) -> Result<()> {
        self.owner(caller)?.health.keep_both(pair, is_kept).await
    }

    pub async fn kept_pairs(&self, caller: &Caller) -> Result<Vec<[SkillId; 2]>> {
        self.owner(caller)?.health.kept_pairs().await
    }

    pub async fn diff_skills(&self, caller: &Caller, pair: &[SkillId; 2]) -> Result<Diff> {
        self.owner(caller)?.health.diff_skills(pair).await
    }

    pub async fn similar_skills(&self, caller: &Caller, id: &SkillId) -> Result<Vec<SimilarSkill>> {
        self.owner(caller)?.health.similar_skills(id).await
    }

    pub async fn survey(&self, caller: &Caller) -> Result<Survey> {
        self.owner(caller)?.health.survey().await
    }

    pub async fn whole_survey(&self, caller: &Caller, progress: &(dyn Fn(ImportProgress) + Sync)) -> Result<Survey> {
        self.owner(caller)?.health.whole_survey(progress).await
    }

    pub async fn add_trigger_test(
        &self,
        caller: &Caller,
        id: &SkillId,
        task: &str,
        should: bool,
    ) -> Result<TriggerResult> {
        self.owner(caller)?.triggers.add_trigger_test(id, task, should).await
    }

    pub async fn remove_trigger_test(&self, caller: &Caller, id: &str) -> Result<()> {
        self.owner(caller)?.triggers.remove_trigger_test(id).await
    }

    pub async fn trigger_results(&self, caller: &Caller, skill: Option<&SkillId>) -> Result<Vec<TriggerResult>> {
        self.owner(caller)?.triggers.trigger_results(skill).await
    }

    pub async fn library_use(&self, caller: &Caller, skilltree_bytes: usize) -> Result<LibraryUse> {
        self.owner(caller)?.health.library_use(skilltree_bytes).await
    }

    pub async fn why(&self, caller: &Caller, request: &WhyRequest) -> Result<Explanation> {
        self.owner(caller)?.tuning.why(request).await
    }

    pub async fn conflicts(&self, caller: &Caller) -> Result<Vec<Conflict>> {
        self.owner(caller)?.host()?.imports.conflicts().await
    }

    pub async fn settle_conflict(&self, caller: &Caller, id: &SkillId, keep: Side) -> Result<SkillSummary> {
        self.owner(caller)?.host()?.imports.settle_conflict(id, keep).await
    }

    pub async fn start_import(
        &self,
        caller: &Caller,
        request: ImportRequest,
        options: ImportOptions,
    ) -> Result<String> {
        self.owner(caller)?.host()?.imports.start_import(request, options).await
    }

    pub async fn confirm_import(&self, caller: &Caller, preview: &str) -> Result<String> {
        self.owner(caller)?.host()?.imports.confirm_import(preview).await
    }

    pub async fn import_job(&self, caller: &Caller, id: &str) -> Result<ImportJob> {
        self.owner(caller)?.host()?.imports.import_job(id).await
    }

    pub async fn import(
        &self,
        caller: &Caller,
        sources: &[PathBuf],
        options: &ImportOptions,
        progress: &(dyn Fn(ImportProgress) + Sync),
    ) -> Result<ImportReport> {
        self.owner(caller)?.host()?.imports.import(sources, options, progress).await
    }

    pub async fn run_import(
        &self,
        caller: &Caller,
        request: &ImportRequest,
        options: &ImportOptions,
        progress: &(dyn Fn(ImportProgress) + Sync),
    ) -> Result<ImportReport> {
        self.owner(caller)?.host()?.imports.run_import(request, options, progress).await
    }

    pub async fn resolve_path(&self, caller: &Caller, wanted: &SkillRef, reference: &str) -> Result<BundlePath> {
        self.skills.resolve_path(caller, wanted, reference).await
    }

    pub async fn sources(&self, caller: &Caller) -> Result<Vec<SourceInfo>> {
        self.owner(caller)?.host()?.imports.sources().await
    }

    pub async fn forget_source(&self, caller: &Caller, named: &str) -> Result<String> {
        self.owner(caller)?.host()?.imports.forget_source(named).await
    }

    pub async fn watch_source(&self, caller: &Caller, named: &str, is_watched: bool) -> Result<String> {
        self.owner(caller)?.host()?.imports.watch_source(named, is_watched).await
    }

    pub async fn scan(&self, caller: &Caller, machine: &Machine, project: Option<&Path>) -> Result<Scan> {
        self.owner(caller)?.host()?.imports.scan(machine, project).await
    }

    pub async fn watch_sources(&self) {
        self.background().keep_watching_sources().await
    }

    pub async fn authenticate(&self, token: &str) -> Result<Option<Caller>> {
        self.authentication.authenticate(token).await
    }

    pub async fn restrict(&self, agent: &Caller, profile: &Name) -> Result<Caller> {
        self.authentication.restrict(agent, profile).await
    }

    pub async fn renew(&self, caller: &Caller) -> Result<Caller> {
        self.authentication.renew(caller).await
    }

    pub async fn create_key_with(&self, caller: &Caller, profile: &Name, options: &KeyOptions) -> Result<NewKey> {
        self.owner(caller)?.access.create_key_with(profile, options).await
    }

    pub async fn keys(&self, caller: &Caller) -> Result<Vec<KeyInfo>> {
        self.owner(caller)?.access.keys().await
    }

    pub async fn revoke_key(&self, caller: &Caller, id: &str) -> Result<()> {
        self.owner(caller)?.access.revoke_key(id).await
    }

    pub async fn embed(&self, progress: &(dyn Fn(ImportProgress) + Sync)) -> Result<()> {
        self.owner(&Caller::owner())?.embedding.embed(progress).await
    }

    pub async fn is_embedded(&self) -> Result<bool> {
        self.owner(&Caller::owner())?.embedding.is_embedded().await
    }

    pub async fn embed_if_quick(&self) -> Result<()> {
        self.owner(&Caller::owner())?.embedding.embed_if_quick().await
    }

    pub async fn keep_embedding(&self) {
        self.background().keep_embedding().await
    }

    pub async fn meaning_setup(&self, caller: &Caller) -> Result<MeaningSetup> {
        self.owner(caller)?.embedding.meaning_setup().await
    }

    pub async fn mirror(&self, caller: &Caller) -> Result<Mirrored> {
        self.owner(caller)?.host()?.imports.mirror().await
    }

    pub async fn mirrored_folder(&self, caller: &Caller, id: &SkillId) -> Result<Option<PathBuf>> {
        self.loading.mirrored_folder(caller, id).await
    }

    pub async fn check_all(&self, caller: &Caller) -> Result<Vec<SkillCheck>> {
        self.owner(caller)?.health.check_all().await
    }

    pub async fn check(&self, caller: &Caller, wanted: &SkillRef) -> Result<SkillCheck> {
        self.owner(caller)?.health.check(wanted).await
    }

    pub async fn check_path(&self, caller: &Caller, path: &Path) -> Result<Vec<SkillCheck>> {
        self.owner(caller)?.host()?.folders.check_path(path).await
    }

    pub async fn native_skills(&self, caller: &Caller, after: Option<&SkillId>) -> Result<NativePage> {
        self.extension.native_skills(caller, after).await
    }

    pub async fn native_skill(&self, caller: &Caller, id: &SkillId) -> Result<Arc<NativeSkill>> {
        self.extension.native_skill(caller, id).await
    }

    pub async fn native_file(&self, caller: &Caller, id: &SkillId, path: &BundlePath) -> Result<Vec<u8>> {
        self.extension.native_file(caller, id, path).await
    }

    pub async fn resource_skills(&self, caller: &Caller) -> Result<Vec<NativeSkill>> {
        self.extension.resource_skills(caller).await
    }

    pub async fn prompt_skills(&self, caller: &Caller) -> Result<Vec<SkillSummary>> {
        self.extension.prompt_skills(caller).await
    }

    pub async fn complete_id(&self, caller: &Caller, start: &str, most: usize) -> Result<Vec<SkillId>> {
        self.skills.complete_id(caller, start, most).await
    }

    pub async fn watch(&self, caller: &Caller) -> Result<Watch> {
        self.skills.watch(caller).await
    }

    pub async fn move_skill(
        &self,
        caller: &Caller,
        id: &SkillId,
        category: &str,
        branch: Option<&str>,
    ) -> Result<SkillSummary> {
        self.owner(caller)?.organizer.move_skill(id, category, branch).await
    }

    pub async fn subjects(&self, caller: &Caller) -> Result<Vec<NamedSubject>> {
        self.owner(caller)?.organizer.subjects().await
    }

    pub async fn add_subject(&self, caller: &Caller, category: &str, branch: Option<&str>) -> Result<NamedSubject> {
        self.owner(caller)?.organizer.add_subject(category, branch).await
    }

    pub async fn rename_subject(&self, caller: &Caller, place: &str, name: &str) -> Result<NamedSubject> {
        self.owner(caller)?.organizer.rename_subject(place, name).await
    }

    pub async fn remove_subject(&self, caller: &Caller, place: &str) -> Result<NamedSubject> {
        self.owner(caller)?.organizer.remove_subject(place).await
    }

    pub async fn profiles(&self, caller: &Caller) -> Result<Vec<Profile>> {
        self.owner(caller)?.access.profiles().await
    }

    pub async fn profile(&self, caller: &Caller, name: &Name) -> Result<Profile> {
        self.owner(caller)?.access.profile(name).await
    }

    pub async fn count_granted(&self, caller: &Caller, name: &Name) -> Result<usize> {
        self.owner(caller)?.access.count_granted(name).await
    }

    pub async fn save_profile(&self, caller: &Caller, profile: Profile, saving: Saving) -> Result<Profile> {
        self.owner(caller)?.access.save_profile(profile, saving).await
    }

    pub async fn delete_profile(&self, caller: &Caller, name: &Name) -> Result<usize> {
        self.owner(caller)?.access.delete_profile(name).await
    }

    pub async fn bundles(&self, caller: &Caller) -> Result<Vec<SkillBundle>> {
        self.owner(caller)?.access.bundles().await
    }

    pub async fn bundle(&self, caller: &Caller, name: &Name) -> Result<SkillBundle> {
        self.owner(caller)?.access.bundle(name).await
    }

    pub async fn save_bundle(&self, caller: &Caller, bundle: SkillBundle, saving: Saving) -> Result<SkillBundle> {
        self.owner(caller)?.access.save_bundle(bundle, saving).await
    }

    pub async fn delete_bundle(&self, caller: &Caller, name: &Name) -> Result<()> {
        self.owner(caller)?.access.delete_bundle(name).await
    }

    pub async fn propose(&self, caller: &Caller, draft: Draft) -> Result<Proposed> {
        self.revisions.propose(caller, draft).await
    }

    pub async fn propose_folder(&self, caller: &Caller, intent: Intent, folder: &Path) -> Result<Proposed> {
        self.owner(caller)?.host()?.folders.propose_folder(intent, folder).await
    }

    pub async fn proposals(&self, caller: &Caller) -> Result<Vec<Proposal>> {
        self.revisions.proposals(caller).await
    }

    pub async fn count_undecided_proposals(&self, caller: &Caller) -> Result<usize> {
        self.owner(caller)?.review.count_undecided_proposals().await
    }

    pub async fn review_proposal(&self, caller: &Caller, id: &str) -> Result<(Proposal, Diff)> {
        self.owner(caller)?.review.review_proposal(id).await
    }

    pub async fn accept_proposal(&self, caller: &Caller, id: &str) -> Result<Published> {
        self.owner(caller)?.review.accept_proposal(id).await
    }

    pub async fn reject_proposal(&self, caller: &Caller, id: &str, reply: &str) -> Result<Proposal> {
        self.owner(caller)?.review.reject_proposal(id, reply).await
    }

    pub async fn archive(&self, caller: &Caller, id: &SkillId, base: Option<Base>) -> Result<SkillSummary> {
        self.revisions.archive(caller, id, base).await
    }

    pub async fn unarchive(&self, caller: &Caller, id: &SkillId, base: Option<Base>) -> Result<SkillSummary> {
        self.owner(caller)?.review.unarchive(id, base).await
    }

    pub async fn archived(&self, caller: &Caller) -> Result<Vec<SkillSummary>> {
        self.owner(caller)?.review.archived().await
    }

    pub async fn diff(&self, caller: &Caller, id: &SkillId, from: Option<&str>, to: Option<&str>) -> Result<Diff> {
        self.revisions.diff(caller, id, from, to).await
    }

    pub async fn diff_draft(&self, caller: &Caller, id: &SkillId, draft: Draft) -> Result<Diff> {
        self.revisions.diff_draft(caller, id, draft).await
    }

    pub async fn history(&self, caller: &Caller, id: &SkillId) -> Result<History> {
        self.revisions.history(caller, id).await
    }

    pub async fn publish(&self, caller: &Caller, draft: Draft) -> Result<Published> {
        self.revisions.publish(caller, draft).await
    }

    pub async fn publish_folder(&self, caller: &Caller, intent: Intent, folder: &Path) -> Result<Published> {
        self.owner(caller)?.host()?.folders.publish_folder(intent, folder).await
    }

    pub async fn restore(
        &self,
        caller: &Caller,
        id: &SkillId,
        revision: &str,
        base: Option<Base>,
    ) -> Result<Published> {
        self.revisions.restore(caller, id, revision, base).await
    }

    pub async fn purge(&self, caller: &Caller, id: &SkillId, digits: &str) -> Result<Purged> {
        self.owner(caller)?.purging.purge(id, digits).await
    }

    pub async fn allow_purged(&self, caller: &Caller, digits: &str) -> Result<RevisionId> {
        self.owner(caller)?.purging.allow_purged(digits).await
    }

    pub async fn evaluate(
        &self,
        caller: &Caller,
        tasks: Vec<LabelledTask>,
        scope: ScopeFilter,
        with_jev: bool,
        progress: &(dyn Fn(ImportProgress) + Sync),
    ) -> Result<Evaluation> {
        self.owner(caller)?.tuning.evaluate(tasks, scope, with_jev, progress).await
    }

    pub async fn route(&self, caller: &Caller, request: &RouteRequest) -> Result<Route> {
        self.routing.route(caller, request).await
    }

    pub async fn jev_setup(&self, caller: &Caller) -> Result<JevSetup> {
        self.owner(caller)?.providers.jev_setup().await
    }

    pub async fn save_provider(&self, caller: &Caller, provider: &str, key: SecretString) -> Result<()> {
        self.owner(caller)?.providers.save_provider(provider, key).await
    }

    pub async fn forget_provider(&self, caller: &Caller) -> Result<()> {
        self.owner(caller)?.providers.forget_provider().await
    }

    pub async fn recommend(&self, caller: &Caller, request: &RecommendRequest) -> Result<Recommendations> {
        self.routing.recommend(caller, request).await
    }

    pub async fn teaching(&self, caller: &Caller, skill: Option<&SkillId>) -> Result<Teaching> {
        self.owner(caller)?.tuning.teaching(skill).await
    }

    pub async fn set_routing_notes(&self, caller: &Caller, id: &SkillId, notes: &str) -> Result<RoutingNotes> {
        self.owner(caller)?.tuning.set_routing_notes(id, notes).await
    }

    pub async fn add_example_task(&self, caller: &Caller, id: &SkillId, task: &str) -> Result<ExampleTask> {
        self.owner(caller)?.tuning.add_example_task(id, task).await
    }

    pub async fn correct_route(
        &self,
        caller: &Caller,
        route: &str,
        right: &SkillId,
    ) -> Result<(ExampleTask, RouteRequest)> {
        self.owner(caller)?.tuning.correct_route(route, right).await
    }

    pub async fn remove_example_task(&self, caller: &Caller, id: &str) -> Result<()> {
        self.owner(caller)?.tuning.remove_example_task(id).await
    }

    pub fn may_run_scripts(&self, caller: &Caller) -> bool {
        self.scripts.may_run_scripts(caller)
    }

    pub async fn run_script(&self, caller: &Caller, id: &SkillId, call: ScriptCall) -> Result<ScriptRun> {
        self.scripts.run_script(caller, id, call).await
    }

    pub async fn list(&self, caller: &Caller, query: &SkillQuery) -> Result<SkillPage> {
        self.skills.list(caller, query).await
    }

    pub async fn show(&self, caller: &Caller, wanted: &SkillRef) -> Result<Skill> {
        self.skills.show(caller, wanted).await
    }

    pub async fn hand_off(&self, caller: &Caller, wanted: &SkillRef) -> Result<Skill> {
        self.skills.hand_off(caller, wanted).await
    }

    pub async fn read_file(
        &self,
        caller: &Caller,
        wanted: &SkillRef,
        path: &BundlePath,
        range: Range<u64>,
    ) -> Result<(FileInfo, Vec<u8>)> {
        self.skills.read_file(caller, wanted, path, range).await
    }

    pub async fn read_listed_file(&self, caller: &Caller, file: &FileInfo, range: Range<u64>) -> Result<Vec<u8>> {
        self.owner(caller)?.review.read_listed_file(file, range).await
    }

    pub async fn tree(&self, caller: &Caller, query: &TreeQuery) -> Result<TreeNode> {
        self.skills.tree(caller, query).await
    }

    pub async fn leaves(&self, caller: &Caller, query: &SkillQuery) -> Result<SkillPage> {
        self.skills.leaves(caller, query).await
    }

    pub async fn workflow_problems(&self, caller: &Caller, name: &SkillId) -> Result<Vec<Problem>> {
        self.owner(caller)?.designer.workflow_problems(name).await
    }

    pub async fn workflow_references(&self, caller: &Caller, wanted: BTreeSet<String>) -> Result<References> {
        self.owner(caller)?.designer.workflow_references(wanted).await
    }

    pub async fn step_candidates(&self, caller: &Caller, query: &SkillQuery) -> Result<Vec<(SkillSummary, bool)>> {
        self.owner(caller)?.designer.step_candidates(query).await
    }

    pub async fn add_example_workflows(&self) -> Result<()> {
        self.owner(&Caller::owner())?.designer.add_example_workflows().await
    }

    pub async fn workflows(&self, caller: &Caller) -> Result<Vec<SkillSummary>> {
        self.workflows.workflows(caller).await
    }

    pub async fn workflows_using(&self, caller: &Caller, skill: &SkillId) -> Result<Vec<SkillSummary>> {
        self.workflows.workflows_using(caller, skill).await
    }

    pub async fn workflow(&self, caller: &Caller, wanted: &SkillRef) -> Result<StoredWorkflow> {
        self.workflows.workflow(caller, wanted).await
    }

    pub async fn runs(&self, caller: &Caller, query: &RunQuery) -> Result<RunList> {
        self.workflows.runs(caller, query).await
    }

    pub async fn run(&self, caller: &Caller, id: &RunId, events: Option<i64>) -> Result<RunDetail> {
        self.owner(caller)?.designer.run(id, events).await
    }

    pub async fn step_report(&self, caller: &Caller, id: &RunId, step: &str) -> Result<Entry> {
        self.workflows.step_report(caller, id, step).await
    }

    pub async fn delete_run(&self, caller: &Caller, id: &RunId) -> Result<()> {
        self.owner(caller)?.designer.delete_run(id).await
    }

    pub async fn start_run(&self, caller: &Caller, name: &SkillId, input: &str, tool: Option<Tool>) -> Result<Brief> {
        self.workflows.start_run(caller, name, input, tool).await
    }

    pub async fn next_step(&self, caller: &Caller, id: &RunId, tool: Tool, is_resuming: bool) -> Result<Brief> {
        self.workflows.next_step(caller, id, tool, is_resuming).await
    }

    pub async fn report_step(&self, caller: &Caller, id: &RunId, report: &Report) -> Result<Brief> {
        self.workflows.report_step(caller, id, report).await
    }

    pub async fn decide_run(&self, caller: &Caller, id: &RunId, decision: &Decision) -> Result<Brief> {
        self.workflows.decide_run(caller, id, decision).await
    }

    pub async fn save_workflow(&self, caller: &Caller, save: Save) -> Result<Published> {
        self.owner(caller)?.designer.save_workflow(save).await
    }

    pub async fn import_workflow(
        &self,
        caller: &Caller,
        path: &Path,
        whereabouts: Whereabouts,
        base: Option<Base>,
    ) -> Result<Published> {
        self.owner(caller)?.host()?.folders.import_workflow(path, whereabouts, base).await
    }
}
