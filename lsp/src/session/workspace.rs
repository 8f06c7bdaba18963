//! What lies outside the buffers: the editor's settings and folders, and the files on disk.

use gpulint_engine::Impact;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::Value;
use tower_lsp::lsp_types::request::RegisterCapability;
use tower_lsp::lsp_types::{ConfigurationItem, MessageType, Url, WorkspaceFoldersChangeEvent};

use super::{Event, Session, spawn};
use crate::capabilities::file_watcher;
use crate::document::file_path;

const SECTION: &str = "gpulint";
const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// In a big project, polling slows down to take only one part in this many of the time.
const POLL_TIME_SHARE: u32 = 100;
const LONGEST_POLL_INTERVAL: Duration = Duration::from_secs(30);
/// For more files, as after a checkout, one look at everything is quicker.
const MOST_SINGLE_CHANGES: usize = 4;

impl Session {
    pub(super) fn start(&mut self) {
        if self.abilities.watches_files {
            self.outbox.request::<RegisterCapability>(file_watcher());
        }
        self.ask_for_configuration();
    }

    pub(super) fn change_configuration(&mut self, mut settings: Value) {
        match settings.get_mut(SECTION) {
            Some(section) => self.configure(section.take()),
            None if self.abilities.answers_configuration => self.ask_for_configuration(),
            None => self.configure(settings),
        }
    }

    fn ask_for_configuration(&self) {
        if !self.abilities.answers_configuration {
            return;
        }
        let events = self.events.clone();
        self.outbox.converse(|client| async move {
            let item = ConfigurationItem { scope_uri: None, section: Some(SECTION.into()) };
            if let Some(section) = client.configuration(vec![item]).await.unwrap_or_default().pop()
            {
                events.send(Event::Configuration(section));
            }
        });
    }

    pub(super) fn configure(&mut self, section: Value) {
        self.layers.configuration = section;
        self.apply_settings();
    }

    pub(super) fn apply_settings(&mut self) {
        let (settings, complaints) = self.layers.resolve(&self.folders);
        for complaint in complaints.iter().filter(|complaint| !self.complaints.contains(complaint))
        {
            self.outbox.show(MessageType::WARNING, complaint);
        }
        self.complaints = complaints;
        let previous = std::mem::replace(&mut self.settings, settings);
        if previous.overrides != self.settings.overrides {
            self.cancel_compile(None);
            self.engine.set_overrides(self.settings.overrides.clone());
            self.inputs_changed(&Impact::unbounded());
        }
        if previous.display != self.settings.display && !self.documents.is_empty() {
            self.refresh_decorations();
        }
    }

    pub(super) fn change_folders(&mut self, change: WorkspaceFoldersChangeEvent) {
        let removed: Vec<_> =
            change.removed.iter().filter_map(|folder| file_path(&folder.uri)).collect();
        let kept = self.folders.iter().filter(|folder| !removed.contains(folder)).cloned();
        let added = change.added.iter().filter_map(|folder| file_path(&folder.uri));
        self.set_folders(kept.chain(added).collect());
        self.apply_settings();
    }

    pub(super) fn set_folders(&mut self, folders: Vec<PathBuf>) {
        self.engine.set_roots(folders.clone());
        self.folders = folders;
        self.inputs_changed(&Impact::unbounded());
    }

    pub(super) fn change_files(&mut self, files: &[Url]) {
        let impacts = match files.len() > MOST_SINGLE_CHANGES {
            true => vec![self.engine.refresh()],
            false => {
                files.iter().filter_map(file_path).map(|it| self.engine.file_changed(&it)).collect()
            }
        };
        impacts.iter().for_each(|impact| self.inputs_changed(impact));
    }

    /// Looks at the disk when the editor has been quiet for a while, and returns when that is due.
    /// Not every editor watches files, and none watches a header outside its folders.
    pub(super) fn start_poll(&mut self) -> Option<Instant> {
        let due = self.next_poll?.max(self.last_edit + POLL_INTERVAL);
        if Instant::now() < due {
            return self.documents.values().any(|open| open.is_gpu_code).then_some(due);
        }
        let (probe, events) = (self.engine.disk_probe(), self.events.clone());
        self.next_poll = None;
        spawn("poll", move || {
            let start = Instant::now();
            let has_changed = probe.has_changed();
            events.send(Event::Polled { has_changed, took: start.elapsed() });
        });
        None
    }

    pub(super) fn finish_poll(&mut self, has_changed: bool, took: Duration) {
        let pause = (took * POLL_TIME_SHARE).clamp(POLL_INTERVAL, LONGEST_POLL_INTERVAL);
        self.next_poll = Some(Instant::now() + pause);
        // Running a Python program fills Triton's cache, which only a compile job looks at.
        let python = self.documents.values_mut().filter(|open| open.document.is_python());
        python.for_each(|open| open.compiled_for = 0);
        if let Some(impact) = has_changed.then(|| self.engine.refresh()) {
            self.inputs_changed(&impact);
        }
    }
}
