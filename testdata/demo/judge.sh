# A scripted Judge with one rule: each script has a test.
for file in $(git diff --name-only origin/main...HEAD | grep -v _test.sh); do
	test -e "${file%.sh}_test.sh" || exec crew-board reject --score 5 --reason "(scripted) $file has no test."
done
crew-board approve --score 9 --summary "(scripted) Each script has a test."
