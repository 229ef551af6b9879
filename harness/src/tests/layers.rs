//! No module imports from a layer above its own. `docs/architecture.md` draws the layers.

use std::fs;
use std::path::Path;

use regex::Regex;

use super::sources;

/// Each module, with the others of its own layer that it may use. They stand lowest first.
const LAYERS: &[&[(&str, &[&str])]] = &[
    &[("model", &[])],
    &[("system", &[])],
    &[("subject", &[]), ("tap", &[]), ("server", &["tap"])],
    &[("contract", &[])],
    &[("blackbox", &[]), ("suite", &[]), ("report", &["suite"])],
    &[("run", &[])],
    &[("contracts", &[])],
    &[("tools", &[])],
    &[("cli", &[])],
];

/// Why a file, given by its path below `src`, may not use `crate::first::second`.
fn forbids(file: &[&str], first: &str, second: &str) -> Option<&'static str> {
    let layer = |name: &str| LAYERS.iter().position(|layer| layer.iter().any(|(own, _)| *own == name));
    let own = layer(file[0]).expect("every folder has a layer");
    let is_peer = LAYERS[own].iter().any(|(name, peers)| *name == file[0] && peers.contains(&first));
    match (file[0], first) {
        ("contracts", "contracts") if second != file[1] => Some("contracts do not know each other"),
        ("contracts", "run" | "suite" | "report") => Some("a contract knows only the trait and what is under it"),
        ("tools", "contracts") if second != "cdc" => Some("only cli and lib.rs use the built-in list"),
        _ if first == file[0] || is_peer || layer(first).is_some_and(|other| other < own) => None,
        _ => Some("it is not in a lower layer"),
    }
}

#[test]
fn no_import_runs_upward() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let import = Regex::new(r"\bcrate::(\w*)(?:::(\w+))?|\b((?:super::)+)").unwrap();
    let mut wrong = Vec::new();
    for path in sources(&root) {
        let file: Vec<_> = path.strip_prefix(&root).unwrap().iter().map(|part| part.to_str().unwrap()).collect();
        if file.len() == 1 || file[0] == "tests" {
            continue;
        }
        let text = fs::read_to_string(&path).unwrap();
        let code: Vec<_> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        let code = code.join("\n");
        // How often `super` can be said inside the file's own layer, or its own contract.
        let depth = file.len() - 1 - usize::from(path.ends_with("mod.rs"));
        let depth = depth.saturating_sub(usize::from(file[0] == "contracts"));
        for found in import.captures_iter(code.split("#[cfg(test)]\nmod tests {").next().unwrap()) {
            let part = |number| found.get(number).map_or("", |part| part.as_str());
            let why = match part(3).matches("super").count() {
                0 => forbids(&file, part(1), part(2)),
                levels => (levels > depth).then_some("it leaves the layer; write the path from `crate`"),
            };
            wrong.extend(why.map(|why| format!("{}: {}: {why}", file.join("/"), part(0))));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn an_upward_import_would_be_found() {
    assert!(forbids(&["suite", "mod.rs"], "contracts", "builtin").is_some());
    assert!(forbids(&["contracts", "relay", "mod.rs"], "contracts", "cdc").is_some());
    assert!(forbids(&["contracts", "custom", "run.rs"], "contracts", "cdc").is_some());
    assert!(forbids(&["run", "check.rs"], "Error", "").is_some());
    assert!(forbids(&["run", "check.rs"], "suite", "Case").is_none());
}

/// Only a custom contract, which has none of `cdc`'s rules, may make a failure without one.
#[test]
fn no_check_of_cdc_can_fail_without_a_rule() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let without_rule = Regex::new(r"Stop::fail\b|require!|rule(:| =) None").unwrap();
    for folder in ["contracts/cdc", "contract/shared/changes"] {
        let files = sources(&root.join(folder));
        assert!(!files.is_empty());
        for path in files {
            assert!(!without_rule.is_match(&fs::read_to_string(&path).unwrap()), "{}", path.display());
        }
    }
}
