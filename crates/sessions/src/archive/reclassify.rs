//! Makes digests private whose repository has become so in a way that their own fields do not show:
//! it was only visited, or it has gained a remote.

use std::path::Path;

use rutter_context::{Context, Error, TIMEOUT, state};
use rutter_vault::{Vault, disk};

use super::{Archive, Origin, Places, Summary, body_of, part_name};

impl Archive {
    pub fn reclassify(&self, cx: &Context<'_>, vault: &Vault) -> Result<(), Error> {
        let (archive, places) = (self.whole(cx), Places::of(Some(vault)));
        let stricter = |origin: &Origin| {
            let root =
                origin.folder.as_ref().and_then(|folder| cx.checkout_around(Path::new(folder)));
            // The folder may hold another repository by now.
            let own = root.and_then(|root| places.checkouts.identity(root)).filter(|now| {
                origin
                    .remotes
                    .first()
                    .map_or(origin.project_name.is_some(), |was| now.remote() == Some(was))
            });
            let all =
                own.into_iter().chain(origin.visited.clone()).filter(|one| one.remotes.is_some());
            all.filter_map(|one| places.after_visit(origin, one)).find(|origin| origin.private)
        };
        for Summary { id, origin, .. } in archive.summaries() {
            if !archive.is_private_at(&origin) && stricter(&origin).is_some() {
                let _lock = archive.lock(TIMEOUT)?;
                let Some(mut summary) = archive.summary(&id)? else { continue };
                summary.origin = stricter(&summary.origin).unwrap_or(summary.origin);
                archive.renew_frontmatter(&summary)?;
                state::save(&archive.state_file(&id, "json"), &summary)?;
            }
        }
        Ok(())
    }

    pub(super) fn renew_frontmatter(&self, summary: &Summary) -> Result<(), Error> {
        for number in 1..=summary.parts {
            let file = self.folder.join(part_name(&summary.id, number));
            let Some(old) = disk::read_text(&file)? else { continue };
            let new = summary.frontmatter() + body_of(&old);
            if new != old {
                disk::write(&file, new.as_bytes())?;
            }
        }
        Ok(())
    }
}
