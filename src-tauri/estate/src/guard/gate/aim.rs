//! Adds to a command's aim what its text leaves to the session's variables and to the tool's own files.

use std::{env, fs, path::Path};

use watchbill_core::base::id::Digest;
use watchbill_gate::aim::{Aim, CLUSTER_TOOLS};
use watchbill_gate::listed;

/// A hook has the environment of its harness, which the session's commands get too.
pub(super) fn target(mut aim: Aim, folder: &Path, checkout: &Path, home: &Path) -> String {
    for (name, value) in env::vars_os() {
        let name = name.to_string_lossy().into_owned();
        if aim.heeds(&name) {
            aim.variables.entry(name).or_insert_with(|| value.to_string_lossy().into_owned());
        }
    }
    let inside = folder.strip_prefix(checkout).ok().filter(|it| !it.as_os_str().is_empty());
    let mut notes = Vec::from_iter(inside.map(|it| format!("in {}", it.display())));
    notes.extend(chosen(&aim, folder, home));
    aim.target(&notes)
}

/// What commands such as `kubectl config use-context` have chosen.
fn chosen(aim: &Aim, folder: &Path, home: &Path) -> Vec<String> {
    let read =
        |file: &Path| file.is_file().then(|| fs::read_to_string(file).ok()).flatten().unwrap_or_default();
    let lines = |file: &Path, starts: &str| -> Vec<String> {
        let is_wanted = |line: &&str| starts.split(' ').any(|start| line.starts_with(start));
        read(file).lines().map(str::trim).filter(is_wanted).map(str::to_owned).collect()
    };
    let setting = |name: &str| aim.variables.get(name).map(|value| folder.join(value));
    match aim.program.as_str() {
        program if listed(CLUSTER_TOOLS, program) => {
            let files = match aim.variables.get("KUBECONFIG") {
                Some(files) => env::split_paths(files).map(|file| folder.join(file)).collect(),
                None => vec![home.join(".kube/config")],
            };
            let all = |starts| files.iter().flat_map(|file| lines(file, starts)).collect::<Vec<_>>();
            let namespaces = Some(all("namespace:").concat()).filter(|it| !it.is_empty());
            let namespaces = namespaces.map(|it| format!("namespaces {}", &Digest::of(it).as_str()[..8]));
            all("current-context:").into_iter().chain(namespaces).collect()
        }
        "terraform" | "tofu" | "terragrunt" => {
            let data = setting("TF_DATA_DIR").unwrap_or(folder.join(".terraform"));
            read(&data.join("environment")).lines().map(|name| format!("workspace {name}")).collect()
        }
        "gcloud" | "gsutil" | "bq" => {
            let own = setting("CLOUDSDK_CONFIG").unwrap_or(home.join(".config/gcloud"));
            let active = aim.variables.get("CLOUDSDK_ACTIVE_CONFIG_NAME").cloned();
            let active = active.unwrap_or_else(|| read(&own.join("active_config")));
            lines(&own.join(format!("configurations/config_{}", active.trim())), "project account")
        }
        "docker" | "docker-compose" => lines(&home.join(".docker/config.json"), "\"currentContext\""),
        _ => Vec::new(),
    }
}
