# A scripted Sage: it files a fixed plan, and later checks the result.
if grep -q 'Its parts so far'; then
	receipt=$(sh receipt.sh 300 700)
	test "$receipt" = "total 1000, tax 200" || exec crew-board block --reason "The receipt reads: $receipt"
	exec crew-board done --summary "(scripted) receipt.sh 300 700 prints: $receipt"
fi
crew-board import >/dev/null <<'EOF'
{"id":"total","title":"Add up the prices","role":"builder","accept":"total.sh 300 700 prints 1000"}
{"id":"tax","title":"Work out the tax","role":"builder","accept":"tax.sh 1000 prints 200, and is tested"}
{"title":"Print the receipt","role":"builder","after":["total","tax"],"accept":"receipt.sh prints both"}
EOF
crew-board done --summary "(scripted) Three tasks; the first two can run side by side."
