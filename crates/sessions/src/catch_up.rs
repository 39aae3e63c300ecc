//! Digests what the transcripts of open sessions have gained since their hooks last fired.

use std::time::Duration;

use rutter_context::{Context, Error};
use rutter_hosts::transcript::file_of;

use crate::archive::{Archive, Places, Transcript, id_of};
use crate::marks::Marker;

/// How many digests grew, and why each of the others still waits.
#[derive(Default)]
pub struct CaughtUp {
    pub digested: usize,
    pub faults: Vec<String>,
}

impl Archive {
    /// Digests what the transcripts of open and recently ended sessions have gained.
    pub fn catch_up(&self, cx: &Context<'_>, timeout: Duration) -> Result<CaughtUp, Error> {
        let mut done = CaughtUp::default();
        for marker in Marker::all(cx)? {
            match self.take_in(cx, &marker, timeout) {
                Ok(grew) => done.digested += usize::from(grew),
                Err(error) => {
                    done.faults
                        .push(format!("the session {} waits: {error}", id_of(&marker.session)));
                    continue;
                }
            }
            if marker.is_spent(cx.now()) {
                marker.remove(cx)?;
            }
        }
        Ok(done)
    }

    /// Before the archive is read. What fails here is tried again, and logged, after the next hook.
    pub fn catch_up_briefly(&self, cx: &Context<'_>) {
        let _ = self.catch_up(cx, Duration::from_secs(2));
    }

    /// Digests what one open session's transcript has gained, and gives whether there was any.
    /// `session` is the host's id or the archive's.
    pub fn take_in_session(
        &self,
        cx: &Context<'_>,
        session: &str,
        timeout: Duration,
    ) -> Result<bool, Error> {
        let marker = match Marker::of(cx, session)? {
            Some(marker) => Some(marker),
            None => Marker::all(cx)?.into_iter().find(|marker| id_of(&marker.session) == session),
        };
        marker.map_or(Ok(false), |marker| self.take_in(cx, &marker, timeout))
    }

    fn take_in(&self, cx: &Context<'_>, marker: &Marker, timeout: Duration) -> Result<bool, Error> {
        let Some(file) = marker.transcript.as_ref().filter(|file| file_of(file).is_file()) else {
            return Ok(false);
        };
        let id = id_of(&marker.session);
        if self.is_forgotten(&id)
            || self.any_summary(&id)?.is_some_and(|summary| summary.has_all_of(file))
        {
            return Ok(false);
        }
        // Without the vault's settings, the level is not known.
        let vault = cx.recording_vault(marker.vault.as_deref())?;
        let places = Places::of(Some(&vault));
        let Some(origin) =
            places.origin(&marker.identities(), Some(&marker.folder), marker.branch())
        else {
            return Ok(false);
        };
        let (host, session, branch) = (marker.host, &marker.session, marker.branch());
        let transcript = Transcript { host, file, session, origin, places: &places, branch };
        Ok(self.ingest(cx, transcript, timeout, &|_| {})?.entries > 0)
    }
}
