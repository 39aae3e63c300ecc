//! Keeps a waiting proposal acceptable when the files that it changes move into `private/`.

use rutter_context::{Error, View};
use rutter_core::path;
use rutter_vault::settings::Role;

use super::{Proposal, hash_of};
use crate::mending::Moves;

impl Proposal {
    /// `view` has made the `moves`, and `old_texts` are what its files held before. If its project
    /// `is_private`, so are the files that it would create.
    pub fn follow(
        mut self,
        view: &mut View,
        moves: &Moves,
        old_texts: &[Option<String>],
        is_private: bool,
    ) -> Result<(), Error> {
        let (vault, before) = (view.vault.clone(), self.to_text());
        let hidden = |file: &str| format!("{}/{file}", vault.folder(Role::Private));
        let new = self
            .files
            .iter()
            .filter(|file| is_private && file.base.is_none() && !vault.is_private(&file.path));
        let moves = Moves(
            new.map(|file| (file.path.clone(), hidden(&file.path)))
                .chain(moves.0.clone())
                .collect(),
        );
        for (file, old_text) in self.files.iter_mut().zip(old_texts) {
            file.path = moves.of(&file.path);
            if file.base.is_some() && file.base == old_text.as_deref().map(hash_of) {
                file.base = view.text(&file.path).as_deref().map(hash_of);
            }
            let Some(text) = &mut file.text else { continue };
            *text = moves.in_quotes(text);
            for (from, to) in
                moves.0.iter().filter(|(from, _)| text.contains(from)).collect::<Vec<_>>()
            {
                for after in ['#', '&'] {
                    *text = text.replace(&format!(" {from}{after}"), &format!(" {to}{after}"));
                }
            }
            if file.path.ends_with(".json") && vault.is_private(&file.path) {
                *text = text.replace("\"private\": false", "\"private\": true");
            }
        }
        self.path = moves.of(&self.path);
        if self.to_text() == before {
            return Ok(());
        } else if !vault.is_private(&self.path)
            && self.files.iter().any(|file| vault.is_private(&file.path))
        {
            view.remove(&self.path)?;
            self.path =
                format!("{}/{}", hidden(vault.folder(Role::Inbox)), path::file_name(&self.path));
        }
        self.save(view)
    }
}
