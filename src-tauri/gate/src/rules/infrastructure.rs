//! Destroying what runs in a cloud or a cluster, and what is stored there.

use super::{Call, Earlier, Examples, Question, Rule, Verdict, settled_if, tool};
use crate::{phrase, shell::listed};

const TERRAFORM: &str = "terraform tofu terragrunt";
const CONTAINERS: &str = "docker podman nerdctl";
const KUBECTL: &str = "kubectl oc kubecolor";

pub(super) const RULES: &[Rule] = &[
    Rule {
        id: "infra.apply",
        verdict: Verdict::Ask,
        reason: "It can destroy or replace live infrastructure, or lose track of it.",
        safer: "Show the owner the plan or preview, and let them apply it.",
        act: "changing infrastructure",
        forms: &[
            tool(TERRAFORM, "destroy|apply|force-unlock|taint, state rm|push, workspace delete")
                .without("-refresh-only"),
            tool(
                "terragrunt",
                "run-all|run|stack destroy|apply, stack run destroy|apply, destroy-all|apply-all",
            ),
            tool("pulumi", "destroy|down|dn|up|update, stack rm, state delete").without("--preview-only"),
            tool("cdk aws-cdk cdktf cdktf-cli", "destroy"),
            tool("cdk aws-cdk cdktf cdktf-cli", "deploy").with("--require-approval --auto-approve"),
            tool("serverless sls sst sam copilot amplify azd", "remove|delete|down, app|env|svc delete"),
            tool("vagrant", "destroy"),
        ],
        examples: Examples {
            stops: &[
                "tofu -chdir=infra apply plan.out",
                "terragrunt run-all destroy",
                "pulumi -s prod destroy -y",
                "npx cdk destroy --all",
            ],
            passes: &["terraform state list", "terraform destroy -help", "pulumi preview", "cdk diff"],
        },
    },
    Rule {
        id: "infra.cluster",
        verdict: Verdict::Ask,
        reason: "It deletes or stops what is running in a cluster.",
        safer: "Try it with `--dry-run`, and show the owner what it would remove.",
        act: "deleting from the cluster",
        forms: &[
            tool(KUBECTL, "delete|drain, adm drain|prune"),
            tool(KUBECTL, "apply").with("--prune"),
            tool(KUBECTL, "replace").with("--force"),
            tool(KUBECTL, "scale").with("--replicas=0"),
            tool(KUBECTL, "scale .. 0"),
            tool("helm helmfile skaffold flux istioctl", "uninstall|un|delete|del|destroy"),
            tool("eksctl kops kind minikube k3d argocd velero", "delete, cluster|app|backup delete"),
            tool("kubeadm talosctl", "reset"),
            tool("nomad", "stop, job stop"),
        ],
        examples: Examples {
            stops: &[
                "kubectl --context prod -n shop delete pvc data",
                "oc delete all --all --dry-run=none",
                "helm -n shop del web",
            ],
            passes: &[
                "kubectl auth can-i delete pods",
                "kubectl apply -f web.yaml",
                "helm uninstall web --dry-run",
            ],
        },
    },
    Rule {
        id: "infra.delete-stored",
        verdict: Verdict::Ask,
        reason: "It deletes files or backups that are stored elsewhere.",
        safer: "List them first, or copy without deleting.",
        act: "deleting stored files",
        forms: &[
            tool("aws", "s3 rm|rb"),
            tool("aws s3cmd s5cmd", "s3 sync, sync").with("--delete --delete-removed"),
            tool("gsutil s3cmd s5cmd mc azcopy", "rm|rb|del|remove").without("--fake"),
            tool("mc mcli", "mirror").with("--remove").without("--fake"),
            tool("azcopy", "sync").with("--delete-destination"),
            tool("gsutil", "rsync").with("-d").without("-n"),
            tool("gcloud", "storage rm"),
            tool("gcloud", "storage rsync").with("--delete-unmatched-destination-objects"),
            tool("rclone", "delete|deletefile|purge|sync|cleanup").without("-n"),
            tool("restic borg", "forget|prune|delete").without("-n"),
        ],
        examples: Examples {
            stops: &[
                "aws --profile prod s3 sync . s3://shop --delete",
                "gsutil -m rm -r gs://shop",
                "rclone sync . remote:shop",
            ],
            passes: &[
                "aws s3 rm s3://shop --recursive --dryrun",
                "aws s3 sync . s3://shop",
                "rclone sync -n . remote:shop",
            ],
        },
    },
    Rule {
        id: "infra.delete-resource",
        verdict: Verdict::Ask,
        reason: "It deletes a resource in a cloud account, with whatever it holds.",
        safer: "Describe the resource to the owner, and let them delete it.",
        act: "deleting the resource",
        forms: &[
            tool(
                "aws",
                "* delete-*|terminate-*|purge-*|deregister-*|batch-delete-*|admin-delete-*|\
                 schedule-key-deletion|close-account|release-address",
            )
            .without("--generate-cli-skeleton"),
            tool(
                "gcloud az doctl hcloud linode-cli scw oci ibmcloud openstack vultr-cli civo fly flyctl \
                 wrangler supabase neon neonctl pscale turso railway",
                ".. delete|destroy|terminate|purge|delete-batch",
            )
            .when(is_not_local),
            tool("doctl", ".. rm|del"),
            tool("bq", "rm"),
            tool("railway", "down"),
            tool("heroku", "destroy|*:destroy|pg:reset|pg:backups:restore|pg:backups:delete|addons:remove"),
            tool("vercel", "remove|rm, * remove|rm"),
            tool("netlify netlify-cli firebase firebase-tools", "*:delete|database:remove|hosting:disable"),
            tool("vault", "delete, kv delete|destroy, kv metadata delete, secrets disable"),
            tool("virsh", "undefine|vol-delete"),
        ],
        examples: Examples {
            stops: &[
                "aws --region eu-west-1 rds delete-db-instance --db-instance-identifier shop",
                "az group delete -n shop -y",
                "fly apps destroy shop",
                "heroku pg:reset",
            ],
            passes: &[
                "aws ec2 terminate-instances --dry-run",
                "aws ec2 delete-volume help",
                "gcloud help sql instances delete",
                "az group list",
            ],
        },
    },
    Rule {
        id: "containers.delete-data",
        verdict: Verdict::Ask,
        reason: "It deletes volumes or containers, with the data that they hold.",
        safer: "Stop or remove the one container that you mean, and leave its volumes.",
        act: "deleting container data",
        forms: &[
            tool(
                CONTAINERS,
                "volume rm|remove|prune, system reset, machine rm|reset, stack rm|remove|down, service rm",
            ),
            tool(CONTAINERS, "system prune").with("--volumes -a --all"),
            tool(CONTAINERS, "compose down|rm, rm, container rm|remove").with("-v --volumes --volume"),
            tool("docker-compose podman-compose sail", "down|rm").with("-v --volumes --volume"),
            tool(CONTAINERS, "rm, container rm|remove").when(removes_all),
            tool("colima limactl", "delete"),
        ],
        examples: Examples {
            stops: &[
                "docker compose -f a.yml -p shop down --volumes",
                "podman volume prune -f",
                "docker rm -f $(docker ps -aq)",
            ],
            passes: &[
                "docker rm -f web",
                "docker image prune -af",
                "docker volume ls",
                "docker run -v a:/a alpine ls",
            ],
        },
    },
];

/// These subcommands change the tool's own set-up, or only search.
fn is_not_local(call: &Call, _: &Earlier) -> Vec<Question> {
    settled_if(!call.says("config|configure|components|extension|context|find, logging read"))
}

/// As in `docker rm $(docker ps -aq)`, with no filter.
fn removes_all(call: &Call, _: &Earlier) -> Vec<Question> {
    let mut sources =
        call.options.operands.iter().filter_map(|word| call.script.commands.get(word.sole_source()?));
    let lists_all = sources
        .any(|list| listed(CONTAINERS, list.program()) && !phrase::flagged(list.arguments(), "-f --filter"));
    settled_if(lists_all || call.options.has("-a --all"))
}
