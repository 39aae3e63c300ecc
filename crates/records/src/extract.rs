//! Makes text of a source's bytes.

use rutter_core::decode::decode;
use rutter_core::path;
use rutter_core::secrets::PRIVATE_TAGS;
use rutter_vault::pdf;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The file format of a source.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Markdown,
    Text,
    Html,
    Pdf,
    /// A completed task's note.
    Task,
}

impl Format {
    /// `None` for a name that does not say that it is a document.
    pub fn of_name(name: &str) -> Option<Self> {
        match name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            _ if path::is_markdown(name) => Some(Self::Markdown),
            "mdx" => Some(Self::Markdown),
            "txt" | "text" | "rst" | "adoc" | "org" => Some(Self::Text),
            "html" | "htm" | "xhtml" => Some(Self::Html),
            "pdf" => Some(Self::Pdf),
            _ => None,
        }
    }

    /// Whether its lines can be cited as they stand.
    pub fn is_citable(self) -> bool {
        !matches!(self, Self::Html | Self::Pdf)
    }
}

pub fn text(format: Format, bytes: &[u8]) -> Result<String, String> {
    let decoded = || {
        decode(bytes)
            .map_err(|error| format!("{error}; Markdown, text, HTML and PDF can be learnt"))
    };
    let text = match format {
        Format::Html => {
            let converter = htmd::HtmlToMarkdown::builder()
                .skip_tags(vec!["script", "style", "head", "nav", "noscript", "template", "svg"]);
            // The converter would drop these tags, and keep what they hide.
            let as_text = |html: String, tag: &str| {
                let escaped = tag.replace('<', "&lt;");
                html.replace(tag, &escaped).replace(&tag.to_ascii_uppercase(), &escaped)
            };
            let html = PRIVATE_TAGS.into_iter().fold(decoded()?, as_text);
            converter.build().convert(&html).map_err(|error| error.to_string())? + "\n"
        }
        // A heading for each page, so that a citation tells where to look in the original.
        Format::Pdf => match pdf::read(bytes.into(), pdf::PATIENCE).map_err(|it| it.to_string())? {
            pdf::Pages { cut_at: Some(_), .. } => {
                return Err("it is too long a PDF; split it".into());
            }
            pages => pages.text,
        },
        _ => decoded()?,
    };
    if text.trim().is_empty() { Err("it holds no text".into()) } else { Ok(text) }
}
