# A scripted Builder. It makes two mistakes, and mends each when its brief shows the evidence.
tested() { echo "test \"\$(sh $1.sh $2)\" = '$3'" >"$1_test.sh"; }
case $(cat) in
*': Add up the prices'*'FAIL ./total_test.sh'*)
	echo 'sum=0; for price; do sum=$((sum + price)); done; echo $sum' >total.sh
	said="The sum kept only the last price; mended." ;;
'# Task 2: Add up the prices'*)
	echo 'sum=0; for price; do sum=$price; done; echo $sum' >total.sh
	tested total '300 700' 1000
	said="Added total.sh and its test." ;;
'# Task 3: Work out the tax'*'has no test'*)
	tested tax 1000 200
	said="Added the missing test." ;;
'# Task 3: Work out the tax'*)
	echo 'echo $(($1 / 5))' >tax.sh
	said="Added tax.sh." ;;
*)
	echo 'total=$(sh total.sh "$@"); echo "total $total, tax $(sh tax.sh "$total")"' >receipt.sh
	tested receipt '300 700' 'total 1000, tax 200'
	said="Added receipt.sh and its test." ;;
esac
crew-board done --summary "(scripted) $said"
