//! The steps in the forms that editors and other tools read.

use std::collections::HashSet;
use std::fmt::Write;
use std::sync::Arc;

use serde_json::json;
use sinkcheck_reference::json::Ordered;

use crate::contract::Registered;
use crate::contract::vocabulary::PARAMETER_TYPES;

/// Cucumber's language server looks here by default. sinkcheck itself reads only `.feature` files there.
pub(super) const GLUE_PATH: &str = "features/sinkcheck-steps.js";

pub(super) fn json(contracts: &[Arc<Registered>]) -> String {
    let steps = contracts.iter().flat_map(|contract| {
        contract.phrases().into_iter().map(|phrase| {
            Ordered::object([
                ("contract", json!(contract.name).into()),
                ("keyword", phrase.keyword.to_string().into()),
                ("expression", phrase.pattern.into()),
                ("regexp", phrase.regex().as_str().into()),
                ("description", phrase.about.into()),
            ])
        })
    });
    let types = PARAMETER_TYPES
        .iter()
        .map(|(name, regexp)| Ordered::object([("name", (*name).into()), ("regexp", (*regexp).into())]));
    format!("{:#}\n", Ordered::object([("parameter_types", types.collect()), ("steps", steps.collect())]))
}

/// Step definitions in JavaScript that do nothing. The language server only reads their expressions.
pub(super) fn glue(contracts: &[Arc<Registered>]) -> String {
    let mut out = String::from(
        "// Written by sinkcheck, so that Cucumber's language server can complete its steps. It is never run.\n\n",
    );
    for (name, regexp) in PARAMETER_TYPES.iter().filter(|(name, _)| !["string", "int", "word"].contains(name)) {
        // The language server takes `\"` for an escaped quotation mark, so the mark is written by its number.
        let _ = writeln!(out, "defineParameterType({{ name: '{name}', regexp: /{}/ }});", regexp.replace('"', r"\x22"));
    }
    let mut written = HashSet::new();
    for contract in contracts {
        let _ = writeln!(out, "\n// The contract {}", contract.name);
        for phrase in contract.phrases().into_iter().filter(|phrase| written.insert(phrase.pattern)) {
            let expression = phrase.pattern.replace('\'', r"\'");
            let _ = writeln!(out, "\n// {}\n{}('{expression}', () => {{}});", phrase.about, phrase.keyword);
        }
    }
    out
}
