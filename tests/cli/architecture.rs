//! Holds the imports and the tests of each crate to what `docs/architecture.md` says of them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Attribute, ItemFn, ItemMod, ItemUse, UseTree};

use crate::support::Project;

const CRATES: [&str; 3] = ["src", "crates/core/src", "crates/sim/src"];

/// The parts of a path, such as `["schema", "walk"]`.
type Names = Vec<String>;

/// What one file names outside its tests.
#[derive(Default)]
struct Module {
    children: Names,
    /// Its modules of tests, and whether each is written inline.
    tests: Vec<(String, bool)>,
    imports: BTreeMap<String, Names>,
    paths: Vec<Names>,
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    let mut lists = attributes.iter().flat_map(|it| it.meta.require_list());
    lists.any(|list| list.path.is_ident("cfg") && list.tokens.to_string() == "test")
}

impl Module {
    fn import(&mut self, prefix: &[String], tree: &UseTree) {
        let with = |name: &syn::Ident| match name == "self" {
            true => prefix.to_vec(),
            false => [prefix, &[name.to_string()]].concat(),
        };
        let (path, alias) = match tree {
            UseTree::Path(it) => return self.import(&with(&it.ident), &it.tree),
            UseTree::Group(it) => return it.items.iter().for_each(|it| self.import(prefix, it)),
            UseTree::Glob(_) => return self.paths.push(prefix.to_vec()),
            UseTree::Name(it) => (with(&it.ident), None),
            UseTree::Rename(it) => (with(&it.ident), Some(it.rename.to_string())),
        };
        let name = alias.or(path.last().cloned()).unwrap();
        // `use name::name` must not lead back to itself.
        if name != path[0] {
            self.imports.insert(name, path.clone());
        }
        self.paths.push(path);
    }
}

impl Visit<'_> for Module {
    fn visit_item_mod(&mut self, item: &ItemMod) {
        let name = item.ident.to_string();
        match is_for_tests(&item.attrs) {
            true => self.tests.push((name, item.content.is_some())),
            false => self.children.push(name),
        }
    }

    fn visit_item_fn(&mut self, item: &ItemFn) {
        if !is_for_tests(&item.attrs) {
            visit::visit_item_fn(self, item);
        }
    }

    fn visit_item_use(&mut self, item: &ItemUse) {
        if !is_for_tests(&item.attrs) {
            self.import(&[], &item.tree);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            let names = path.segments.iter().map(|it| it.ident.to_string());
            self.paths.push(names.collect());
        }
        visit::visit_path(self, path);
    }
}

#[derive(Default)]
struct Crate(BTreeMap<Names, Module>);

impl Crate {
    fn read(folder: &Path) -> Self {
        let mut all = Self::default();
        all.add(Vec::new(), &folder.join("lib.rs"));
        all
    }

    fn add(&mut self, name: Names, file: &Path) {
        let text = std::fs::read_to_string(file).unwrap_or_else(|_| panic!("no {file:?}"));
        let mut module = Module::default();
        module.visit_file(&syn::parse_file(&text).unwrap());
        for child in &module.children {
            let path = file.with_file_name(child);
            let file = match path.is_dir() {
                true => path.join("mod.rs"),
                false => path.with_extension("rs"),
            };
            self.add([&name, std::slice::from_ref(child)].concat(), &file);
        }
        self.0.insert(name, module);
    }

    /// The module that defines what `path` means in `from`, behind any re-exports.
    fn resolve(&self, from: &[String], path: &[String]) -> Names {
        let (module, mut next) = (&self.0[from], from.to_vec());
        let Some((first, rest)) = path.split_first() else {
            return next;
        };
        match (first.as_str(), module.imports.get(first)) {
            ("crate", _) => next.clear(),
            ("super", _) => drop(next.pop()),
            _ if module.children.contains(first) => next.push(first.clone()),
            (_, Some(import)) => return self.resolve(from, &[import, rest].concat()),
            (_, None) => return next,
        }
        self.resolve(&next, rest)
    }

    /// Each pair of siblings of which the first uses the second. A subfolder counts as one module.
    fn sibling_imports(&self) -> BTreeSet<(String, String)> {
        let mut pairs = BTreeSet::new();
        for (from, module) in &self.0 {
            for to in module.paths.iter().map(|path| self.resolve(from, path)) {
                if let Some(fork) = from.iter().zip(&to).position(|(one, other)| one != other) {
                    pairs.insert((from[..=fork].join("/"), to[..=fork].join("/")));
                }
            }
        }
        pairs
    }

    fn imports_in_cycles(&self) -> Vec<String> {
        let pairs = self.sibling_imports();
        let leads = |from: &String, goal: &String| {
            let (mut seen, mut open) = (BTreeSet::new(), vec![from]);
            while let Some(at) = open.pop() {
                let next = pairs.iter().filter(|pair| &pair.0 == at);
                open.extend(next.map(|pair| &pair.1).filter(|to| seen.insert(*to)));
            }
            seen.contains(goal)
        };
        let cyclic = pairs.iter().filter(|(from, to)| leads(to, from));
        cyclic.map(|(from, to)| format!("{from} -> {to}")).collect()
    }
}

#[test]
fn each_folder_imports_only_from_those_above_it_on_the_architecture_page() {
    for folder in &CRATES[..2] {
        let row = regex::Regex::new(&format!(r"(?m)^\| `{folder}/(\w+)/` \|")).unwrap();
        let rows = row.captures_iter(include_str!("../../docs/architecture.md"));
        let layers = Vec::from_iter(rows.map(|found| found[1].to_owned()));
        let source = Crate::read(folder.as_ref());
        assert_eq!(
            BTreeSet::from_iter(&layers),
            BTreeSet::from_iter(&source.0[&Names::new()].children)
        );

        let rank = |name: &String| layers.iter().position(|layer| layer == name);
        for (from, to) in source.sibling_imports() {
            assert!(rank(&to) <= rank(&from), "{from} imports {to}");
        }
    }
}

#[test]
fn the_library_reads_no_file_and_no_clock() {
    for (name, module) in Crate::read(CRATES[1].as_ref()).0 {
        for path in &module.paths {
            let is_io = ["fs", "net", "env", "thread", "process"]
                .map(|io| [String::from("std"), io.into()]);
            let is_clock = path.last().is_some_and(|last| last == "now");
            assert!(
                !is_clock && !is_io.iter().any(|io| path.starts_with(io)),
                "{name:?} uses {path:?}"
            );
        }
    }
}

#[test]
fn no_folder_has_an_import_cycle() {
    let cyclic = CRATES
        .map(|folder| Crate::read(folder.as_ref()).imports_in_cycles())
        .concat();
    let folders = BTreeSet::from_iter(cyclic.iter().map(|import| {
        let (from, _) = import.split_once(' ').unwrap();
        from.rsplit_once('/').map_or("", |(folder, _)| folder)
    }));
    assert!(folders.is_empty(), "{folders:?}: {cyclic:#?}");
}

#[test]
fn tests_are_inline_or_in_a_folder_named_tests() {
    let mut misplaced = BTreeSet::new();
    for folder in CRATES {
        for (parent, module) in Crate::read(folder.as_ref()).0 {
            for (name, is_inline) in module.tests {
                let path = [&parent, std::slice::from_ref(&name)].concat().join("/");
                let is_placed = is_inline || Path::new(folder).join(&path).is_dir();
                let is_shared = Path::new(&format!("tests/shared/{path}.rs")).exists();
                if !(is_shared || is_placed && (name == "tests" || path == "fuzz")) {
                    misplaced.insert(path);
                }
            }
        }
    }
    assert!(misplaced.is_empty(), "{misplaced:#?}");
}

#[test]
fn a_cycle_is_found_through_re_exports_and_subfolders_but_not_through_tests() {
    let project = Project::new();
    project
        .write("lib.rs", "mod top;")
        .write("top/mod.rs", "mod a; mod b; mod c; mod d; pub use b::B;")
        .write("top/a.rs", "use super::{B, d::{self}};")
        .write("top/b.rs", "fn f() { crate::top::c::g() }")
        .write("top/c/mod.rs", "mod inner;")
        .write("top/c/inner.rs", "use super::super::a::*;")
        .write("top/d.rs", "#[cfg(test)] mod tests { use crate::top::a; }");
    assert_eq!(
        Crate::read(&project.path("")).imports_in_cycles(),
        ["top/a -> top/b", "top/b -> top/c", "top/c -> top/a"]
    );
}
