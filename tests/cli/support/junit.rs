//! Reads JUnit XML with a strict parser, so every test that uses it also checks the syntax.

#[derive(Debug)]
pub struct JunitCase {
    pub suite: String,
    pub classname: String,
    pub name: String,
    /// `passed`, `skipped`, `failure TYPE` or `error TYPE`.
    pub status: String,
    pub message: String,
    /// The text of the `failure` or `error`.
    pub body: String,
    pub output: String,
}

pub fn cases(xml: &str) -> Vec<JunitCase> {
    let document = roxmltree::Document::parse(xml).expect(xml);
    let attribute = |node: roxmltree::Node, name: &str| node.attribute(name).unwrap().to_owned();
    let case = |case: roxmltree::Node| {
        let child = |tag: &str| case.children().find(|child| child.has_tag_name(tag));
        let verdict = ["failure", "error", "skipped"].into_iter().find_map(child);
        let status = verdict.map(|node| match node.tag_name().name() {
            "skipped" => "skipped".to_owned(),
            tag => format!("{tag} {}", attribute(node, "type")),
        });
        let output = child("system-out").and_then(|node| node.text());
        JunitCase {
            suite: attribute(case.parent().unwrap(), "name"),
            classname: attribute(case, "classname"),
            name: attribute(case, "name"),
            status: status.unwrap_or("passed".into()),
            message: verdict.map_or(String::new(), |node| attribute(node, "message")),
            body: verdict
                .and_then(|node| node.text())
                .unwrap_or_default()
                .to_owned(),
            output: output.unwrap_or_default().to_owned(),
        }
    };
    let nodes = document.descendants();
    let cases = nodes.filter(|node| node.has_tag_name("testcase"));
    cases.map(case).collect()
}
