//! Which models this device uses, and getting them on first use.

use std::time::{Duration, Instant};

use rutter_context::{Cause, Context, Environment, Error, Unit};
use rutter_encoder::{DEFAULT_EMBEDDER, DEFAULT_RERANKER, Endpoint, Model, Store};

/// After a download that was slow to fail, searches do not try again for this long.
const RETRY_AFTER: Duration = Duration::from_secs(600);
const SLOW_FAILURE: Duration = Duration::from_secs(2);

/// The models that this device is set to use.
pub struct Models<'a> {
    environment: &'a Environment,
    settings: &'a rutter_vault::device::Models,
}

impl<'a> Models<'a> {
    pub fn of(cx: &'a Context<'a>) -> Self {
        Self { environment: cx.environment, settings: &cx.config.models }
    }

    pub fn embedder_name(&self) -> String {
        self.model_name("RUTTER_EMBEDDER", self.settings.embedder.as_deref(), DEFAULT_EMBEDDER)
    }

    fn model_name(&self, variable: &str, configured: Option<&str>, default: &str) -> String {
        let given = self.environment.variable(variable).and_then(|name| name.to_str());
        let name = given.or(configured).unwrap_or(default);
        if name.starts_with(['~', '.']) {
            self.environment.absolute(name).to_string_lossy().into_owned()
        } else {
            name.to_owned()
        }
    }

    /// The embedder, if it is on this device. Neither this nor the model uses the network.
    pub fn installed_embedder(&self) -> Result<Option<Model>, Error> {
        let name = &self.embedder_name();
        if self.endpoint_for(name).is_some() { Ok(None) } else { self.available(name) }
    }

    /// The embedder, if it needs no download: it is on this device, or an endpoint serves it.
    pub fn available_embedder(&self) -> Result<Option<Model>, Error> {
        self.available(&self.embedder_name())
    }

    fn available(&self, name: &str) -> Result<Option<Model>, Error> {
        match self.endpoint_for(name) {
            Some(url) => self.served_model(url, name).map(Some),
            None => Ok(Store::new(self.environment.models_folder()?).find(name)?),
        }
    }

    /// The endpoint serves only the embedder that is configured beside it.
    fn endpoint_for(&self, name: &str) -> Option<&str> {
        let configured = self.settings.embedder.as_deref().unwrap_or(DEFAULT_EMBEDDER);
        self.settings.endpoint.as_deref().filter(|_| name == configured)
    }

    fn served_model(&self, url: &str, name: &str) -> Result<Model, Error> {
        let (models, unusable) = (self.settings, |why: String| Cause::Model.error(why));
        let key = models.key_variable.as_ref().map(|variable| {
            let key =
                self.environment.variable(variable).map(|key| key.to_string_lossy().into_owned());
            key.ok_or_else(|| {
                unusable(format!("{variable}, which should hold the endpoint's key, is not set"))
            })
        });
        let endpoint = Endpoint::new(url, name, key.transpose()?);
        let is_here = endpoint.is_on_loopback();
        if !is_here && self.environment.switch("RUTTER_OFFLINE") {
            return Err(unusable(format!("RUTTER_OFFLINE forbids the endpoint {url}")));
        }
        Ok(Model::served(endpoint, models.send_private.unwrap_or(is_here)))
    }

    /// The embedder, downloaded if need be. Unless `insist`, a recent slow failure is not repeated.
    pub fn embedder(&self, insist: bool) -> Result<Model, Error> {
        self.fetch(&self.embedder_name(), insist)
    }

    /// The reranker, downloaded if need be.
    pub fn reranker(&self) -> Result<Model, Error> {
        let name =
            self.model_name("RUTTER_RERANKER", self.settings.reranker.as_deref(), DEFAULT_RERANKER);
        self.fetch(&name, false)
    }

    fn fetch(&self, name: &str, insist: bool) -> Result<Model, Error> {
        if let Some(model) = self.available(name)? {
            return Ok(model);
        }
        let absent = |why: &str| {
            Cause::Model.error(format!("the model {name} is not on this device ({why})"))
        };
        let switches = ["RUTTER_OFFLINE", "HF_HUB_OFFLINE"];
        if let Some(switch) = switches.into_iter().find(|switch| self.environment.switch(switch)) {
            return Err(absent(&format!("{switch} forbids a download")));
        }
        let (folder, started) = (self.environment.models_folder()?, Instant::now());
        let failure_mark = folder.join(".download-failed");
        let failed_at = failure_mark.metadata().and_then(|mark| mark.modified());
        if !insist && failed_at.is_ok_and(|time| time.elapsed().is_ok_and(|age| age < RETRY_AFTER))
        {
            return Err(absent("its download failed a moment ago; `rutter index` tries again"));
        }
        let mut store = Store::new(folder);
        if let Some(endpoint) = self.environment.variable("HF_ENDPOINT") {
            store = store.with_endpoint(endpoint.to_string_lossy());
        }
        if let Some(token) = self.environment.variable("HF_TOKEN") {
            store = store.with_token(token.to_string_lossy().trim());
        }
        let task = format!("Downloading {name}");
        store
            .fetch(name, &|done, total| {
                self.environment.report(&task, Unit::Bytes, done as usize, total as usize)
            })
            .map_err(|error| {
                if error.is_network() && started.elapsed() > SLOW_FAILURE {
                    // Without the mark, the next search is only slower.
                    let _ = rutter_vault::disk::write_unflushed(&failure_mark, b"");
                }
                absent(&error.to_string())
            })
    }
}
