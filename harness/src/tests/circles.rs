//! Inside some folders no file may use a file that uses it, however indirectly. So each can be read from the bottom up.
//!
//! A file uses another if it names an item that the other defines. A `pub use` only passes a name on.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::Regex;
use rstest::rstest;

use super::sources;

/// The path of a module or an item, without `crate`.
type Name = Vec<String>;

#[derive(Default)]
struct Module {
    /// Every path that it imports for itself or writes out.
    uses: Vec<Name>,
    /// Each imported name, with the path that it stands for.
    imports: BTreeMap<String, Name>,
    /// The types that it gives methods but does not define.
    foreign_impls: Vec<String>,
}

/// `a::{b, c::d}` becomes `a::b` and `a::c::d`.
fn flatten(tree: &str) -> Vec<String> {
    let Some(close) = tree.find('}') else { return tree.split(',').map(|path| path.trim().to_owned()).collect() };
    let open = tree[..close].rfind('{').unwrap();
    let start = tree[..open].rfind([',', '{']).map_or(0, |at| at + 1);
    let leaves = tree[open + 1..close].split(',').map(str::trim).filter(|leaf| !leaf.is_empty());
    let paths = Vec::from_iter(leaves.map(|leaf| format!("{}{leaf}", tree[start..open].trim())));
    flatten(&format!("{}{}{}", &tree[..start], paths.join(","), &tree[close + 1..]))
}

fn absolute(module: &Name, path: &str) -> Name {
    let mut name = module.clone();
    for part in path.split("::") {
        match part {
            "crate" => name.clear(),
            "super" => drop(name.pop()),
            "self" | "*" => {}
            part => name.push(part.to_owned()),
        }
    }
    name
}

fn read_module(name: &Name, text: &str) -> Module {
    let text = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code = Regex::new(r"(?m)^\s*//.*$").unwrap().replace_all(text, "");
    let import = Regex::new(r"(?m)^\s*(pub\S* (?:\S+\) )?)?use ([^;]+);").unwrap();
    let rest = import.replace_all(&code, "");
    let words = BTreeSet::from_iter(rest.split(|sign: char| !sign.is_alphanumeric() && sign != '_'));
    let mut module = Module::default();
    for found in import.captures_iter(&code) {
        for path in flatten(&found[2]) {
            let (path, alias) = path.split_once(" as ").unwrap_or((&path, ""));
            let target = absolute(name, path);
            let short = if alias.is_empty() { target.last().cloned().unwrap_or_default() } else { alias.to_owned() };
            if found.get(1).is_none() || words.contains(&*short) {
                module.uses.push(target.clone());
            }
            module.imports.insert(short, target);
        }
    }
    for path in Regex::new(r"\b[a-z_0-9]+(::\w+)+").unwrap().find_iter(&rest) {
        module.uses.push(absolute(name, path.as_str()));
    }
    for found in Regex::new(r"(?m)^impl(?:<.*?>)? (?:\w+::)*(\w+)(?:<[^<>]*>)? \{").unwrap().captures_iter(&rest) {
        if !Regex::new(&format!(r"\b(struct|enum) {}\b", &found[1])).unwrap().is_match(&rest) {
            module.foreign_impls.push(found[1].to_owned());
        }
    }
    module
}

/// The module that defines what a path names. None if that is outside the folder.
fn definer(modules: &BTreeMap<Name, Module>, path: &[String]) -> Option<Name> {
    let length = (1..=path.len()).rfind(|length| modules.contains_key(&path[..*length]))?;
    let (name, rest) = path.split_at(length);
    match rest.first().and_then(|item| modules[name].imports.get(item)) {
        // The path of another crate looks like one below this module.
        Some(target) if target.starts_with(name) && !modules.contains_key(&target[..=length]) => None,
        Some(target) => definer(modules, &[target, &rest[1..]].concat()),
        None => Some(name.to_vec()),
    }
}

fn find_circle(modules: &BTreeMap<Name, Module>) -> Option<Vec<String>> {
    let mut graph = BTreeMap::new();
    for (name, module) in modules {
        let used = module.uses.iter().filter_map(|path| definer(modules, path));
        graph.insert(name.clone(), BTreeSet::from_iter(used.filter(|other| other != name)));
    }
    // What uses nothing that is left is in no circle. From any module that stays, the uses lead into one.
    while let Some(leaf) = graph.iter().find(|(_, used)| used.is_empty()).map(|(name, _)| name.clone()) {
        graph.remove(&leaf);
        for used in graph.values_mut() {
            used.remove(&leaf);
        }
    }
    let mut walk = vec![graph.keys().next()?];
    loop {
        let next = graph[walk[walk.len() - 1]].first()?;
        if let Some(start) = walk.iter().position(|name| *name == next) {
            return Some(walk[start..].iter().map(|name| name.join("::")).collect());
        }
        walk.push(next);
    }
}

fn read_folder(folder: &str) -> BTreeMap<Name, Module> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut modules = BTreeMap::new();
    for path in sources(&root.join(folder)) {
        let relative = path.strip_prefix(&root).unwrap().with_extension("");
        let parts = relative.iter().map(|part| part.to_str().unwrap().to_owned());
        let name = Name::from_iter(parts.filter(|part| part != "mod"));
        if !name.contains(&"tests".into()) {
            modules.insert(name.clone(), read_module(&name, &fs::read_to_string(&path).unwrap()));
        }
    }
    modules
}

#[rstest]
fn a_folder_has_no_circle_and_each_type_is_in_one_file(
    #[values(
        "contract/shared/changes",
        "contracts/cdc",
        "contracts/custom",
        "contracts/cloudevents",
        "contracts/relay",
        "report",
        "run"
    )]
    folder: &str,
) {
    let modules = read_folder(folder);
    assert_eq!(find_circle(&modules), None, "each uses the next, and the last uses the first");
    for (name, module) in &modules {
        assert!(module.foreign_impls.is_empty(), "{} has methods of {:?}", name.join("::"), module.foreign_impls);
    }
}

#[test]
fn a_circle_through_a_passed_on_name_would_be_found() {
    let mut modules = BTreeMap::new();
    for (path, text) in [
        ("top", "mod a;\nmod b;\npub(crate) use a::A;"),
        ("top::a", "use std::fs;\nuse super::b::{self, B};\nstruct A(B);"),
        ("top::b", "struct B;"),
    ] {
        let name = absolute(&Name::new(), path);
        modules.insert(name.clone(), read_module(&name, text));
    }
    assert_eq!(find_circle(&modules), None);

    let name = absolute(&Name::new(), "top::b");
    modules.insert(name.clone(), read_module(&name, "struct B(crate::top::A);\nimpl super::A {\n}"));
    assert_eq!(find_circle(&modules).unwrap(), ["top::a", "top::b"]);
    assert_eq!(modules[&name].foreign_impls, ["A"]);
}
