//! `collection add` and `collection remove`: other folders that this device searches with a vault.

use std::path::PathBuf;

use rutter_context::{Cx, Error, Op, Read, Reply, Screen};
use rutter_core::text::{one_line, printable, slug};
use rutter_gate::require_device_writer;
use rutter_vault::device::ConfigEditor;
use rutter_vault::settings::{Collection, Patterns};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Search a folder together with the vault, or change how it is searched
///
/// The collection is kept in this device's config.toml. To share one with other clones, write it
/// under [collections.NAME] in the vault's rutter.toml instead.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Add {
    /// Lower-case letters, digits and hyphens; hits are cited as collection:NAME/path
    name: String,
    /// The folder of Markdown and text files
    folder: PathBuf,
    /// Take only the files that match (repeatable)
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,
    /// Leave out the files that match (repeatable)
    #[arg(long, value_name = "GLOB")]
    ignore: Vec<String>,
    /// A line that is shown with the collection's hits
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
}

/// Stop searching a collection; its files are not touched
#[derive(clap::Args, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Remove {
    /// As listed by `rutter status`
    name: String,
}

/// The collection that was added or removed.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Changed {
    name: String,
    /// Absent once the collection is removed.
    folder: Option<String>,
}

impl Op for Add {
    const NAME: &'static str = "collection add";
    type Access = Read;
    type Reply = Changed;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Changed, Error> {
        require_device_writer(cx)?;
        let Self { name, folder, include, ignore, description } = self;
        if name.is_empty() || slug(&name) != name {
            return Err(Error::usage(format!("`{name}` cannot name a collection"))
                .hint("use lower-case letters, digits and hyphens"));
        }
        Patterns::new(&[&include[..], &ignore[..]].concat()).map_err(Error::usage)?;
        let real =
            dunce::canonicalize(cx.environment.absolute(&folder)).ok().filter(|real| real.is_dir());
        let folder = real
            .ok_or_else(|| Error::usage(format!("{} is not a folder", folder.display())))?
            .display()
            .to_string();
        let mut editor = ConfigEditor::open(&cx.environment.config_file()?)?;
        let vault = editor.register(cx.vault()?.root())?;
        let description = description.as_deref().map(one_line);
        let collection = Collection { folder: folder.clone(), include, ignore, description };
        editor.set_collection(&vault, &name, &collection);
        editor.save()?;
        Ok(Changed { name, folder: Some(folder) })
    }
}

impl Op for Remove {
    const NAME: &'static str = "collection remove";
    type Access = Read;
    type Reply = Changed;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Changed, Error> {
        require_device_writer(cx)?;
        let mut editor = ConfigEditor::open(&cx.environment.config_file()?)?;
        let vault = editor.register(cx.vault()?.root())?;
        if !editor.remove_collection(&vault, &self.name) {
            let hint = "`rutter status` lists the collections; one in rutter.toml is removed by \
                        editing that file";
            return Err(
                Error::usage(format!("this device has no collection `{}`", self.name)).hint(hint)
            );
        }
        editor.save()?;
        Ok(Changed { name: self.name, folder: None })
    }
}

impl Reply for Changed {
    fn render(&self, _: &Screen) -> String {
        match &self.folder {
            Some(folder) => format!(
                "Searches now include {}, as the collection `{}`.\n",
                printable(folder),
                self.name
            ),
            None => format!("Removed the collection `{}`.\n", printable(&self.name)),
        }
    }
}
