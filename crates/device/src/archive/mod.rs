//! `archive`: shares the digests of sessions between the user's machines, through a git remote of its own.

mod cipher;
mod exchange;

use std::path::PathBuf;
use std::time::Duration;

use rutter_context::{Cause, Context, Cx, Error, Op, Publish, Reply, Screen};
use rutter_core::text::printable;
use rutter_vault::disk;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::cipher::Cipher;
pub use self::exchange::Exchanged;
use self::exchange::{Exchange, Settings};
use crate::keys;

/// For each transfer. A first one may hold years of sessions.
const TRANSFER_TIME: Duration = Duration::from_secs(10 * 60);

/// Share sessions with your other machines through a git remote, encrypted with age
///
/// The first machine makes the key. Copy that file to each further one, and name it with --key. From
/// then on, sessions travel in the background and with `rutter sync`. Private projects stay on this
/// machine unless they are named.
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Link {
    /// An empty git repository, or the one that your other machines use
    url: String,
    /// The key file of another machine
    #[arg(long, value_name = "FILE")]
    #[serde(default)]
    key: Option<PathBuf>,
    /// Send this private project's sessions too: its name, id or remote (repeatable)
    #[arg(long, value_name = "PROJECT")]
    #[serde(default)]
    private: Vec<String>,
}

/// Send and receive sessions now
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Sync {}

/// Stop sharing sessions; those that have come, the key and the remote stay
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Unlink {}

/// What `archive link` has set up, and its first exchange.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Linked {
    /// Without it, nothing on the remote can be read.
    key_file: String,
    #[serde(flatten)]
    exchanged: Exchanged,
}

/// What `archive unlink` has ended.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Unlinked {
    was_linked: bool,
}

/// In the data folder, because people publish their configuration folders.
fn key_file(cx: &Context<'_>) -> Result<PathBuf, Error> {
    Ok(cx.environment.data_folder()?.join("archive-key.txt"))
}

impl Op for Link {
    const NAME: &'static str = "archive link";
    type Access = Publish;
    type Reply = Linked;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Linked, Error> {
        rutter_gate::require_device_writer(cx)?;
        if cx.environment.is_agent() {
            return Err(Cause::Autonomy
                .error("an agent may not send sessions off this machine")
                .hint("run this yourself, in a terminal"));
        }
        let local = dunce::canonicalize(cx.environment.absolute(self.url.trim()));
        let url = local.map_or(self.url.trim().into(), |folder| folder.display().to_string());
        let earlier = Settings::load(cx)?.filter(|earlier| earlier.url == url);
        let device = earlier.map_or_else(|| disk::random_id(12), |earlier| earlier.device);
        let (own, settings) = (key_file(cx)?, Settings { url, device, private: self.private });
        let exchange = Exchange::fetch(cx, settings, TRANSFER_TIME)?;
        exchange.require_known_projects()?;

        let given = self.key.map(|file| cx.environment.absolute(file));
        if given.is_none() && !own.exists() && exchange.has_devices() {
            return Err(Error::usage("another machine shares its sessions there already, and this one lacks the key")
                .hint("copy archive-key.txt from rutter's data folder on that machine, and give it with --key FILE"));
        } else if given.is_none() {
            keys::make_unless_there(
                &own,
                "Opens the sessions that rutter shares: rutter archive link URL --key THIS_FILE",
            )?;
        }
        let cipher = Cipher::of(given.as_ref().unwrap_or(&own))?;
        exchange.require_key(&cipher)?;
        if let Some(given) = given
            .filter(|_| Cipher::of(&own).ok().is_none_or(|kept| kept.name("") != cipher.name("")))
        {
            keep_key(&given, &own)?;
        }
        exchange.settings.save(cx)?;
        Ok(Linked { key_file: own.display().to_string(), exchanged: exchange.run(&cipher, true)? })
    }
}

/// A key that was here before may still open another remote, so it is kept under another name.
fn keep_key(given: &std::path::Path, own: &std::path::Path) -> Result<(), Error> {
    let copy = |to: &std::path::Path, bytes: Vec<u8>| {
        disk::create_private(to, |output| std::io::Write::write_all(output, &bytes))
    };
    if let Some(old) = disk::read(own)? {
        copy(&own.with_extension(format!("{}.txt", disk::random_id(6))), old)?;
        disk::remove(own)?;
    }
    Ok(copy(own, disk::read(given)?.unwrap_or_default()).map(drop)?)
}

/// `None` unless the archive is linked. Sessions that are still going on wait, unless `all` are wanted:
/// each sending of one stays on the remote.
pub fn exchange(
    cx: &Cx<'_, Publish>,
    all: bool,
    time: Option<Duration>,
) -> Result<Option<Exchanged>, Error> {
    let Some(settings) = Settings::load(cx)? else { return Ok(None) };
    rutter_gate::require_device_writer(cx)?;
    let cipher = Cipher::of(&key_file(cx)?)?;
    Exchange::fetch(cx, settings, time.unwrap_or(TRANSFER_TIME))?.run(&cipher, all).map(Some)
}

impl Op for Sync {
    const NAME: &'static str = "archive sync";
    type Access = Publish;
    type Reply = Exchanged;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Exchanged, Error> {
        rutter_gate::require_device_writer(cx)?;
        exchange(cx, true, None)?.ok_or_else(|| {
            Cause::SyncRefused
                .error("the archive has no remote")
                .hint("give it one with `rutter archive link URL`")
        })
    }
}

impl Op for Unlink {
    const NAME: &'static str = "archive unlink";
    type Access = Publish;
    type Reply = Unlinked;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Unlinked, Error> {
        rutter_gate::require_device_writer(cx)?;
        let file = Settings::file(cx)?;
        let was_linked = file.exists();
        disk::remove(&file)?;
        Ok(Unlinked { was_linked })
    }
}

impl Reply for Linked {
    fn render(&self, screen: &Screen) -> String {
        let key = printable(&self.key_file);
        format!(
            "{}The key is {key}. Keep a copy: without it, nothing on the remote can be read.\n\
             On another machine, run `rutter archive link URL --key FILE` with that copy.\n",
            self.exchanged.render(screen)
        )
    }

    fn notices(&self) -> Vec<String> {
        self.exchanged.notices()
    }
}

impl Reply for Unlinked {
    fn render(&self, _: &Screen) -> String {
        match self.was_linked {
            true => "This machine no longer sends or receives sessions.\n".into(),
            false => "The archive had no remote.\n".into(),
        }
    }
}
