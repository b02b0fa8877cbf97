//! What the manual points to is there: pages, headings, images, source files and make targets.

use std::{fs, path::Path};

use super::page::{Page, ROOT};
use super::{Tally, assert_caught, on_every_page};

const SOURCE_FOLDERS: [&str; 6] = ["src-tauri/", "ui/src/", "tests/cli", "tests/e2e", "scripts/", "docs/"];

fn leads_somewhere(page: &Page, tally: &mut Tally) {
    for link in page.links.iter().filter(|link| !link.contains("://")) {
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        let own = Path::new(&page.name);
        let target = if file.is_empty() { own.to_owned() } else { own.with_file_name(file) };
        let has_anchor = || Page::read(target.to_str().unwrap()).anchors.iter().any(|it| it == anchor);
        let leads = Path::new(ROOT).join(&target).exists() && (anchor.is_empty() || has_anchor());
        tally.check(page, leads, format!("{link} leads nowhere"));
    }
    for path in page.spans.iter().filter(|span| SOURCE_FOLDERS.iter().any(|it| span.starts_with(it))) {
        tally.check(page, Path::new(ROOT).join(path).exists(), format!("there is no {path}"));
    }
}

fn names_real_targets(page: &Page, tally: &mut Tally) {
    let makefile = fs::read_to_string(Path::new(ROOT).join("Makefile")).unwrap();
    for line in page.code() {
        let Some(words) = line.trim_start_matches("sudo ").strip_prefix("make ") else { continue };
        for word in words.split_whitespace().take_while(|word| !word.starts_with(['#', '&'])) {
            let is_there = match word.split_once('=') {
                Some((variable, _)) => makefile.contains(&format!("$({variable})")),
                None => makefile.contains(&format!("\n{word}:")),
            };
            tally.check(page, is_there, format!("the Makefile has no {word}"));
        }
    }
}

#[test]
fn every_link_image_and_source_path_leads_somewhere() {
    on_every_page(leads_somewhere);
}

#[test]
fn every_make_target_and_variable_exists() {
    on_every_page(names_real_targets);
}

#[test]
fn a_pointer_to_nothing_is_caught() {
    assert_caught(leads_somewhere, "[a](docs/policy.md#keys) [b](docs/policy.md#locks)", "#locks");
    assert_caught(leads_somewhere, "![a](docs/images/absent.png)", "absent.png");
    assert_caught(leads_somewhere, "`src-tauri/absent`", "absent");
    assert_caught(names_real_targets, "`make test tea`", "no tea");
}

#[test]
fn the_readme_leads_to_every_page() {
    let (readme, mut tally) = (Page::read("README.md"), Tally::default());
    for page in Page::all().iter().filter(|page| page.name != readme.name) {
        tally.check(&readme, readme.links.contains(&page.name), format!("{} is not listed", page.name));
    }
    tally.finish();
}
