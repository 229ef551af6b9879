//! The file that `--config` names: a `configuration` object, bare or wrapped.

use std::fs::File;
use std::path::Path;

use serde_json::Value;
use sinkcheck_reference::cdc::Settings;
use sinkcheck_reference::json::{Json, Ordered};

use super::documents;
use super::error::InputError;
use super::members::Problem;
use crate::model::escape::printable;
use crate::model::wording::unknown;

/// Reads the settings. An error message names the file.
pub(crate) fn read(path: &Path) -> Result<Settings, String> {
    let mut found = None;
    let read = File::open(path).map_err(InputError::from).and_then(|file| {
        documents::each(file, &mut |document: Json<'_, '_>| match found.replace(settings(document)?) {
            Some(_) => Err(Problem::at(document, "the file holds more than one object")),
            None => Ok(()),
        })
    });
    let name = path.to_string_lossy();
    read.map_err(|error| format!("{}: {error}", printable(&name)))?;
    found.ok_or_else(|| format!("{}: the file holds no settings; the defaults are written {{}}", printable(&name)))
}

fn settings(document: Json<'_, '_>) -> Result<Settings, Problem> {
    let is_setting = |name: Json<'_, '_>| Settings::NAMES.contains(&&*name.text());
    if let Some(name) = document.repeated_name() {
        return Err(Problem::at(document, format!("the member \"{name}\" appears twice")));
    }
    // The wrapped form may be an agent's whole configuration, with credentials next to the settings.
    let wrapped = document.get("configuration");
    if let Some((name, _)) = document.members().find(|(name, _)| wrapped.is_some() && is_setting(*name)) {
        return Err(Problem::at(name, format!("{} belongs inside \"configuration\"", name.raw())));
    }
    let object = wrapped.unwrap_or(document);
    if let Some((name, _)) = object.members().find(|(name, _)| !is_setting(*name)) {
        let known = Settings::NAMES.iter().copied().chain(wrapped.is_none().then_some("configuration"));
        return Err(Problem::at(name, unknown("setting", &name.text(), known)));
    }
    let configuration =
        Ordered::of(object).map_err(|error| Problem { at: error.at, cause: error.cause.to_string() })?;
    let Value::Object(configuration) = configuration.into_value() else {
        return Err(Problem::expected(object, "the configuration", "an object"));
    };
    Settings::from_json(&configuration).map_err(|error| {
        let place = object.member(error.setting()).unwrap_or(object);
        Problem::at(place, error)
    })
}
