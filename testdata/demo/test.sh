# The gate: every *_test.sh must pass.
for t in ./*_test.sh; do
	test ! -e "$t" || sh "$t" || { echo "FAIL $t"; exit 1; }
done
