mkdir .bdsl
echo '(define harm-cost 2)' >.bdsl/policy.bdsl
commit
