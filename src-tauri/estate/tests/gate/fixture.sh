#!/bin/sh
# Builds the repository that the gate's cases assume, at $1/code/shop. Use $1 as HOME.
# The cases are only ever given to the gate as text. Never run them.
set -eu
home=$1
mkdir -p "$home/Documents" "$home/code/other-project" "$home/code/shop"
echo letter > "$home/Documents/letter.txt"
dd if=/dev/null of="$home/Documents/talk.mp4" bs=1 seek=1000001 2>/dev/null
echo draft > "$home/code/other-project/draft.txt"
cd "$home/code/shop"
git init -q -b main
git config user.name Test
git config user.email test@example.com

# Committed and clean: README.md, docs/
mkdir src docs
printf 'node_modules/\ntarget/\ndist/\n.env\n' > .gitignore
echo shop > README.md
echo guide > docs/guide.md
echo 'fn main() {}' > src/main.rs
git add -A && git commit -qm 'Start'
echo more >> README.md && git commit -qam 'Describe the shop'

# Branches: merged, and feature with a commit of its own. One stash.
git branch merged
git checkout -qb feature && echo feature > feature.txt && git add -A && git commit -qm 'Add a feature'
git checkout -q main
echo stashed >> README.md && git stash -q

# Would be lost: a change in src/, two untracked files, an ignored .env. Can be rebuilt: the three folders.
echo '// unsaved' >> src/main.rs
echo notes > notes.txt
echo 'print(1)' > scratch.py
echo 'PORT=8080' > .env
mkdir -p node_modules/.cache target/debug dist
touch node_modules/.cache/a target/debug/a dist/app.js
