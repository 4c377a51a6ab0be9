ln -s "$REPO/editors" editors
bdsl init
mkdir policy
echo '(define   harm-cost 2)' | tee a.bdsl >policy/b.bdsl
