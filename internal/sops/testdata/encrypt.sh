#!/bin/sh
# Makes encrypted/ from plain/. It needs sops, which is go-sops on conda-forge, and GNU sed.
# The files that are committed came from sops 3.13.1. The keys here are for tests only.
set -eu
cd "$(dirname "$0")"
recipient() { sed -n 's/^# public key: //p' "$1.txt"; }
first=$(recipient key) second=$(recipient second-key) third=$(recipient third-key)

for file in plain/*; do
	sops encrypt --age "$first" "$file" >"encrypted/${file#plain/}"
done

variant() {
	name=$1
	shift
	sops encrypt --age "$first" "$@" plain/objects.yaml >"encrypted/objects.$name.yaml"
}
variant encrypted-regex --encrypted-regex '^(data|stringData)$'
variant unencrypted-regex --unencrypted-regex '^(apiVersion|kind|metadata)$'
variant encrypted-suffix --encrypted-suffix ata
variant unencrypted-suffix --unencrypted-suffix kind
sops encrypt --age "$second,$first" plain/objects.yaml >encrypted/objects.recipients.yaml

config=$(mktemp)
trap 'rm "$config"' EXIT
echo "creation_rules: [{age: $first, mac_only_encrypted: true, encrypted_regex: '^(data|stringData|PASSWORD)\$'}]" >"$config"
sops --config "$config" encrypt plain/objects.yaml >encrypted/objects.mac-only.yaml
sops --config "$config" encrypt plain/app.env >encrypted/app.mac-only.env
for rule in encrypted:enc unencrypted:dec; do
	echo "creation_rules: [{age: $first, ${rule%:*}_comment_regex: 'sops:${rule#*:}'}]" >"$config"
	sops --config "$config" encrypt plain/objects.yaml >"encrypted/objects.${rule%:*}-comment.yaml"
done
echo "creation_rules: [{shamir_threshold: 2, key_groups: [{age: [$first]}, {age: [$second]}, {age: [$third]}]}]" >"$config"
sops --config "$config" encrypt plain/objects.yaml >encrypted/objects.shamir.yaml
sops --config "$config" encrypt plain/app.env >encrypted/app.shamir.env

# As an editor on Windows saves it.
sed '1s/^/\xef\xbb\xbf/; s/$/\r/' encrypted/objects.yaml >encrypted/objects.windows.yaml
# With a value changed that is not encrypted, but that the MAC covers.
sed 's/namespace: shop/namespace: loot/' encrypted/objects.encrypted-regex.yaml >tampered.yaml
